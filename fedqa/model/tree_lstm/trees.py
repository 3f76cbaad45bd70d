"""Questions as dependency trees, with each token's input."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fedqa.errors import InputError

CHARACTERS = {character: place for place, character in enumerate(string.ascii_lowercase + string.digits)}
FLAGS = 6


@dataclass(frozen=True)
class Tree:
    inputs: np.ndarray
    """[tokens, width], in half precision, as a client keeps all of its trees."""
    parents: np.ndarray
    """[tokens]; the root's is -1."""
    depths: np.ndarray


class Parser:
    """A token's input joins its word vector, tag, relation to its parent, characters and flags."""

    def __init__(self, pipeline: Any, name: str) -> None:
        if not {"tagger", "parser"} <= set(pipeline.pipe_names):
            raise InputError(f"words={name} has no tagger and parser; en_core_web_md has")
        self._pipeline = pipeline
        self._tags, self._relations = (
            {label: place for place, label in enumerate(pipeline.get_pipe(part).labels)}
            for part in ("tagger", "parser")
        )
        self._widths = [pipeline.vocab.vectors_length, len(self._tags), len(self._relations), len(CHARACTERS)]
        self.width = sum(self._widths) + FLAGS

    def __call__(self, questions: Sequence[str]) -> list[Tree]:
        sentences = [self._pipeline.make_doc(" ".join(question.split())) for question in questions]
        for sentence in sentences:
            for token in sentence:
                token.is_sent_start = token.i == 0
        return list(map(self._tree, self._pipeline.pipe(sentences)))

    def _tree(self, sentence: Any) -> Tree:
        root = next(token.i for token in sentence if token.head == token)
        parents = np.array([root if token.head == token else token.head.i for token in sentence])
        parents[root] = -1
        depths = np.array([len(list(token.ancestors)) for token in sentence])
        depths += [token.sent.root.i != root for token in sentence]  # any other sentence hangs from the root
        inputs = np.zeros((len(sentence), self.width), np.float32)
        vectors, tags, relations, characters, flags = np.split(inputs, np.cumsum(self._widths), axis=1)
        vocabulary = self._pipeline.vocab
        for place, token in enumerate(sentence):
            vectors[place] = vocabulary.get_vector(token.orth if token.has_vector else token.lower)
            for columns, known, label in (
                (tags, self._tags, token.tag_),
                (relations, self._relations, token.dep_),
            ):
                if label in known:
                    columns[place, known[label]] = 1
            for character in token.lower_:
                if character in CHARACTERS:
                    characters[place, CHARACTERS[character]] += 1 / len(token)
            # A sum over children forgets their order, and the vectors' case says little of names.
            is_name = place > 0 and token.text[0].isupper()
            ends = (place == 0, place == len(sentence) - 1)
            flags[place] = (place < parents[place], place / len(sentence), *ends, is_name, token.has_vector)
        return Tree(inputs.astype(np.float16), parents, depths)
