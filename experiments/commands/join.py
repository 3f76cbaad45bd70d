"""fedqa join"""

import argparse
from pathlib import Path

from experiments.commands.export import add_model_options
from experiments.commands.options import Commands, add_setting_options, changes_from


def register(commands: Commands) -> None:
    parser = commands.add_parser("join", help="fit a model for a client that took no part in a finished run")
    parser.add_argument("run", type=Path, metavar="DIR", help="a finished run folder")
    parser.add_argument(
        "--data", action="extend", nargs="+", required=True, metavar="PATH", help="the newcomer's data"
    )
    parser.add_argument("--client", metavar="NAME", help="which client joins, if the data holds several")
    add_model_options(parser)
    add_setting_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from experiments.join import join
    from fedqa.report.findings import history_suffix
    from fedqa.report.formats import capital, counted, interval, number
    from fedqa.report.results import ClientScores

    places = options.run, options.data, options.out
    scores = ClientScores(**join(*places, options.client, options.with_backbone, changes_from(options)))
    print(
        f"{capital(scores.system.label)} {number(scores.score)} "
        f"(95% interval {interval(scores.score_interval)}) on "
        f"{counted(scores.turns.test, 'test turn' if scores.reads else 'test question')}"
        f"{history_suffix(scores.task, scores.history)}; "
        f"untrained {number(scores.untrained_score)}.\nThe model is in {options.out}."
    )
