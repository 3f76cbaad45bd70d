"""A logistic correction of confidence by the kind of answer, small enough to fit on twenty turns.

One temperature cannot serve all kinds: what sharpens a choice among spans makes yes or no too sure. It
takes the confidence before any temperature, whose noise on few turns would add to its own.

    corrected = sigmoid(w · [1, logit(confidence), is yes or no, is unanswerable])
"""

from collections.abc import Sequence

import numpy as np

PRIOR = np.array([0, 0.8, 0, 0])
"""The weights where no turn speaks for others. Below 1, as a model's confidence varies too much."""
PRIOR_PRECISION = np.array([12, 24, 6, 6])
"""High, as the turns of one dialogue are right or wrong together."""
SUREST = 0.99
STEPS = 100


def features(confidence: float, kind: str) -> list[float]:
    bounded = min(max(confidence, 1 - SUREST), SUREST)
    return [1, np.log(bounded / (1 - bounded)), kind in ("yes", "no"), kind == "unanswerable"]


def corrected(weights: Sequence[float], confidence: float, kind: str) -> float:
    return float(_sigmoid(np.dot(weights, features(confidence, kind))))


def fit_calibrator(inputs: np.ndarray, correct: np.ndarray) -> list[float]:
    """The likeliest weights under a normal prior, from `features` [turns, 4]."""
    # With the largest curvature that the loss can have, no step overshoots.
    curvature, weights = inputs.T @ inputs / 4 + np.diag(PRIOR_PRECISION), PRIOR
    for _ in range(STEPS):
        slope = inputs.T @ (_sigmoid(inputs @ weights) - correct) + PRIOR_PRECISION * (weights - PRIOR)
        weights = weights - np.linalg.solve(curvature, slope)
    return weights.tolist()


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
