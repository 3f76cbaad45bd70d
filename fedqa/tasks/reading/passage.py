"""A passage as tokens that know their characters."""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fedqa.model.tokenizer import Tokenizer

SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*\s+|\n\s*")  # noqa: RUF001
LONGEST_SENTENCE = 48
STEM_LETTERS = 5
FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai; from there on, neighbouring letters need not be one word
WORD = re.compile(rf"[^\W{FIRST_UNSPACED_SCRIPT}-\U0010ffff]+|\w{{1,2}}")


@dataclass(frozen=True)
class Passage:
    """Each array has one entry for each token."""

    text: str
    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    opens_word: np.ndarray
    closes_word: np.ndarray
    sentences: np.ndarray
    """Sentence numbers. Text without punctuation is cut into pieces."""
    stems: np.ndarray
    """A hash of the first letters of the token's word; 0 for punctuation."""

    def __len__(self) -> int:
        return len(self.ids)

    def tokens_of(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and last token of these characters; None if the tokenizer dropped them all."""
        inside = np.flatnonzero((self.ends > start) & (self.starts < end) & (self.ends > self.starts))
        return (int(inside[0]), int(inside[-1])) if len(inside) and end > start else None


def split_text(tokenizer: Tokenizer, text: str) -> Passage:
    ids, starts, ends = tokenizer.ids_with_offsets(text)
    is_letter = np.array([False, *(c.isalnum() and c < FIRST_UNSPACED_SCRIPT for c in text), False])
    within_word = is_letter[:-1] & is_letter[1:]
    visible = ends > starts
    sentences = np.searchsorted([match.end() for match in SENTENCE_END.finditer(text)], starts, side="right")
    place_in_sentence = np.arange(len(ids)) - np.searchsorted(sentences, sentences)
    pieces = np.cumsum(place_in_sentence % LONGEST_SENTENCE == 0) - 1
    opens, closes = visible & ~within_word[starts], visible & ~within_word[ends]
    stems = [0, *(_hash_stem(text[start : start + STEM_LETTERS]) for start in starts[opens])]
    return Passage(text, ids, starts, ends, opens, closes, pieces, np.array(stems)[np.cumsum(opens)])


tokenize_passage = lru_cache(maxsize=4096)(split_text)


def _hash_stem(opening: str) -> int:
    word = WORD.match(opening)
    return zlib.crc32(word[0].casefold().encode()) if word else 0
