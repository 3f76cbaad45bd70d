"""A client's test results: rows that stay with it, and aggregates that it sends."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from fedqa.scores.intervals import bootstrap, within_scale
from fedqa.scores.turn import TurnScore
from fedqa.selection.calibration import CORRECT_F1, calibration_error, reliability
from fedqa.tasks.reading.conversation import Answered
from fedqa.tasks.reading.fitting import score
from fedqa.tasks.reading.rows import prediction_row


def tabulate(turns: Iterable[Answered], passages: Sequence[str]) -> tuple[list[dict[str, Any]], np.ndarray]:
    """The lines of predictions.jsonl, and for each turn its precision, its recall and the floor's F1."""
    places = {passage: place for place, passage in enumerate(passages)}
    rows, extras = [], []
    for turn in turns:
        result: TurnScore = score(turn)
        rows.append(prediction_row(turn, places[turn.dialogue.passage]))
        extras.append((result.precision, result.recall, score(turn, "").f1))
    return rows, np.array(extras)


def aggregate(
    rows: list[dict[str, Any]], extras: np.ndarray, untrained: Sequence[float] | None
) -> dict[str, Any]:
    def column(key: str) -> np.ndarray:
        return np.array([row[key] for row in rows])

    # Where QuAC's rules would leave no turn, all of them count.
    counted = column("counted") if column("counted").any() else np.ones(len(rows), dtype=bool)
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
        "uce": calibration_error(uncertainty, ~correct),
        "reliability": {
            "confidence": reliability(confidence, correct),
            "uncertainty": reliability(uncertainty, ~correct),
        },
        "scored_turns": int(counted.sum()),
        "test_passages": len(set(column("passage"))),
    }
