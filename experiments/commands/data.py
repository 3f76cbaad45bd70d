"""fedqa data check, fedqa data fetch"""

import argparse
import json

from experiments.commands.options import Commands, add_setting_options, changes_from


def register(commands: Commands) -> None:
    parser = commands.add_parser("data", help="check your data, or download a public data set")
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    check = actions.add_parser("check", help="show what a run would make of the data")
    check.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="data files or folders, an experiment file or a preset; by default the sample corpus",
    )
    add_setting_options(check)
    check.add_argument("--json", action="store_true", help="print JSON, with every note on every file")
    check.set_defaults(execute=execute_check)

    fetch = actions.add_parser("fetch", help="download a data set from its makers into your cache")
    fetch.add_argument("name", choices=["coqa", "quac", "doqa", "squad2", "lcquad"])
    fetch.add_argument("--mirror", metavar="URL", help="a folder on another server with the same files")
    fetch.set_defaults(execute=execute_fetch)


def execute_check(options: argparse.Namespace) -> None:
    from pathlib import Path

    from experiments.check.figures import check_figures
    from experiments.check.text import check_text
    from experiments.presets import PRESETS, resolve_settings
    from fedqa.data.corpus import read_corpus

    first = next(iter(options.paths), "")
    is_experiment = first.lower().endswith(".toml") or (first in PRESETS and not Path(first).exists())
    experiment, data = (first, options.paths[1:]) if is_experiment else (None, options.paths)
    settings = resolve_settings(experiment, data, changes_from(options))
    corpus = read_corpus(settings.data, settings.task)
    figures = check_figures(corpus, settings)
    print(json.dumps(figures, indent=1) if options.json else check_text(figures, corpus.files))


def execute_fetch(options: argparse.Namespace) -> None:
    from experiments.fetch import fetch
    from experiments.presets import PRESETS

    print(*fetch(options.name, options.mirror), sep="\n")
    print(f"Run it with `fedqa run {options.name}`; that preset is {PRESETS[options.name]}")
