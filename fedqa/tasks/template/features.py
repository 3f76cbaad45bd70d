"""One vector for each question, from either kind of backbone."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from fedqa.config import Settings
from fedqa.model.encoder import Encoder, TextEncoder
from fedqa.model.patch import Patch
from fedqa.model.tokenizer import Tokens
from fedqa.model.tree_lstm.encoder import TreeLstm

QUESTION_TOKENS = 128
"""A transformer reads no more of a question."""


class Features(Protocol):
    width: int

    def prepare(self, questions: tuple[str, ...]) -> Sequence[Any]: ...

    def __call__(self, prepared: Sequence[Any], patch: Patch) -> Tensor:
        """[questions, width]"""


class MeanToken:
    def __init__(self, backbone: TextEncoder) -> None:
        self._backbone, self.width = backbone, backbone.head_start["weight"].shape[1]

    def prepare(self, questions: tuple[str, ...]) -> list[Tokens]:
        tokenizer = self._backbone.tokenizer
        room = min(QUESTION_TOKENS, tokenizer.max_length - tokenizer.special_length)
        return [tokenizer.pair(ids[:room], ids[:0]) for ids in map(tokenizer.ids, questions)]

    def __call__(self, prepared: Sequence[Tokens], patch: Patch) -> Tensor:
        return torch.stack([tokens.mean(0) for tokens in self._backbone.encode(prepared, patch)])


class RootState:
    def __init__(self, backbone: TreeLstm, dropout: float) -> None:
        self._backbone, self._dropout, self.width = backbone, dropout, backbone.width

    def prepare(self, questions: tuple[str, ...]) -> Sequence[Any]:
        return self._backbone.parse(questions)

    def __call__(self, prepared: Sequence[Any], patch: Patch) -> Tensor:
        return self._backbone.encode(prepared, patch, self._dropout if torch.is_grad_enabled() else 0)


def features_of(backbone: Encoder, settings: Settings) -> Features:
    if isinstance(backbone, TreeLstm):
        return RootState(backbone, settings.template.dropout)
    assert isinstance(backbone, TextEncoder)
    return MeanToken(backbone)
