"""What clients and tasks need of a backbone, whether a pretrained transformer or one of FedQA's own."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from pathlib import Path
from pkgutil import resolve_name
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from fedqa.config import Precision, Settings
from fedqa.model.patch import Patch
from fedqa.model.tokenizer import Tokenizer, Tokens

Item = TypeVar("Item")
TOKEN_BUDGETS = {"cpu": 0, "cuda": 32768}
OWN = {"bidaf": "fedqa.model.bidaf.encoder:Bidaf", "tree-lstm": "fedqa.model.tree_lstm.encoder:TreeLstm"}
"""Imported only when asked for, as they need an optional extra."""


class Encoder(ABC):
    """One serves all of a worker's clients, so it never changes: a client's weights come with each pass."""

    device: torch.device
    precision: Precision
    dtype: torch.dtype
    revision: str
    """Tells its pretrained files from any others."""
    has_head: bool
    """Whether it can do the task untrained."""
    patched_layers: int
    sites: list[nn.Linear]
    """The places for patches."""

    @abstractmethod
    def serves(self, settings: Settings) -> bool:
        """Whether these settings would build the same."""

    @abstractmethod
    def replaceable(self, random: torch.Generator) -> dict[str, Tensor]:
        """The first values, in fp32, of the parameters that a client may replace."""

    @classmethod
    @abstractmethod
    def bundle(cls, settings: Settings, revision: str, folder: Path) -> None:
        """Saves its pretrained files, so that an exported model opens without them."""


class TextEncoder(Encoder):
    """Gives each token of a pair of texts its features."""

    tokenizer: Tokenizer
    head_start: dict[str, Tensor]
    """The first weights of the task's head."""

    @property
    @abstractmethod
    def packed(self) -> bool:
        """Whether an input may have gaps: see `keep`."""

    @abstractmethod
    def encode(
        self, inputs: Sequence[Tokens], patch: Patch | None, keep: Sequence[np.ndarray] | None = None
    ) -> list[Tensor]:
        """Features [length, width] of each input, in fp32.

        `keep` gives the places of the tokens that go on into the patched layers, and then only they come out.
        """

    @abstractmethod
    def encode_with_dropout(self, tokens: Tokens, patch: Patch, rate: float, seed: int) -> Tensor:
        """As `encode`, with the masks of `seed` at each of the encoder's own dropout modules."""

    def fill_batches(self, items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
        """Groups in order, each within the device's budget of tokens for a pass without gradients.

        One window fills a CPU, and taken alone it owes no bit to batch mates or to cache hits.
        """
        batch: list[Item] = []
        room = 0
        for item in items:
            if length(item) > room:
                if batch:
                    yield batch
                batch, room = [], TOKEN_BUDGETS[self.device.type]
            batch.append(item)
            room -= length(item)
        if batch:
            yield batch


def encoder_class(settings: Settings) -> type[Encoder]:
    return resolve_name(OWN.get(settings.backbone, "fedqa.model.backbone:Backbone"))


def load_encoder(
    settings: Settings,
    revision: str | None = None,
    parts: Set[str] | None = None,
    bundled: Path | None = None,
) -> Encoder:
    """`parts` are those that differ between clients; by default those that the method trains.

    `bundled` is a folder that `Encoder.bundle` wrote.
    """
    build: Callable[..., Encoder] = encoder_class(settings)
    return build(settings, revision, parts, bundled)
