"""Text to whole words. A token's id is the word itself, so no table of the clients' words ever grows."""

import re

import numpy as np

from fedqa.model.tokenizer import Tokenizer, Tokens

NO_ANSWER = ""
"""The first token of every input."""
QUESTION, PASSAGE = 0, 1
# From Thai on, scripts need not put blanks between words, so each letter is a token there.
TOKEN = re.compile(r"\d+(?:[.,]\d+)+|['’]s\b|(?:[^\W_\u0e00-\U0010ffff]|[\u0300-\u036f\u1e00-\u1fbc])+|\S")


class WordTokenizer(Tokenizer):
    max_length = 2048
    opening_length, closing_length, special_length = 1, 0, 1

    def ids(self, text: str) -> np.ndarray:
        return np.array(TOKEN.findall(text), dtype=object)

    def ids_with_offsets(self, text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        spans = np.array([token.span() for token in TOKEN.finditer(text)], dtype=np.int64).reshape(-1, 2)
        return self.ids(text), spans[:, 0], spans[:, 1]

    def pair(self, first: np.ndarray, second: np.ndarray) -> Tokens:
        types = np.repeat([PASSAGE, QUESTION, PASSAGE], [1, len(first), len(second)])
        return Tokens(np.concatenate([np.array([NO_ANSWER], dtype=object), first, second]), types)
