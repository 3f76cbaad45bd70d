"""A file's dialogues as it states them, before any answer is checked against its passage."""

from dataclasses import dataclass, field

from fedqa.data.dialogue import Benchmark
from fedqa.data.notes import Note


@dataclass(frozen=True, slots=True)
class StatedAnswer:
    """With `start` it claims to be a quotation; without, it may be free text."""

    text: str
    start: int | None = None
    rationale: tuple[int, int] | None = None


@dataclass(slots=True)
class DraftTurn:
    """`answers` is empty if the file gives no gold answer; the first usable one is trained on.

    `references` is for benchmarks that list them apart from `answers`. `fault` is why the turn is unusable.
    """

    id: str
    place: str
    question: str
    answers: list[StatedAnswer]
    references: tuple[str, ...] | None = None
    acts: tuple[str, str] | None = None
    fault: str | None = None
    notes: tuple[Note, ...] = ()
    rewrite: str = ""


@dataclass(slots=True)
class Draft:
    id: str
    passage: str
    turns: list[DraftTurn]
    benchmark: Benchmark = "squad"
    fields: dict[str, str] = field(default_factory=dict)
