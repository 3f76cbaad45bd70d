"""fedqa score"""

import argparse
import json
from pathlib import Path

from experiments.commands.options import Commands, add_column_option


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "score", help="score predictions by CoQA's, QuAC's or SQuAD's official rules"
    )
    parser.add_argument("gold", type=Path, metavar="GOLD", help="a data file with answers")
    parser.add_argument(
        "predictions", type=Path, metavar="PREDICTIONS", help="in the benchmark's own format, or FedQA's"
    )
    add_column_option(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from experiments.scoring import score_file
    from fedqa.experiment import parse_changes
    from fedqa.report.terminal import print_figures

    figures = score_file(options.gold, options.predictions, parse_changes(options.column))
    if options.json:
        print(json.dumps(figures, indent=1))
    else:
        print_figures(figures)
