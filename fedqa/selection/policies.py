"""The history policies."""

from collections.abc import Callable
from dataclasses import dataclass

THRESHOLD_OFFSETS = (-0.25, -0.125, 0.0, 0.125, 0.25)
"""The thresholds that are tried, around the median trust on validation."""


@dataclass(frozen=True)
class Policy:
    trust: Callable[[float, float], float]
    """λ from an answer's confidence and uncertainty: its chance to be in the history in step 2."""
    selects: bool = False
    """Whether evaluation keeps an answer by a fitted threshold on λ. Otherwise λ is 0 or 1."""
    uses_gold: bool = False

    def keeps(self, confidence: float, uncertainty: float, threshold: float) -> bool:
        return self.trust(confidence, uncertainty) >= (threshold if self.selects else 1)


POLICIES = {
    "combined": Policy(lambda confidence, uncertainty: (confidence + 1 - uncertainty) / 2, selects=True),
    "confidence": Policy(lambda confidence, _: confidence, selects=True),
    "uncertainty": Policy(lambda _, uncertainty: 1 - uncertainty, selects=True),
    "all": Policy(lambda *_: 1),
    "none": Policy(lambda *_: 0),
    "gold": Policy(lambda *_: 0, uses_gold=True),
}
