"""Ranked questions as the lines of predictions.jsonl."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from fedqa.data.rank.question import Question
from fedqa.scores.ranking import best_first, score_ranking
from fedqa.tasks.rank.chances import Calibration

LISTED = 10
"""Candidates in a row. A whole FAQ in each would make the file grow with the square of its size."""


def prediction_rows(
    questions: Sequence[Question], scores: Iterable[np.ndarray], calibration: Calibration
) -> Iterator[dict[str, Any]]:
    groups: dict[str, int] = {}
    for question, own in zip(questions, scores, strict=True):
        yield _row(question, own, calibration, groups.setdefault(question.group, len(groups)))


def _row(question: Question, scores: np.ndarray, calibration: Calibration, group: int) -> dict[str, Any]:
    order, chances = best_first(scores), calibration.chances(scores)
    row = {
        "dialogue": question.id,
        "id": question.id,
        "group": group,
        "question": question.text,
        "answer": question.candidates[order[0]],
        "references": list(question.right or ()),
        "confidence": float(chances[order[0]]),
        "none_of_these": bool(chances[order[0]] < calibration.threshold),
        "candidates": len(order),
        "ranking": [
            {"text": question.candidates[place], "score": scores[place], "chance": chances[place]}
            for place in order[:LISTED]
        ],
    }
    if question.right is None:
        return row
    labels = question.labels[order]
    ranks = (np.flatnonzero(labels) + 1).tolist()
    return row | {"correct_ranks": ranks, "counted": question.counts} | score_ranking(labels)
