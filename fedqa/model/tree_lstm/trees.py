"""Questions as dependency trees, with each token's input."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fedqa.errors import InputError

CHARACTERS = string.ascii_lowercase + string.digits
FLAGS = 8
MARK = 2.5
"""The value of a one-hot column or flag, so that it counts beside a word vector, whose length is about 6."""


@dataclass(frozen=True)
class Tree:
    inputs: np.ndarray
    """[tokens, width], in half precision, as a client keeps all of its trees."""
    parents: np.ndarray
    """[tokens]; the root's is -1."""
    depths: np.ndarray


class Parser:
    """A token's input joins:

    - its word vector, but none for a name, as names say nothing of a template and are soon learnt by heart;
    - its tag, its two neighbours' tags, and its relation to its parent;
    - the share of each letter and digit in it;
    - flags for its place, which a sum over children forgets, and for words that the question repeats.
    """

    def __init__(self, pipeline: Any, name: str) -> None:
        if not {"tagger", "parser"} <= set(pipeline.pipe_names):
            raise InputError(f"words={name} has no tagger and parser; en_core_web_md has")
        self._pipeline = pipeline
        self._tags, self._relations = (
            np.array(pipeline.get_pipe(part).labels) for part in ("tagger", "parser")
        )
        marks = 3 * len(self._tags) + len(self._relations) + FLAGS
        self.width = pipeline.vocab.vectors_length + marks + len(CHARACTERS)

    def __call__(self, questions: Sequence[str]) -> list[Tree]:
        sentences = [self._pipeline.make_doc(" ".join(question.split())) for question in questions]
        for sentence in sentences:
            for token in sentence:
                token.is_sent_start = token.i == 0
        return list(map(self._tree, self._pipeline.pipe(sentences, batch_size=64)))

    def _tree(self, sentence: Any) -> Tree:
        places, parents = np.arange(len(sentence)), np.array([token.head.i for token in sentence])
        root, *other_roots = np.flatnonzero(parents == places)
        parents[other_roots], parents[root] = root, -1
        depths, above = np.zeros_like(places), parents
        while (above >= 0).any():
            depths, above = depths + (above >= 0), np.where(above >= 0, parents[above], -1)
        return Tree(self._inputs(sentence, places, parents).astype(np.float16), parents, depths)

    def _inputs(self, sentence: Any, places: np.ndarray, parents: np.ndarray) -> np.ndarray:
        vector_of = self._pipeline.vocab.get_vector
        vectors = np.array([vector_of(token.orth if token.has_vector else token.lower) for token in sentence])
        lengths = np.linalg.norm(vectors, axis=1)
        cosines = vectors @ vectors.T / np.maximum(np.outer(lengths, lengths), 1e-6)
        likest = (cosines * (1 - np.eye(len(places)))).max(1)
        is_name = np.array([token.i > 0 and token.text[0].isupper() for token in sentence])
        tags = np.array([[token.tag_] for token in sentence]) == self._tags
        relations = np.array([[token.dep_] for token in sentence]) == self._relations
        around = np.pad(tags, ((1, 1), (0, 0)))
        order = (places < parents, places / len(places), places == 0, places == places[-1])
        flags = np.stack([*order, is_name, lengths > 0, likest, likest > 0.99], axis=1)
        marks = np.hstack([tags, around[:-2], around[2:], relations, flags])
        characters = [[token.lower_.count(one) / len(token) for one in CHARACTERS] for token in sentence]
        return np.hstack([vectors * ~is_name[:, None], MARK * marks, characters])
