"""A client's answered test turns as rows and figures."""

from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np

from fedqa.scores.turn import counting
from fedqa.selection.calibration import CORRECT_F1, calibration_error, calibration_figures, reliability
from fedqa.tasks.reading.conversation import Answered
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.fitting import score
from fedqa.tasks.reading.rows import prediction_row
from fedqa.tasks.task import Tested


def tabulate(turns: Iterable[Answered], calibration: Calibration, precision: float | None) -> Tested:
    passages: dict[str, int] = {}
    rows, overlaps, floor = [], [], []
    for turn in turns:
        rows.append(
            prediction_row(turn, passages.setdefault(turn.dialogue.passage, len(passages)), calibration)
        )
        overlaps.append((score(turn).precision, score(turn).recall))
        floor.append(score(turn, "").f1)
    counts = counting(row["counted"] for row in rows)
    counted = list(compress(rows, counts))
    figures = dict(zip(("precision", "recall"), np.array(overlaps)[counts].mean(0), strict=True))
    figures["answered"] = np.mean([row["kind"] != "unanswerable" for row in rows])
    figures["kept"] = np.mean([row["kept"] for row in rows])
    figures |= _calibration(counted) | ({"selective": _selective(counted, precision)} if precision else {})
    groups = [row["passage"] for row in rows]
    return Tested(rows, groups, {"f1": floor}, figures, {"passages.json": list(passages)})


def _calibration(rows: list[dict[str, Any]]) -> dict[str, Any]:
    f1, confidence, uncertainty = np.array(
        [(row["f1"], row["confidence"], row["uncertainty"]) for row in rows]
    ).T
    figures = calibration_figures(confidence, f1 >= CORRECT_F1)
    figures["reliability"]["uncertainty"] = reliability(uncertainty, f1 < CORRECT_F1)
    return figures | {"uce": calibration_error(uncertainty, f1 < CORRECT_F1)}


def _selective(rows: list[dict[str, Any]], asked: float) -> dict[str, Any]:
    given = [row["f1"] >= CORRECT_F1 for row in rows if row["kind"] != "unanswerable" and not row["withheld"]]
    reached = sum(given) / len(given) if given else None
    return {"asked": asked, "precision": reached, "coverage": len(given) / len(rows), "answers": len(given)}
