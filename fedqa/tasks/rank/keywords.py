"""Keyword search with BM25: the floor, and the source of hard negatives."""

from collections.abc import Iterable, Sequence
from typing import Any

import bm25s
import numpy as np

from fedqa.data.rank.question import Question
from fedqa.scores.ranking import best_first


class Keywords:
    """One index for all the questions: a single one's candidates are too few to tell which words are rare."""

    def __init__(self, questions: Iterable[Question]) -> None:
        texts = sorted(set().union(*{question.candidates for question in questions}))
        self._places = {text: place for place, text in enumerate(texts)}
        words, self._index = _words(texts), bm25s.BM25()
        self._is_empty = not any(words)
        if not self._is_empty:
            self._index.index(words, show_progress=False)

    def scores(self, question: Question) -> np.ndarray:
        (words,) = _words([question.text])
        if self._is_empty or not words:
            return np.zeros(len(question.candidates))
        return self._index.get_scores(words)[[self._places[text] for text in question.candidates]]

    def hardest(self, question: Question, count: int) -> np.ndarray:
        """The places of the wrong candidates that look most like it."""
        order = best_first(self.scores(question))
        return order[~question.labels[order]][:count]


def _words(texts: Sequence[str]) -> Any:
    return bm25s.tokenize(list(texts), return_ids=False, show_progress=False)
