"""Passing pairs of a question and a candidate through the backbone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import cast

import numpy as np
import torch
from tqdm import tqdm

from fedqa.data.rank.question import Question
from fedqa.model.backbone import Backbone
from fedqa.model.patch import Patch
from fedqa.model.tokenizer import Tokenizer, Tokens
from fedqa.model.trainable import Fixed
from fedqa.tasks.rank.head import ScoreHead, apply_head
from fedqa.tasks.task import Fitted

BUNDLE_TOKENS = 1024
"""Enough to fill a CPU's matrix products, and few enough to stay in its caches."""


def pair_up(tokenizer: Tokenizer, question: Question, most_tokens: int) -> list[Tokens]:
    """The longer of the two texts is cut first."""
    room = min(most_tokens, tokenizer.max_length) - tokenizer.special_length
    asked, pairs = tokenizer.ids(question.text), []
    for candidate in map(tokenizer.ids, question.candidates):
        first = asked[: max(room // 2, room - len(candidate))]
        pairs.append(tokenizer.pair(first, candidate[: room - len(first)]))
    return pairs


def bundle(pairs: Sequence[Tokens]) -> list[list[Tokens]]:
    """One question's pairs, cut into passes. So on a CPU no score owes a bit to another question."""
    numbers = iter((np.cumsum(list(map(len, pairs))) - 1) // BUNDLE_TOKENS)
    return [list(members) for _, members in groupby(pairs, lambda _: next(numbers))]


def untrained(model: Fixed) -> Fixed:
    backbone = cast(Backbone, model.backbone)
    head = ScoreHead(backbone.head_start).to(backbone.device)(None)
    return replace(model, patch=Patch(model.patch.kind), head=head)


def in_use(model: Fixed, fitted: Fitted) -> Fixed:
    return untrained(model) if fitted["fell_back"] else model


def score_all(model: Fixed, questions: Sequence[Question]) -> Iterator[np.ndarray]:
    """For each question, its candidates' scores."""
    scores = _scores(model, questions)
    for question in tqdm(questions, "ranking", unit="question", delay=20, leave=False, disable=None):
        yield np.fromiter(islice(scores, len(question.candidates)), float)


@torch.no_grad()
def _scores(model: Fixed, questions: Sequence[Question]) -> Iterator[float]:
    backbone, most_tokens = cast(Backbone, model.backbone), model.settings.rank.pair_tokens
    patch = model.patch.to(backbone.device, backbone.dtype)
    bundles = (part for one in questions for part in bundle(pair_up(backbone.tokenizer, one, most_tokens)))
    for batch in backbone.fill_batches(bundles, lambda pairs: sum(map(len, pairs))):
        yield from apply_head(model.head, backbone.pool(batch, patch)).tolist()
