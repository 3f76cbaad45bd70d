"""The data of the reading task."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

Kind = Literal["span", "yes", "no", "unanswerable"]
Benchmark = Literal["coqa", "quac", "squad"]


@dataclass(frozen=True, slots=True)
class Answer:
    """A span has `text == passage[start:end]`.

    Any other kind has its name as text ("" if unanswerable), and `start:end` is its evidence, if known.
    """

    kind: Kind
    text: str
    start: int = 0
    end: int = 0


@dataclass(frozen=True, slots=True)
class Turn:
    """`answer` is what the model trains on; `references` are what it is scored against.

    References are spelled as their benchmark spells them: no answer is "unknown" in CoQA, "CANNOTANSWER" in
    QuAC and "" in SQuAD. A turn read without a gold answer has neither. `acts` are QuAC's yes/no and
    follow-up labels, which only its official scores read.
    """

    id: str
    question: str
    answer: Answer | None = None
    references: tuple[str, ...] = ()
    acts: tuple[str, str] | None = None
    rewrite: str = ""
    """The question in a form that needs no history, if the data has one."""


@dataclass(frozen=True, slots=True)
class Dialogue:
    """Turns about one passage, in order. A question that stands alone is a dialogue of one turn.

    `benchmark` names the scoring rules. `fields` holds what a partition can go by, such as "domain".
    """

    id: str
    passage: str
    turns: tuple[Turn, ...]
    benchmark: Benchmark = "squad"
    fields: Mapping[str, str] = field(default_factory=dict)
    unit: ClassVar[str] = "passage"
    countable: ClassVar[str] = "an answer"
    counts: ClassVar[bool] = True

    @property
    def group(self) -> str:
        return self.passage

    @property
    def size(self) -> int:
        return len(self.turns)

    def content(self) -> bytes:
        turns = [
            (turn.id, turn.question, turn.references, answer and (answer.kind, answer.start, answer.end))
            for turn in self.turns
            for answer in [turn.answer]
        ]
        rewrites = "".join(turn.rewrite for turn in self.turns)
        return (json.dumps([self.id, self.benchmark, self.passage, turns]) + rewrites).encode()
