"""Scores finished runs again on the same test turns, and gives their differences with intervals.

    python -m experiments.paired "runs/c/runs/hyper-*" "runs/c/runs/local-*" --set data.max_test=40

Each argument is a run folder, or a pattern for one method's seeds. The first is set against each other one,
with the intervals of `fedqa compare`. A larger cap adds test dialogues and moves no others.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from experiments.commands.options import add_setting_options, changes_from
from experiments.compare.difference import Side, measure_gap
from experiments.evaluate import evaluate
from fedqa.errors import InputError
from fedqa.report.results import read_rows
from fedqa.scores.turn import counting
from fedqa.systems import SYSTEMS
from strategies.handshake import read_config

Rows = dict[str, list[Any]]
"""By client, the test turns that count."""


def paired_differences(patterns: Sequence[str], changes: Mapping[str, Any]) -> dict[str, Any]:
    folders = {
        pattern: sorted(Path(pattern).parent.glob(Path(pattern).name)) or [Path(pattern)]
        for pattern in patterns
    }
    runs = {pattern: [_rows(run, changes) for run in folders[pattern]] for pattern in patterns}
    key = SYSTEMS[read_config(folders[patterns[0]][0])["task"]].key
    first = runs[patterns[0]][0]
    for pattern, seeds in runs.items():
        if any(_questions(rows) != _questions(first) for rows in seeds):
            raise InputError(f"{pattern} is tested on other turns than {patterns[0]}")

    def side(pattern: str, names: Sequence[str]) -> Side:
        return Side(
            [
                np.array([[getattr(row, key) for row in rows[name]] for rows in runs[pattern]])
                for name in names
            ]
        )

    def gap(pattern: str, names: Sequence[str]) -> dict[str, Any]:
        passages = [np.array([row.group for row in first[name]]) for name in names]
        return measure_gap(side(patterns[0], names), side(pattern, names), passages).difference().model_dump()

    return {
        "turns": sum(map(len, first.values())),
        f"macro_{key}": {pattern: side(pattern, list(first)).by_seed.tolist() for pattern in patterns},
        "lead": {
            pattern: gap(pattern, list(first)) | {"clients": {name: gap(pattern, [name]) for name in first}}
            for pattern in patterns[1:]
        },
    }


def _rows(run: Path, changes: Mapping[str, Any]) -> Rows:
    summary = evaluate(run, changes)
    paths = {name: run / "clients" / name / "evaluations" / summary["name"] for name in summary["clients"]}
    rows = {name: read_rows(path / "predictions.jsonl", summary["task"]) for name, path in paths.items()}
    return {name: list(compress(own, counting(row.counted for row in own))) for name, own in rows.items()}


def _questions(rows: Rows) -> list[tuple[Any, ...]]:
    return [(name, row.dialogue, row.question) for name, own in rows.items() for row in own]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="+", metavar="DIR")
    add_setting_options(parser)
    options = parser.parse_args()
    print(json.dumps(paired_differences(options.runs, changes_from(options)), indent=1))
