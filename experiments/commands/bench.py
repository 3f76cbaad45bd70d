"""fedqa bench"""

import argparse
import json

from experiments.commands.options import Commands, add_experiment_options, settings_from

USUAL_PARTS = ("job", "passes", "answering", "startup")
OTHER_PARTS = ("selection", "python", "ray", "flower", "clients", "rounds", "growth", "large")


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench", help="time an experiment beside stock transformers + peft")
    add_experiment_options(parser)
    parser.add_argument(
        "--part",
        action="append",
        choices=USUAL_PARTS + OTHER_PARTS,
        help=f"what to measure (repeatable); by default {', '.join(USUAL_PARTS)}",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from experiments.bench.suite import benchmark

    figures = benchmark(settings_from(options), options.part or USUAL_PARTS)
    if options.json:
        print(json.dumps(figures, indent=1))
        return
    for part, values in figures.items():
        print(part)
        for name, value in values.items():
            print(f"  {name.replace('_', ' '):<32}{f'{value:,.2f}' if isinstance(value, float) else value}")
    print("A ratio against a baseline says how many times as fast FedQA is.")
