"""fedqa compare"""

import argparse
import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from experiments.commands.options import (
    Commands,
    add_cost_options,
    add_engine_option,
    add_experiment_options,
    changes_from,
)
from fedqa.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "compare", help="run variants on the same splits, and say who should federate"
    )
    add_experiment_options(parser)
    for option, value, meaning in (
        ("--vary", "KEY=A,B,C", "compare these values; several make a grid"),
        ("--also", '"KEY=V KEY=V"', "one more variant, which may have seeds=N of its own"),
        ("--tune", "KEY=A,B,C", "give each variant the value that is best on validation"),
    ):
        parser.add_argument(
            option, action="append", default=[], metavar=value, help=f"{meaning} (repeatable)"
        )
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="runs of each variant; default: 1")
    parser.add_argument(
        "--folds", type=int, metavar="K", help="cross-validate by passage or question, for small data"
    )
    add_cost_options(parser)
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="the folder, whose finished runs are reused; by default under runs/",
    )
    add_engine_option(parser)
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="runs at once; they share the cores")
    parser.add_argument("--json", action="store_true", help="print comparison.json in place of the tables")
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from experiments.compare.request import Request

    vary, tune = _choices("--vary", options.vary), _choices("--tune", options.tune)
    also = [_single(text) for text in options.also]
    request = Request(
        options.experiment,
        options.data,
        changes_from(options),
        vary,
        also,
        tune,
        options.seeds,
        options.folds,
    )

    from experiments.compare.launch import conduct
    from fedqa.report.comparison.terminal import print_comparison

    comparison, folder = conduct(
        request, options.out, options.engine, options.jobs, options.target, options.bandwidth
    )
    if options.json:
        print(json.dumps(comparison.model_dump(mode="json"), indent=1))
    else:
        print_comparison(comparison, folder)


def _choices(option: str, assignments: Sequence[str]) -> dict[str, list[str]]:
    from fedqa.experiment import parse_changes

    lists = parse_changes(assignments)
    if len(lists) < len(assignments):
        raise InputError(f"{option} names a setting twice; give all its values at once, as KEY=A,B,C")
    return {key: [value.strip().strip("\"'") for value in values.split(",")] for key, values in lists.items()}


def _single(text: str) -> dict[str, str]:
    from fedqa.experiment import parse_changes

    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""  # a path may hold \ or #
    try:
        assignments = list(words)
    except ValueError as error:
        raise InputError(f"--also '{text}': {error}") from error
    return parse_changes(assignments or [text])
