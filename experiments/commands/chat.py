"""fedqa chat"""

import argparse
from pathlib import Path

from experiments.commands.options import Commands, add_reader_options


def register(commands: Commands) -> None:
    parser = commands.add_parser("chat", help="ask an exported model about a passage, at the terminal")
    parser.add_argument("model", type=Path, metavar="MODEL", help="an exported model")
    parser.add_argument("passage", metavar="PASSAGE", help="a text file, or the passage itself in quotes")
    add_reader_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from experiments.chat import chat

    chat(options.model, options.passage, options.device, options.plugin)
