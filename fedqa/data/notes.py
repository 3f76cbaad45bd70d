"""What reading did to a file's turns, so that nothing is changed or lost silently."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["dropped", "repaired", "weak", "merged", "repeated"]


@dataclass(frozen=True, slots=True)
class Note:
    """`place` is a row, a line or a question's id. `domain` is that of the turn, or "" if it names none."""

    outcome: Outcome
    place: str
    cause: str
    domain: str = ""
