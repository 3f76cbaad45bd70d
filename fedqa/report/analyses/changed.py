"""The turns at which leaving an answer out of the history changed the next one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fedqa.report.analyses.tested import Row, Tested
from fedqa.report.formats import counted

KEEP_ALL = {"history": "all"}
MOST_EACH_WAY = 4


class Change(NamedTuple):
    rejected: Row
    selected: Row
    """The next turn, answered without the rejected answer."""
    unselected: Row
    """The same turn, answered with it."""

    @property
    def gain(self) -> float:
        return self.selected.f1 - self.unselected.f1


class Changes(NamedTuple):
    text: str
    examples: list[Change]


def changed_answers(own: Tested, tests: Sequence[Tested]) -> Changes | None:
    """Against the test that keeps every answer, if it has the same turns."""
    other = next((one for one in tests if (one.changes or {"history": one.scores.history}) == KEEP_ALL), None)
    if not own.selects or other is None or _turns(own) != _turns(other):
        return None
    # Where the earlier answers already differ, the next ones would differ without any selection.
    chances = [
        Change(earlier, row, other_row)
        for (earlier, other_earlier), (row, other_row) in pairwise(zip(own.rows, other.rows, strict=True))
        if row.turn > 1 and row.counted and not earlier.kept and earlier.answer == other_earlier.answer
    ]
    if not chances:
        return Changes("No scored question follows a rejected answer that both tests gave.", [])
    changes = [change for change in chances if change.selected.answer != change.unselected.answer]
    changes.sort(key=lambda change: -abs(change.gain))
    better, worse = [one for one in changes if one.gain > 0], [one for one in changes if one.gain < 0]
    text = (
        f"Of {counted(len(chances), 'question')} after a rejected answer, {len(changes):,} got another "
        f"answer than with every answer kept: {len(better):,} a better one and {len(worse):,} a worse one."
    )
    if _decoding(own) != _decoding(other):
        text += (
            " The two tests also fitted different limits for long answers or for “unanswerable”, "
            "which may explain some of these."
        )
    return Changes(text, better[:MOST_EACH_WAY] + worse[:MOST_EACH_WAY])


def _turns(tested: Tested) -> list[tuple[str, int, str]]:
    return [(row.dialogue, row.turn, row.question) for row in tested.rows]


def _decoding(tested: Tested) -> tuple[int | None, float | None]:
    return tested.scores.calibration.longest, tested.scores.calibration.no_answer_bias
