"""The points of a reliability diagram."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from fedqa.report.results import Scores

DIAGRAMS = {"confidence": "Share of answers right", "uncertainty": "Share of answers wrong"}


class Point(NamedTuple):
    predicted: float
    observed: float
    turns: int


def pooled_bins(clients: Iterable[Scores], measure: str) -> list[Point]:
    """The bins that hold a turn, in order, with the clients' turns taken together."""
    filled = defaultdict(list)
    for client in clients:
        for place, bin_ in enumerate((client.reliability or {}).get(measure, [])):
            if bin_.count and bin_.predicted is not None and bin_.observed is not None:
                filled[place].append((bin_.predicted, bin_.observed, bin_.count))
    points = []
    for place in sorted(filled):
        predicted, observed, counts = zip(*filled[place], strict=True)
        points.append(Point(fmean(predicted, counts), fmean(observed, counts), sum(counts)))
    return points
