"""Scores two finished runs' models on the same test turns, and gives their difference with its interval.

    python -m experiments.paired runs/one runs/other --set data.max_test=40

The data is the first run's, with the changes on top: a larger cap adds test dialogues and moves no others.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from experiments.commands.options import add_setting_options, changes_from
from fedqa.config import DataSettings
from fedqa.data.dialogue import Shard
from fedqa.data.shards import load_shards, shard_digest
from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.payload import read_payload
from fedqa.reader import Reader
from fedqa.scores.intervals import bootstrap, macro_interval
from strategies.handshake import read_config


def paired_difference(runs: list[Path], data: DataSettings) -> dict[str, Any]:
    shards = load_shards(data)
    for run in runs:
        _check_comparable(run, data)
    f1s, errors, passages = [], [], []
    for shard in shards:
        (first, groups), (second, _) = (_score(run, shard) for run in runs)
        f1s.append((first.mean(), second.mean()))
        errors.append(bootstrap(first - second, groups)[1])
        passages.append(len(set(groups)))
    means = [fmean(column) for column in zip(*f1s, strict=True)]
    return {
        "macro_f1": dict(zip(map(str, runs), means, strict=True)),
        "difference": means[0] - means[1],
        "interval": macro_interval(means[0] - means[1], errors, passages),
        "turns": sum(len(dialogue.turns) for shard in shards for dialogue in shard.test),
        "clients": {shard.name: pair for shard, pair in zip(shards, f1s, strict=True)},
    }


def _check_comparable(run: Path, data: DataSettings) -> None:
    settings, caps = load_settings(run / "config.toml"), {"max_train", "max_val", "max_test"}
    same_data = read_config(run)["record"]["data"] == {
        s.name: shard_digest(s) for s in load_shards(settings.data)
    }
    if not same_data or settings.data.model_dump(exclude=caps) != data.model_dump(exclude=caps):
        raise InputError(f"{run} had other data or splits, so it may have trained on these test turns")
    if settings.history == "gold":
        raise InputError(f"{run} has history=gold, and a finished model only hears its own answers")


def _score(run: Path, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
    packed = read_payload(run / "clients" / shard.name / "model.bin")
    reader = Reader.of(packed, precision=packed.fields["precision"])
    rows = [row for row in reader.answer_all(shard.test) if row["counted"]]
    return np.array([row["f1"] for row in rows]), np.array([row["passage"] for row in rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs=2, type=Path, metavar="DIR")
    add_setting_options(parser)
    options = parser.parse_args()
    chosen = load_settings(options.runs[0] / "config.toml", changes=changes_from(options))
    print(json.dumps(paired_difference(options.runs, chosen.data), indent=1))
