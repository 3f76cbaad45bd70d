"""A question, its history and its passage as inputs of the backbone.

[first] question [separator] earlier questions and answers, then a window of the passage [separator]
"""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from fedqa.config import ReadingSettings
from fedqa.model.tokenizer import Tokenizer, Tokens
from fedqa.tasks.reading.marks import Mark
from fedqa.tasks.reading.passage import Passage, tokenize_passage

History = tuple[tuple[str, str], ...]
"""Earlier questions with their answers, oldest first. An answer that is left out is empty."""


class Query(NamedTuple):
    passage: str
    question: str
    history: History = ()
    marks: tuple[Mark | None, ...] | None = None
    """For every earlier turn, where its answer lay, if that is known. None where nothing is marked."""

    def one_answer_each(self) -> list["Query"]:
        """The query with no earlier answer, then with each one alone."""
        unanswered = tuple((question, "") for question, _ in self.history)
        unmarked = self.marks and (None,) * len(self.marks)
        return [self._replace(history=unanswered, marks=unmarked)] + [
            self._replace(history=(*unanswered[:place], turn, *unanswered[place + 1 :]))
            for place, turn in enumerate(self.history)
            if turn[1]
        ]


@dataclass(frozen=True)
class Window:
    tokens: Tokens
    shown: range
    """The passage's tokens that it holds."""
    owned: range
    """Those whose logits come from this window: each token has one owner, where it is most central."""
    shift: int
    """Passage token i stands at place i + shift."""


def lay_out(tokenizer: Tokenizer, settings: ReadingSettings, query: Query) -> tuple[Passage, list[Window]]:
    size = min(settings.window, tokenizer.max_length)
    passage = tokenize_passage(tokenizer, query.passage)
    question = _shorten(tokenizer.ids(query.question.strip()), size // 4)
    history = _history_ids(tokenizer, query.history, size // 4)
    prefix = tokenizer.special_length - tokenizer.closing_length + len(question) + len(history)
    room, overlap = size - prefix - tokenizer.closing_length, min(settings.overlap, size // 4)

    count = max(1, ceil((len(passage) - overlap) / (room - overlap)))
    length = ceil((len(passage) + (count - 1) * overlap) / count)
    firsts = [(len(passage) - length) * number // max(1, count - 1) for number in range(count)]
    borders = [0, *((left + length + right) // 2 for left, right in pairwise(firsts)), len(passage)]
    return passage, [
        Window(
            tokenizer.pair(question, np.concatenate([history, passage.ids[first : first + length]])),
            shown=range(first, first + length),
            owned=range(*owned),
            shift=prefix - first,
        )
        for first, owned in zip(firsts, pairwise(borders), strict=True)
    ]


def _history_ids(tokenizer: Tokenizer, history: History, budget: int) -> np.ndarray:
    """The oldest turns go first when they do not all fit."""
    ids = np.empty(0, dtype=np.int64)
    for question, answer in reversed(history):
        turn = _shorten(tokenizer.ids(f" {question} {answer}"), budget)
        if len(turn) + len(ids) > budget:
            break
        ids = np.concatenate([turn, ids])
    return ids


def _shorten(ids: np.ndarray, budget: int) -> np.ndarray:
    """Cuts the middle: a long question may ask at either end."""
    return ids if len(ids) <= budget else np.concatenate([ids[: budget // 2], ids[-(budget // 2) :]])
