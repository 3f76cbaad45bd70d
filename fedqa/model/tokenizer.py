"""Text to tokens, and two runs of tokens to one input of the backbone."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from tokenizers import Tokenizer as FastTokenizer

WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class Tokens:
    """One input of the backbone: token ids and segment ids, [length] each."""

    ids: np.ndarray
    types: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)


class Tokenizer(ABC):
    """Only the backbone looks into ids. Its tasks cut and join runs of them."""

    max_length: int
    opening_length: int
    closing_length: int
    special_length: int
    """Of the tokens that `pair` adds: before, between and after."""
    ids: Callable[[str], np.ndarray]

    @abstractmethod
    def ids_with_offsets(self, text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ids of `" " + text`, with each token's start and end in `text` as it came."""

    @abstractmethod
    def pair(self, first: np.ndarray, second: np.ndarray) -> Tokens: ...


class SubwordTokenizer(Tokenizer):
    """A transformer's own."""

    def __init__(self, pretrained: Any, max_length: int) -> None:
        self.max_length = max_length
        self._fast: FastTokenizer = pretrained.backend_tokenizer
        self._fast.no_truncation()
        self._fast.no_padding()
        self._fast.encode_special_tokens = True  # "</s>" in a passage is text
        self.ids = lru_cache(maxsize=16384)(self._ids)

        pair = self._fast.encode("a", "a")
        first, second = (np.flatnonzero(np.array(pair.sequence_ids) == side) for side in (0, 1))
        template = np.array([pair.ids, pair.type_ids])
        self._opening = template[:, : first[0]]
        self._middle = template[:, first[-1] + 1 : second[0]]
        self._closing = template[:, second[-1] + 1 :]
        self._types = template[1, [first[0], second[0]]]
        self.opening_length = self._opening.shape[1]
        self.closing_length = self._closing.shape[1]
        self.special_length = len(pair.ids) - len(first) - len(second)

    def _ids(self, text: str) -> np.ndarray:
        """Runs of white space count as one blank. A leading one matters to byte-level vocabularies."""
        text = text[:1] * text.startswith(" ") + " ".join(text.split())
        return np.array(self._fast.encode(text, add_special_tokens=False).ids, dtype=np.int64)

    def ids_with_offsets(self, text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        words = list(WORD.finditer(text))
        collapsed = "".join(" " + word[0] for word in words)
        encoding = self._fast.encode(collapsed, add_special_tokens=False)
        # A blank maps to the word after it, so no token starts on white space.
        source = [np.maximum(np.arange(word.start() - 1, word.end()), word.start()) for word in words]
        origin = np.concatenate([*source, [len(text)]]).astype(np.int64)
        starts, ends = np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2).T
        is_blank = np.array([not collapsed[start:end].strip() for start, end in encoding.offsets], dtype=bool)
        ends = np.where(is_blank, origin[starts], origin[ends - 1] + 1)
        return np.array(encoding.ids, dtype=np.int64), origin[starts], ends

    def pair(self, first: np.ndarray, second: np.ndarray) -> Tokens:
        first, second = (
            np.stack([ids, np.full_like(ids, kind)])
            for ids, kind in zip((first, second), self._types, strict=True)
        )
        return Tokens(*np.concatenate([self._opening, first, self._middle, second, self._closing], axis=1))
