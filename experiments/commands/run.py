"""fedqa run"""

import argparse
from pathlib import Path

from experiments.commands.options import Commands, add_engine_option, add_experiment_options, settings_from


def register(commands: Commands) -> None:
    parser = commands.add_parser("run", help="train a federation, test it and write its report")
    add_experiment_options(parser)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="the run folder, resumed if it exists; by default under runs/"
    )
    add_engine_option(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from experiments.launch import launch

    launch(settings_from(options), options.out, options.engine)
