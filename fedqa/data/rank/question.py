"""A question with its candidate answers."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import ClassVar

import numpy as np

from fedqa.errors import InputError
from fedqa.seeds import derive_seed

MOST_CANDIDATES = 2_000
"""Of one question, and so of a FAQ: testing that takes a time that grows with the square of its size."""


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    candidates: tuple[str, ...]
    """As `in_tie_order` gives them. A FAQ's questions each hold all its answers, wherever they are dealt."""
    right: tuple[str, ...] | None = None
    """The correct ones; None unless all have labels."""
    group: str = ""
    """Its wording, until `linked` has seen all of its client's questions."""
    in_faq: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)
    unit: ClassVar[str] = "question"
    countable: ClassVar[str] = "both a correct and a wrong candidate"
    size: ClassVar[int] = 1

    @property
    def labels(self) -> np.ndarray:
        right = set(self.right or ())
        return np.array([candidate in right for candidate in self.candidates], dtype=bool)

    @property
    def counts(self) -> bool:
        """Whether it has correct and wrong candidates. Otherwise every order is as good."""
        return 0 < len(self.right or ()) < len(self.candidates)

    def content(self) -> bytes:
        return json.dumps([self.id, self.text, self.right, self.in_faq, _digest(self.candidates)]).encode()


def tidy(text: str) -> str:
    """Texts that differ only in white space are the same."""
    return " ".join(text.split())


def in_tie_order(candidates: Iterable[str]) -> tuple[str, ...]:
    """Each once, by a hash of its text. Ties go by this order, so the file's can never help."""
    distinct = set(candidates)
    if len(distinct) > MOST_CANDIDATES:
        raise InputError(
            f"{len(distinct):,} candidate answers for one question are over the limit of "
            f"{MOST_CANDIDATES:,}; divide a FAQ by a domain column, or keep a search's best candidates"
        )
    return tuple(sorted(distinct, key=derive_seed))


_digest = lru_cache(maxsize=64)(derive_seed)
