"""The options that say which experiment a command is about."""

import argparse
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from fedqa.config import Settings

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_setting_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting (repeatable)"
    )
    add_column_option(parser)


def add_column_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="PLAIN=YOURS",
        help="a table's own name for a column, such as answer=reply (repeatable)",
    )


def add_reader_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE",
        help="the file of a history policy of your own",
    )
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto", help="default: auto")


def add_engine_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", choices=["local", "ray"], default="local", help="default: local")


def add_cost_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target",
        type=scores,
        metavar="A,B",
        help="validation scores up to which a comparison counts the traffic",
    )
    parser.add_argument(
        "--bandwidth",
        type=float,
        metavar="MBIT",
        help="Mbit/s, for a comparison's transfer times; at first 100",
    )


def scores(text: str) -> list[float]:
    return [float(score) for score in text.split(",")]


def add_experiment_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("experiment", nargs="?", help="an experiment file in TOML, or a preset's name")
    parser.add_argument(
        "--data",
        action="extend",
        nargs="+",
        default=[],
        metavar="PATH",
        help="a data file or a folder of them (repeatable); by default the sample corpus",
    )
    add_setting_options(parser)


def changes_from(options: argparse.Namespace) -> dict[str, str]:
    from fedqa.experiment import parse_changes

    return parse_changes(options.set) | parse_changes(options.column, "data.columns.")


def settings_from(options: argparse.Namespace) -> "Settings":
    from experiments.presets import resolve_settings

    return resolve_settings(options.experiment, options.data, changes_from(options))
