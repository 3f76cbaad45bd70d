"""What reading did to a file's turns, so that nothing is changed or lost silently."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fedqa.data.item import Item

Outcome = Literal["dropped", "skipped", "repaired", "weak", "merged", "repeated"]


@dataclass(frozen=True, slots=True)
class Note:
    """`place` is a row, a line or a question's id. `dialogue` is the turn's, even if none of it is kept."""

    outcome: Outcome
    place: str
    cause: str
    dialogue: Item | None = field(default=None, repr=False, compare=False)


def count(notes: Iterable[Note], outcome: Outcome) -> int:
    return sum(note.outcome == outcome for note in notes)


def describe(notes: Iterable[Note], outcome: Outcome, most_places: int | None) -> list[str]:
    """One line for each cause, commonest first, with its places."""
    places = defaultdict(list)
    for note in notes:
        if note.outcome == outcome:
            places[note.cause].append(note.place)
    causes = sorted(places, key=lambda cause: -len(places[cause]))
    return [f"{cause} ({abridge(places[cause], most_places)})" for cause in causes]


def left_out(notes: Sequence[Note]) -> list[str]:
    """A line for each cause of dropped rows and skipped sheets, with all its places."""
    return [*describe(notes, "dropped", None), *describe(notes, "skipped", None)]


def abridge(items: Sequence[str], most: int | None) -> str:
    shown = items[:most]
    return ", ".join(shown) + (f" and {len(items) - len(shown):,} more" if len(shown) < len(items) else "")
