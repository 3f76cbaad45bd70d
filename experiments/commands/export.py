"""fedqa export"""

import argparse
from pathlib import Path

from experiments.commands.options import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("export", help="write one client's model as a folder of its own")
    parser.add_argument("run", type=Path, metavar="DIR", help="a finished run folder")
    parser.add_argument("client", metavar="CLIENT", help="the client's name")
    add_model_options(parser)
    parser.add_argument(
        "--evaluation", metavar="NAME", help="with the settings and thresholds of a `fedqa evaluate`"
    )
    parser.set_defaults(execute=execute)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="a new folder for the model")
    parser.add_argument("--with-backbone", action="store_true", help="include the backbone, to work offline")


def execute(options: argparse.Namespace) -> None:
    from experiments.export import export

    export(options.run, options.client, options.out, options.with_backbone, options.evaluation)
    print(f"The model is in {options.out}; its README.md has its scores.")
