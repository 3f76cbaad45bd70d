"""fedqa evaluate"""

import argparse
import json
from pathlib import Path
from typing import Any

from experiments.commands.options import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="test a finished run again under other settings")
    parser.add_argument("run", type=Path, metavar="DIR", help="a finished run folder")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting (repeatable)"
    )
    parser.add_argument(
        "--analyses",
        action="store_true",
        help="for reading, run the evaluations by history and by masks that the clients' reports draw",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the summary; with --analyses, a list of them"
    )
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from experiments.evaluate import evaluate, for_the_analyses
    from fedqa.experiment import parse_changes

    summaries = []
    for changes in for_the_analyses(options.run) if options.analyses else [{}]:
        summaries.append(evaluate(options.run, parse_changes(options.set) | changes))
        if not options.json:
            print(_describe(summaries[-1]), flush=True)
    if options.json:
        print(json.dumps(summaries if options.analyses else summaries[0], indent=1))
    else:
        shown = ", and the clients' reports show them" * (summaries[0]["task"] == "reading")
        print(f"The summaries are in {options.run / 'evaluations'}{shown}.")


def _describe(summary: dict[str, Any]) -> str:
    from fedqa.report.calibration import precision_finding
    from fedqa.report.findings import history_suffix
    from fedqa.report.formats import counted, interval, number, printable
    from fedqa.report.results import Evaluation

    tested = Evaluation.model_validate(summary)
    label, noun = tested.system.label, "turn" if tested.reads else "question"
    lines = [
        f"{summary['name']}: {label} {number(tested.macro_score)} ({interval(tested.macro_score_interval)})"
        + history_suffix(tested.task, tested.history)
    ]
    for name, scores in tested.clients.items():
        line = f"  {printable(name)}: {label} {number(scores.score)} on {counted(scores.questions, noun)}"
        if selective := scores.selective:
            right = number(selective.precision, ".0%")
            line += f"; it answers {selective.coverage:.0%} of them, and {right} of those are right"
        lines.append(line)
    if precision := precision_finding(list(tested.clients.values())):
        lines.append(f"  {precision}")
    return "\n".join(lines)
