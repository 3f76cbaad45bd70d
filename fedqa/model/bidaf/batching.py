"""Pairs of a question and a passage as padded arrays, in groups of like length."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from fedqa.model.bidaf.lexicon import Entries, Lexicon
from fedqa.model.bidaf.tokenizer import PASSAGE, QUESTION
from fedqa.model.tokenizer import Tokens

MATCHES = 3
GROUP_TOKENS = {"cpu": 1024, "cuda": 32768}
"""With their padding. On a CPU, a larger group takes longer for each token."""
LENGTH_STEP = 8
"""oneDNN compiles an LSTM anew for each shape, so lengths are rounded up."""


class Side(NamedTuple):
    """The questions of a group, or its passages."""

    words: np.ndarray
    """[inputs, length]: places among the batch's distinct words; -1 pads"""
    matches: np.ndarray
    """[inputs, length, MATCHES]"""


class Group(NamedTuple):
    members: list[int]
    """Its inputs' places in the batch."""
    question: Side
    passage: Side


def arrange(inputs: Sequence[Tokens], lexicon: Lexicon, budget: int) -> tuple[Entries, list[Group]]:
    places: dict[str, int] = {}
    numbered = [np.array([places.setdefault(word, len(places)) for word in tokens.ids]) for tokens in inputs]
    questions, passages = (
        [words[tokens.types == side] for words, tokens in zip(numbered, inputs, strict=True)]
        for side in (QUESTION, PASSAGE)
    )
    entries, groups = lexicon.look_up(list(places)), []
    for members in group_by_length(list(map(len, passages)), budget):
        question, passage = (_pad([side[member] for member in members]) for side in (questions, passages))
        groups.append(Group(members, *_match(question, passage, entries.keys)))
    return entries, groups


def group_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """The places of `lengths`, longest first, in groups that fill `budget` when padded."""
    order = sorted(range(len(lengths)), key=lambda place: -lengths[place])
    while order:
        count = max(1, budget // _padded_length(lengths[order[0]]))
        yield order[:count]
        order = order[count:]


def _padded_length(length: int) -> int:
    return LENGTH_STEP * max(1, ceil(length / LENGTH_STEP))


def _pad(runs: Sequence[np.ndarray]) -> np.ndarray:
    padded = np.full((len(runs), _padded_length(max(map(len, runs)))), -1)
    for row, run in zip(padded, runs, strict=True):
        row[: len(run)] = run
    return padded


def _match(question: np.ndarray, passage: np.ndarray, keys: np.ndarray) -> tuple[Side, Side]:
    """For each token: whether the other text has its word, whether it has its stem, and how rare that is.

    Rarity is 1 over the number of the passage's tokens with that stem.
    """
    asked, told = (np.where(words >= 0, keys.T[:, words], 0) for words in (question, passage))
    word, stem = (told[..., None] == asked[..., None, :]) & (told[..., None] != 0)
    rarity = stem / np.maximum(1, stem.sum(1, keepdims=True), dtype=np.float32)
    of_question, of_passage = (
        np.stack([word.any(axis), stem.any(axis), rarity.max(axis)], axis=-1) for axis in (1, 2)
    )
    return Side(question, of_question), Side(passage, of_passage)
