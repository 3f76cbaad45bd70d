"""A client's test results: rows that stay with it, and aggregates that it sends."""

from pathlib import Path
from typing import Any

import numpy as np

from fedqa.files import write_json, write_json_lines
from fedqa.model.finished import pack_model
from fedqa.model.trainable import Fixed
from fedqa.payload import write_payload
from fedqa.report.client import write_client_report
from fedqa.scores.intervals import bootstrap, within_scale
from fedqa.scores.turn import counting
from fedqa.systems import SYSTEMS
from fedqa.systems.declaration import System
from fedqa.tasks.task import Fitted, Task, Tested


def examine(
    task: Task[Any], model: Fixed, fitted: Fitted, folder: Path, number: int, untrained: Tested | None
) -> dict[str, Any]:
    """Tests round `number`'s model, writes what the client keeps, and returns the aggregates."""
    settings, tested = model.settings, task.test(model, fitted)
    if number == 0 and model.backbone.has_head:
        untrained = tested
    scores = aggregate(SYSTEMS[settings.task], tested, untrained) | {"turns": task.shard.count_turns()}
    own = {"name": task.shard.name, "round": number, "calibration": fitted}
    own |= settings.model_dump(include={"task", "method", "history", "selection"})
    write_json_lines(folder / "predictions.jsonl", tested.rows)
    floor = {key: list(map(float, column)) for key, column in tested.floor.items()}
    for name, content in (*tested.files.items(), ("floor.json", floor), ("scores.json", own | scores)):
        write_json(folder / name, content)
    write_payload(folder / "model.bin", pack_model(model, fitted))
    write_client_report(folder)
    return scores


def aggregate(system: System, tested: Tested, untrained: Tested | None) -> dict[str, Any]:
    counted = counting(row["counted"] for row in tested.rows)

    def column(source: Tested, key: str) -> np.ndarray:
        return np.array([row[key] for row in source.rows], dtype=float)[counted]

    key, groups = system.key, np.array(tested.groups)[counted]
    interval, error = bootstrap(column(tested, key), groups)
    gain_interval, gain_error = (
        bootstrap(column(tested, key) - column(untrained, key), groups) if untrained else (None, None)
    )
    return {
        **{one: column(tested, one).mean() for one in system.scores},
        **{f"untrained_{one}": untrained and column(untrained, one).mean() for one in system.scores},
        **{f"floor_{one}": np.array(scores)[counted].mean() for one, scores in tested.floor.items()},
        f"{key}_interval": within_scale(interval),
        f"{key}_error": error,
        "gain_interval": within_scale(gain_interval, -100),
        "gain_error": gain_error,
        **tested.figures,
        "scored_turns": len(groups),
        "test_passages": len(set(tested.groups)),
    }
