"""A client's test results: rows that stay with it, and aggregates that it sends."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from fedqa.data.dialogue import Shard
from fedqa.files import write_json, write_json_lines
from fedqa.payload import write_payload
from fedqa.report.client import write_client_report
from fedqa.scores.intervals import bootstrap, within_scale
from fedqa.scores.turn import TurnScore, counting
from fedqa.selection.calibration import CORRECT_F1, calibration_error, perfect_error, reliability
from fedqa.tasks.reading.conversation import Answered, converse
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.finished import pack_model
from fedqa.tasks.reading.fitting import score
from fedqa.tasks.reading.rows import prediction_row


def examine(
    model: Model,
    calibration: Calibration,
    shard: Shard,
    folder: Path,
    number: int,
    untrained: Sequence[float] | None,
) -> dict[str, Any]:
    """Tests round `number`'s model, writes what the client keeps, and returns the aggregates."""
    passages = list(dict.fromkeys(dialogue.passage for dialogue in shard.test))
    rows, extras = tabulate(
        converse(model.read, model.settings, calibration, shard.test), passages, calibration
    )
    if number == 0 and model.backbone.pretrained.has_head:
        untrained = [row["f1"] for row in rows]
    scores = aggregate(rows, extras, untrained) | {"turns": count_turns(shard)}
    if model.settings.selection.precision:
        scores["selective"] = _selective(rows, model.settings.selection.precision)

    own = {
        "name": shard.name,
        "round": number,
        "method": model.settings.method,
        "history": model.settings.history,
    }
    own |= {"selection": model.settings.selection.model_dump(), "calibration": asdict(calibration)}
    write_json_lines(folder / "predictions.jsonl", rows)
    write_json(folder / "passages.json", passages)
    write_json(folder / "scores.json", own | scores)
    write_payload(folder / "model.bin", pack_model(model, calibration))
    write_client_report(folder)
    return scores


def count_turns(shard: Shard) -> dict[str, int]:
    splits = {"train": shard.train, "val": shard.val, "test": shard.test}
    return {name: sum(len(dialogue.turns) for dialogue in split) for name, split in splits.items()}


def tabulate(
    turns: Iterable[Answered], passages: Sequence[str], calibration: Calibration
) -> tuple[list[dict[str, Any]], np.ndarray]:
    """The lines of predictions.jsonl, and for each turn its precision, its recall and the floor's F1."""
    places = {passage: place for place, passage in enumerate(passages)}
    rows, extras = [], []
    for turn in turns:
        result: TurnScore = score(turn)
        rows.append(prediction_row(turn, places[turn.dialogue.passage], calibration))
        extras.append((result.precision, result.recall, score(turn, "").f1))
    return rows, np.array(extras)


def _selective(rows: list[dict[str, Any]], asked: float) -> dict[str, Any]:
    counted = list(compress(rows, counting(row["counted"] for row in rows)))
    given = [
        row["f1"] >= CORRECT_F1 for row in counted if row["kind"] != "unanswerable" and not row["withheld"]
    ]
    reached = sum(given) / len(given) if given else None
    return {
        "asked": asked,
        "precision": reached,
        "coverage": len(given) / len(counted),
        "answers": len(given),
    }


def aggregate(
    rows: list[dict[str, Any]], extras: np.ndarray, untrained: Sequence[float] | None
) -> dict[str, Any]:
    def column(key: str) -> np.ndarray:
        return np.array([row[key] for row in rows])

    counted = counting(column("counted"))
    f1, passages = column("f1")[counted], column("passage")[counted]
    precision, recall, floor = extras[counted].mean(0)
    before = None if untrained is None else np.array(untrained)[counted]
    f1_interval, f1_error = bootstrap(f1, passages)
    gain_interval, gain_error = (None, None) if before is None else bootstrap(f1 - before, passages)
    confidence, uncertainty = column("confidence")[counted], column("uncertainty")[counted]
    correct = f1 >= CORRECT_F1
    return {
        "f1": f1.mean(),
        "em": column("em")[counted].mean(),
        "precision": precision,
        "recall": recall,
        "f1_interval": within_scale(f1_interval),
        "f1_error": f1_error,
        "untrained_f1": None if before is None else before.mean(),
        "floor_f1": floor,
        "gain_interval": within_scale(gain_interval, -100),
        "gain_error": gain_error,
        "answered": (column("kind") != "unanswerable").mean(),
        "kept": column("kept").mean(),
        "ece": calibration_error(confidence, correct),
        "brier": np.square(confidence - correct).mean(),
        "constant_brier": correct.var(),
        "perfect_ece": perfect_error(confidence),
        "uce": calibration_error(uncertainty, ~correct),
        "reliability": {
            "confidence": reliability(confidence, correct),
            "uncertainty": reliability(uncertainty, ~correct),
        },
        "scored_turns": int(counted.sum()),
        "test_passages": len(set(column("passage"))),
    }
