"""fedqa rank"""

import argparse
import json
import textwrap
from dataclasses import asdict
from pathlib import Path

from experiments.commands.options import Commands, add_column_option, add_reader_options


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
    from fedqa.data.rank.read import read_questions
    from fedqa.experiment import parse_changes
    from fedqa.ranker import Ranker

    questions = read_questions(options.faq, parse_changes(options.column), need_answers=False).dialogues
    answers = [text for one in questions for text in (one.right if one.in_faq else one.candidates) or ()]
    verdict = Ranker.load(options.model, options.device).rank(options.question, answers)
    if options.json:
        print(json.dumps(asdict(verdict)))
        return
    print(verdict.answer.text if verdict.answer else "None of these.", end="\n\n")
    for candidate in verdict.candidates[:3]:
        print(f"{candidate.chance:4.0%}  {textwrap.shorten(candidate.text, 100)}")
