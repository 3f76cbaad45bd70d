"""fedqa rank"""

import argparse
import json
import sys
import textwrap
from dataclasses import asdict
from pathlib import Path

from experiments.commands.options import Commands, add_column_option, add_reader_options
from fedqa.printing import without_controls


def register(commands: Commands) -> None:
    parser = commands.add_parser("rank", help="find a question's answer in a FAQ with an exported ranker")
    parser.add_argument("model", type=Path, metavar="MODEL", help="an exported model of task=rank")
    parser.add_argument("faq", type=Path, metavar="FAQ", help="a table; all its answers are the candidates")
    parser.add_argument("question", metavar="QUESTION")
    parser.add_argument("--json", action="store_true", help="print all candidates, as JSON")
    add_column_option(parser)
    add_reader_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from fedqa.data.notes import left_out
    from fedqa.data.rank.read import read_answers
    from fedqa.experiment import parse_changes
    from fedqa.ranker import Ranker

    answers, notes = read_answers(options.faq, parse_changes(options.column))
    for cause in left_out(notes):
        print(f"{options.faq}: not ranked: {cause}", file=sys.stderr)
    verdict = Ranker.load(options.model, options.device).rank(options.question, answers)
    if options.json:
        print(json.dumps(asdict(verdict)))
        return
    print(without_controls(verdict.answer.text) if verdict.answer else "None of these.", end="\n\n")
    for candidate in verdict.candidates[:3]:
        print(f"{candidate.chance:4.0%}  {textwrap.shorten(without_controls(candidate.text), 100)}")
