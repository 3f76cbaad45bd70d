"""One analysis, as the page shows it."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from fedqa.report.analyses.chart import Chart
from fedqa.report.analyses.tested import Row
from fedqa.report.results import Interval
from fedqa.scores.intervals import bootstrap, within_scale


class Group(NamedTuple):
    """A line of a table."""

    label: str
    turns: int
    f1: float | None
    interval: Interval | None
    em: float | None


class Section(NamedTuple):
    title: str
    text: str
    tables: Mapping[str, Sequence[Group]] = {}
    """By the head of the first column."""
    charts: Sequence[Chart] = ()
    note: str = ""


def groups(labelled: Mapping[str, Sequence[Row]]) -> list[Group]:
    """A line for each label that has a turn."""
    return [_group(label, rows) for label, rows in labelled.items() if rows]


def _group(label: str, rows: Sequence[Row]) -> Group:
    f1 = np.array([row.f1 for row in rows])
    bounds = within_scale(bootstrap(f1, np.array([row.passage for row in rows]))[0])
    # A few turns can score alike by chance, and then say nothing about the noise.
    interval = (bounds[0], bounds[1]) if bounds and np.ptp(f1) else None
    return Group(label, len(rows), float(f1.mean()), interval, fmean(row.em for row in rows))
