"""Federates all clients but one, and compares that one's joining with its training alone.

    python -m experiments.leave_out --data FILE --client NAME --newcomer data.max_train=4

--set applies to everyone, and --newcomer to the one left out.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from clients.node import Node
from experiments.commands.options import add_experiment_options, settings_from
from experiments.engines.local import send_to
from experiments.join import join
from fedqa.config import Settings
from fedqa.experiment import flatten, load_settings, parse_changes
from fedqa.report.results import read_rows
from fedqa.scores.intervals import bootstrap
from fedqa.systems import SYSTEMS
from fedqa.tasks import exported_class
from strategies.loop import federate


def leave_out(settings: Settings, client: str, changes: Mapping[str, Any], work: Path) -> dict[str, Any]:
    _run_some(settings, work / "others", lambda name: name != client)
    own = load_settings(changes=settings.model_dump() | {"method": "local"} | dict(changes))
    node, summary = _run_some(own, work / "alone", lambda name: name == client)
    kept = flatten(own.model_dump(include={"data", "cache", "threads"}))
    join(work / "others", own.data.paths, work / "model", client, set=kept)
    key, model = SYSTEMS[own.task].key, exported_class(own.task).load(work / "model")
    joined = list(model.answer_all(node.shards[client].test))
    alone = read_rows(work / "alone" / "clients" / client / "predictions.jsonl", own.task)
    ours, theirs, passages = np.array(
        [
            (one[key], getattr(other, key), other.group)
            for one, other in zip(joined, alone, strict=True)
            if other.counted
        ]
    ).T
    return {
        "turns": summary["clients"][client]["turns"],
        f"untrained_{key}": summary[f"macro_untrained_{key}"],
        f"alone_{key}": theirs.mean(),
        f"joined_{key}": ours.mean(),
        "gain_interval": bootstrap(ours - theirs, passages)[0],
    }


def _run_some(
    settings: Settings, folder: Path, takes_part: Callable[[str], bool]
) -> tuple[Node, dict[str, Any]]:
    node = Node(settings, folder)
    node.shards = {name: shard for name, shard in node.shards.items() if takes_part(name)}
    return node, federate(send_to(node), settings, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_experiment_options(parser)
    parser.add_argument("--client", required=True, metavar="NAME")
    parser.add_argument("--newcomer", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        figures = leave_out(
            settings_from(options), options.client, parse_changes(options.newcomer), Path(work)
        )
    print(json.dumps(figures, indent=1))
