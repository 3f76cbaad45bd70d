"""A small chart, which the page draws as SVG in a square of 100."""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple


class Axis(NamedTuple):
    label: str
    low: float = 0
    high: float = 1

    def place(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 1)

    @property
    def ticks(self) -> tuple[float, ...]:
        return self.low, (self.low + self.high) / 2, self.high


class Dot(NamedTuple):
    x: float
    y: float
    label: str = ""


class Chart(NamedTuple):
    caption: str
    x: Axis
    y: Axis
    dots: Sequence[Dot] = ()
    line: Sequence[Dot] = ()
    guide: Sequence[Dot] = ()
    """A dashed line to compare with."""


def axis_around(label: str, values: Sequence[float], step: float) -> Axis:
    """From a multiple of `step` to another, with room above for a dot's label."""
    return Axis(label, floor(min(values) / step) * step, ceil(max(values) / step + 0.2) * step)
