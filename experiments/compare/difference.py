"""A paired difference in score, with the noise of both the test passages and the training seeds."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

import numpy as np

from fedqa.report.comparison.results import Difference
from fedqa.scores.intervals import bootstrap, half_width


class Side(NamedTuple):
    scores: Sequence[np.ndarray]
    """[seeds, turns] for each client."""
    trained: bool = True
    """Without training there is no seed noise."""

    @property
    def by_seed(self) -> np.ndarray:
        return np.mean([scores.mean(1) for scores in self.scores], axis=0)


class Noise(NamedTuple):
    variance: float
    samples: int
    fading: float = 0
    """Of seeds: the share due to their differing on single passages, which fades with more of those."""


@dataclass(frozen=True)
class Gap:
    mean: float
    passages: list[Noise] | None
    """For each client; None if one of them has a single passage."""
    seeds: list[Noise]
    seeds_measured: bool

    def difference(self) -> Difference:
        interval = None
        if self.passages:
            width = hypot(reach(self.passages), reach(self.seeds))
            interval = (max(-100, self.mean - width), min(100, self.mean + width))
        return Difference(difference=self.mean, interval=interval, seeds_measured=self.seeds_measured)


def reach(noises: Sequence[Noise], more: int = 0) -> float:
    """The half-width that one kind of noise gives, with `more` samples than there are.

    Passages and seeds each keep their own quantile. A joint one is too small whenever a few seeds agree by
    chance, since the many passages then seem to be all that matters.
    """
    variances = [noise.variance * noise.samples / (noise.samples + more) for noise in noises]
    return half_width(variances, [noise.samples + more - 1 for noise in noises])


def measure_gap(one: Side, other: Side, passages: Sequence[np.ndarray]) -> Gap:
    """`one` minus `other`, as a mean over clients.

    Passages are resampled with the seeds averaged, and seeds with the passages fixed. That counts their
    interaction twice, which with so few seeds is the safe side.
    """
    errors = [
        (_error(ours.mean(0) - theirs.mean(0), groups), len(set(groups)))
        for ours, theirs, groups in zip(one.scores, other.scores, passages, strict=True)
    ]
    noises = [Noise((error / len(errors)) ** 2, count) for error, count in errors if error is not None]
    trained = [side for side in (one, other) if side.trained]
    singles = sum(len(side.by_seed) == 1 for side in trained)
    seeds = [_seed_noise(side, passages, singles) for side in trained if len(side.by_seed) > 1]
    mean = _exact(one.by_seed.mean() - other.by_seed.mean())
    return Gap(mean, noises if len(noises) == len(errors) else None, seeds, seeds_measured=not singles)


def _seed_noise(side: Side, passages: Sequence[np.ndarray], singles: int) -> Noise:
    """Each of the `singles` sides with one seed is taken to vary as much as this side's seeds do."""
    count = len(side.by_seed)
    variance = (_error(side.by_seed, np.arange(count)) or 0) ** 2
    errors = [
        _error(deviation, groups) or 0
        for scores, groups in zip(side.scores, passages, strict=True)
        for deviation in scores - scores.mean(0)
    ]
    fading = np.square(errors).sum() / (count * (count - 1) * len(passages) ** 2)
    return Noise(variance * (1 + singles * count), count, min(1, fading / variance) if variance else 0)


def _error(values: np.ndarray, groups: np.ndarray) -> float | None:
    error = bootstrap(values, groups)[1]
    return None if error is None else _exact(error)


def _exact(points: float) -> float:
    """Means of equal scores can differ in the last bit, which must not pass for a gain or for noise."""
    return round(float(points), 9) + 0.0
