"""Compares history policies that branch from one step-1 checkpoint, on the same test turns.

    python -m experiments.policies --data FILE --out runs/policies --policy soft --policy all --policy gold

A policy that ends in +mark gets `selection.mark`. Each branch is a run folder of its own, and the command
resumes. The first policy is set against each other one, and against each pair of `all` and `gold`.
"""

import argparse
import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from clients.node import Node
from experiments.commands.options import add_experiment_options, changes_from
from experiments.compare.difference import Side, measure_gap
from experiments.engines.local import send_to
from experiments.presets import resolve_settings
from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.files import read_json, read_json_lines, write_json
from fedqa.scores.turn import counting
from fedqa.selection.calibration import CORRECT_F1, calibration_figures
from strategies.handshake import claim_folder, shake_hands
from strategies.loop import Server, federate

TRUNK = "step-1"
GOAL = 0.6
"""The share of the gap between `all` and `gold` that the first policy should win back."""


def grow_trunk(settings: Settings, folder: Path) -> int:
    """Step 1 trains alike under every policy. Returns its last round, which each branch validates again."""
    send = send_to(Node(settings, folder))
    settings = shake_hands(send, settings, folder).settings
    settings = settings.model_copy(update={"rounds": (settings.selection.step2_round or 0) - 1})
    with closing(Server(send, shake_hands(send, settings, folder), folder)) as server:
        server.take_rounds()
    return settings.rounds


def grow_branch(trunk: Path, settings: Settings, folder: Path) -> None:
    """A run that resumes from the trunk's last weights, and validates them again under its own policy."""
    send = send_to(Node(settings, folder))
    if not (folder / "server").exists():
        claim_folder(shake_hands(send, settings, folder), folder)
        shutil.copytree(trunk / "clients", folder / "clients", dirs_exist_ok=True)
        for path in folder.glob("clients/*/state/calibration-*.json"):
            # The trunk trusts every answer fully, and a threshold about that would reject nearly all.
            write_json(path, read_json(path) | {"median_trust": 0})
        shutil.copytree(trunk / "server", folder / ".server", dirs_exist_ok=True)
        (folder / ".server").rename(folder / "server")
    federate(send, settings, folder)


def compare_branches(folders: Mapping[str, Path]) -> dict[str, Any]:
    rows = {policy: _counted_rows(folder) for policy, folder in folders.items()}
    f1 = {policy: [_column(own, "f1")[None] for own in clients] for policy, clients in rows.items()}
    first, *others = folders
    passages = [_column(own, "passage") for own in rows[first]]

    def lead(over: Sequence[np.ndarray]) -> dict[str, Any]:
        difference = measure_gap(Side(f1[first]), Side(over), passages).difference()
        return difference.model_dump(include={"difference", "interval"})

    def goal(suffix: str) -> list[np.ndarray]:
        pairs = zip(f1["all" + suffix], f1["gold" + suffix], strict=True)
        return [low + GOAL * (high - low) for low, high in pairs]

    ends = [suffix for suffix in ("", "+mark") if {"all" + suffix, "gold" + suffix} <= f1.keys()]
    return {
        "turns": sum(map(len, passages)),
        "policies": {policy: _describe(folders[policy], rows[policy]) for policy in folders},
        "lead": {policy: lead(f1[policy]) for policy in others},
        "lead_over_goal": {f"all{suffix} to gold{suffix}": lead(goal(suffix)) for suffix in ends},
    }


def _describe(folder: Path, clients: list[list[dict[str, Any]]]) -> dict[str, Any]:
    summary, pooled = read_json(folder / "summary.json"), [row for own in clients for row in own]
    figures = calibration_figures(_column(pooled, "confidence"), _column(pooled, "f1") >= CORRECT_F1)
    del figures["reliability"]
    best = summary["best_round"]
    scores = {"round": best, "validation_f1": summary["rounds"][best]["score"], "f1": summary["macro_f1"]}
    return scores | {"kept": _column(pooled, "kept").mean()} | figures


def _counted_rows(folder: Path) -> list[list[dict[str, Any]]]:
    clients = map(read_json_lines, sorted(folder.glob("clients/*/predictions.jsonl")))
    return [list(compress(own, counting(row["counted"] for row in own))) for own in clients]


def _column(rows: Sequence[Mapping[str, Any]], key: str) -> np.ndarray:
    return np.array([row[key] for row in rows])


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_experiment_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--policy", action="append", dest="policies", required=True, metavar="NAME")
    options = parser.parse_args(arguments)

    def settings_of(policy: str) -> Settings:
        own: dict[str, Any] = {"history": policy.removesuffix("+mark"), "test_untrained": False}
        marked = {"selection.mark": True} if policy.endswith("+mark") else {}
        return resolve_settings(options.experiment, options.data, changes_from(options) | own | marked)

    branches = {policy: settings_of(policy) for policy in options.policies}
    branching = grow_trunk(settings_of("all"), options.out / TRUNK)
    for policy, settings in branches.items():
        if not (options.out / policy / "summary.json").exists():
            grow_branch(options.out / TRUNK, settings, options.out / policy)
        best = read_json(options.out / policy / "summary.json")["best_round"]
        if policy != "all" and best < branching:
            raise InputError(f"{policy} is best in round {best}, which only `all` validated; run it alone")
    print(json.dumps(compare_branches({policy: options.out / policy for policy in branches}), indent=1))


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        raise SystemExit(error) from None
