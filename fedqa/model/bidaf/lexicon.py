"""What the network is told of each distinct word. None of it is learned, or depends on a client's text."""

import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

SPELLING = 16
"""Bytes of a word that the character CNN reads: of a longer one, the first and the last half of them."""
STEM_LETTERS = 4


class Entries(NamedTuple):
    vectors: np.ndarray
    """[words, width], all 0 for a word outside the vocabulary"""
    spellings: np.ndarray
    """[words, SPELLING], in UTF-8, so that 256 letters spell any script"""
    keys: np.ndarray
    """[words, 2]: hashes of the word and of its first letters, in any case; 0 for punctuation"""


class Lexicon:
    def __init__(self, vectors: Any) -> None:
        """`vectors` are those of a spaCy vocabulary."""
        from spacy.strings import hash_string  # type: ignore[attr-defined]

        table = np.asarray(vectors.data, dtype=np.float32)
        table = (table - table.mean(0)) / table.std()
        self.width = table.shape[1]
        self._table = np.concatenate([table, np.zeros_like(table[:1])])
        # spaCy's own look-up would keep every word that it is asked for.
        self._row = lambda word: vectors.key2row.get(hash_string(word))
        self._entry = lru_cache(maxsize=2**16)(self._describe)

    def look_up(self, words: Sequence[str]) -> Entries:
        rows, spellings, keys = zip(*map(self._entry, words), strict=True)
        letters = np.frombuffer(b"".join(spellings), dtype=np.uint8).reshape(-1, SPELLING)
        return Entries(self._table[list(rows)], letters.astype(np.int64), np.array(keys))

    def _describe(self, word: str) -> tuple[int, bytes, tuple[int, ...]]:
        word = unicodedata.normalize("NFKC", word).replace("’", "'")
        rows = (self._row(form) for form in (word, word.lower()))
        row = next((row for row in rows if row is not None), -1)
        spelling, half = word.encode(), SPELLING // 2
        spelling = spelling[:half] + spelling[half:][-half:]
        forms = (word.casefold(), word.casefold()[:STEM_LETTERS])
        keys = tuple(word[:1].isalnum() * zlib.crc32(form.encode()) for form in forms)
        return row, spelling.ljust(SPELLING, b"\0"), keys
