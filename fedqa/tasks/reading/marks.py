"""Where in the passage an earlier answer lay: at one span, or spread as the model's chances were."""

from typing import NamedTuple

import numpy as np

from fedqa.tasks.reading.passage import Passage

PLACES = 32
"""A spread mark keeps this many of the likeliest starts, and of the ends."""

Chances = tuple[tuple[int, float], ...]
"""Places among the passage's characters, each with its chance."""


class Mark(NamedTuple):
    starts: Chances
    ends: Chances

    @classmethod
    def of_span(cls, start: int, end: int) -> "Mark":
        return cls(((start, 1),), ((end, 1),))

    @classmethod
    def of_logits(cls, passage: Passage, logits: np.ndarray) -> "Mark":
        """From the tokens' logits, [(start, end), tokens]."""
        return cls(_likeliest(passage.starts, logits[0]), _likeliest(passage.ends, logits[1]))

    def by_token(self, passage: Passage) -> tuple[np.ndarray, np.ndarray]:
        """Each token's chance to be the first, and to be the last."""
        (starts, start_chances), (ends, end_chances) = np.transpose(self.starts), np.transpose(self.ends)
        firsts = np.searchsorted(passage.ends, starts, side="right").clip(max=len(passage) - 1)
        lasts = (np.searchsorted(passage.starts, ends) - 1).clip(min=0)
        return np.bincount(firsts, start_chances, len(passage)), np.bincount(lasts, end_chances, len(passage))


def _likeliest(places: np.ndarray, logits: np.ndarray) -> Chances:
    best = np.argsort(-logits, kind="stable")[:PLACES]
    weights = np.exp(logits[best].astype(float) - logits[best[0]])
    chances = (weights / weights.sum()).round(3)
    return tuple(zip(places[best][chances > 0].tolist(), chances[chances > 0].tolist(), strict=True))
