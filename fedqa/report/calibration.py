"""How well confidence is calibrated, for one client or with several clients' turns taken together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from fedqa.report.formats import counted
from fedqa.report.results import Scores
from fedqa.selection.calibration import calibration_error, perfect_error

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


def calibration_finding(clients: Sequence[Scores]) -> str:
    if not (points := pooled_bins(clients, "confidence")):
        return ""
    predicted, observed = np.repeat(points, [point.turns for point in points], axis=0).T[:2]
    # A client knows each of its confidences. Across clients, a bin's mean stands for those in it.
    perfect = (len(clients) == 1 and clients[0].perfect_ece) or perfect_error(predicted)
    text = (
        f"Over {counted(len(predicted), 'test answer')}, confidence is off from the share that is right by "
        f"{calibration_error(predicted, observed):.3f} on average ({'pooled ' * (len(clients) > 1)}ECE). "
        f"A perfectly calibrated model would show about {perfect:.3f} on as many answers, by chance alone."
    )
    scores = [(client.brier, client.constant_brier) for client in clients]
    if any(None in pair for pair in scores):
        return text
    brier, constant = np.average(np.array(scores), axis=0, weights=[client.questions for client in clients])
    return (
        f"{text} The Brier score, the mean squared error of confidence, is {brier:.3f}: "
        f"{'better' if round(brier, 3) < round(constant, 3) else 'no better'} than the {constant:.3f} of the "
        f"best constant confidence{' for each client' * (len(clients) > 1)}."
    )


def precision_finding(clients: Sequence[Scores]) -> str:
    """Empty unless a precision was asked for."""
    if not (reached := [client.selective for client in clients if client.selective]):
        return ""
    turns = sum(client.questions for client in clients if client.selective)
    asked, answers = reached[0].asked, sum(one.answers for one in reached)
    opening = f"Asked for {100 * asked:g}% right answers, the model{'s' * (len(reached) > 1)} answered"
    if not answers:
        return f"{opening} none of {counted(turns, 'test question')}."
    right = sum(round((one.precision or 0) * one.answers) for one in reached)
    shortfall = ", which falls short" if right / answers < asked else ""
    return (
        f"{opening} {answers:,} of {counted(turns, 'test question')} (coverage {answers / turns:.0%}) "
        f"and got {right:,} right (precision {right / answers:.1%}){shortfall}."
    )
