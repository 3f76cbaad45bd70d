"""95% intervals that take passages, not turns, as the sample."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 1000


def bootstrap(values: np.ndarray, passages: np.ndarray) -> tuple[list[float], float] | tuple[None, None]:
    """The interval and the standard error of the mean of `values`. One passage gives neither.

    The interval is Student's, since percentiles of a bootstrap are too narrow for a handful of passages.
    """
    _, groups = np.unique(passages, return_inverse=True)
    totals, counts = np.bincount(groups, weights=values), np.bincount(groups)
    size = len(counts)
    if size < 2:
        return None, None
    draws = np.random.default_rng(0).integers(size, size=(RESAMPLES, size), dtype=np.int32)
    error = float((totals[draws].sum(1) / counts[draws].sum(1)).std() * np.sqrt(size / (size - 1)))
    # A few passages can score alike by chance. Their turns cannot say more than independent ones would.
    error = max(error, float(values.std(ddof=1) / np.sqrt(len(values))))
    return around(float(values.mean()), error**2, size - 1), error


def macro_interval(
    mean: float, errors: Sequence[float | None], passages: Sequence[int]
) -> list[float] | None:
    """Of a mean over clients, from each one's standard error."""
    if None in errors:
        return None
    variances = np.square(np.array(errors, dtype=float) / len(errors))
    return around(mean, variances, np.array(passages) - 1)


def around(mean: float, variances: ArrayLike, freedoms: ArrayLike) -> list[float]:
    reach = half_width(variances, freedoms)
    return [mean - reach, mean + reach]


def half_width(variances: ArrayLike, freedoms: ArrayLike) -> float:
    """Of Student's interval for a sum of independent errors (Welch–Satterthwaite)."""
    total = np.sum(variances)
    if not total:
        return 0.0
    # Student's 97.5% quantile is nearly linear in 1 / freedom between these values.
    quantile = np.interp(
        np.divide(np.square(variances), freedoms).sum() / total**2,
        [0, 1 / 20, 1 / 10, 1 / 5, 1 / 3, 1 / 2, 1],
        [1.96, 2.086, 2.228, 2.571, 3.182, 4.303, 12.706],
    )
    return float(quantile * np.sqrt(total))


def within_scale(interval: list[float] | None, lowest: float = 0) -> list[float] | None:
    return interval and [max(lowest, interval[0]), min(100, interval[1])]
