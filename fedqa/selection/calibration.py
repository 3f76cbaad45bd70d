"""How well a predicted rate matches the observed one, and the temperature that matches it best."""

from collections.abc import Callable
from typing import Any

import numpy as np

BINS = 10
CORRECT_F1 = 50
"""An answer with at least this F1 counts as correct."""
PRIOR_TURNS = 30
"""With this many validation turns, a temperature moves half the way from 1 to its best value, in logs."""


def calibration_error(predicted: np.ndarray, observed: np.ndarray) -> float:
    """Σ_bins (n_b / n) · |observed_b − predicted_b|: ECE of confidence, or UCE of uncertainty."""
    return float(np.abs(np.bincount(_bins(predicted), weights=observed - predicted)).sum() / len(predicted))


def perfect_error(predicted: np.ndarray) -> float:
    """The ECE that these rates would show, on average and by chance alone, if they were exactly right."""
    variances = np.bincount(_bins(predicted), weights=predicted * (1 - predicted))
    return float(np.sqrt(2 / np.pi * variances).sum() / len(predicted))


def reliability(predicted: np.ndarray, observed: np.ndarray) -> list[dict[str, float | None]]:
    members = [_bins(predicted) == number for number in range(BINS)]
    return [
        {
            "count": int(inside.sum()),
            "predicted": float(predicted[inside].mean()) if inside.any() else None,
            "observed": float(observed[inside].mean()) if inside.any() else None,
        }
        for inside in members
    ]


def calibration_figures(confidence: np.ndarray, correct: np.ndarray) -> dict[str, Any]:
    return {
        "ece": calibration_error(confidence, correct),
        "brier": np.square(confidence - correct).mean(),
        "constant_brier": correct.var(),
        "perfect_ece": perfect_error(confidence),
        "reliability": {"confidence": reliability(confidence, correct)},
    }


def fit_temperature(predict: Callable[[np.ndarray], np.ndarray], observed: np.ndarray) -> float:
    """`predict` maps temperatures to rates, [turns, temperatures]. The range widens past a best edge."""
    errors: dict[float, float] = {}
    exponents = np.arange(-4, 5) / 4
    while True:
        for exponent, predicted in zip(exponents, predict(2**exponents).T, strict=True):
            errors[exponent] = calibration_error(predicted, observed)
        best = min(errors, key=lambda exponent: (round(errors[exponent], 6), abs(exponent)))
        if min(errors) < best < max(errors) or abs(best) >= 3:
            return float(2 ** (best * len(observed) / (len(observed) + PRIOR_TURNS)))
        exponents = best + np.sign(best) * np.arange(1, 5) / 4


def least_confidence(confidence: np.ndarray, correct: np.ndarray, precision: float) -> float:
    """The lowest confidence from which that share is right; above 1 if there is none.

    One imagined wrong answer is counted too. Otherwise the search would stop at a lucky place, and the next
    answers would fall short.
    """
    order = np.argsort(-confidence, kind="stable")
    ranked, reached = confidence[order], np.cumsum(correct[order]) / (np.arange(len(order)) + 2)
    is_last_of_its_value = np.diff(ranked, append=-1) != 0
    return float(ranked[(reached >= precision) & is_last_of_its_value].min(initial=2))


def _bins(predicted: np.ndarray) -> np.ndarray:
    return np.minimum((predicted * BINS).astype(int), BINS - 1)
