"""How far two texts share their words, after the normalisation that all three benchmarks use."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
# A pattern and not a word list: the official scripts also drop an article that touches a curly quote.
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


class Overlap(NamedTuple):
    """Shares, from 0 to 1."""

    f1: float
    em: float
    precision: float
    recall: float


FULL = Overlap(1.0, 1.0, 1.0, 1.0)
NONE = Overlap(0.0, 0.0, 0.0, 0.0)


def words(text: str) -> list[str]:
    """Lower case, without ASCII punctuation and English articles, split on white space."""
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def overlap(answer: Sequence[str], reference: Sequence[str]) -> Overlap:
    """F1 = 2PR / (P + R) over the two multisets of words. Two texts without words match fully."""
    if answer == reference:
        return FULL
    shared = (Counter(answer) & Counter(reference)).total()
    if not shared:
        return NONE
    precision, recall = shared / len(answer), shared / len(reference)
    return Overlap(2 * precision * recall / (precision + recall), 0.0, precision, recall)
