"""Inputs as the keyword arguments of an encoder: packed end to end, or padded."""

import inspect
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from fedqa.model.packing import Packing
from fedqa.model.source import Pretrained
from fedqa.model.tokenizer import Tokens

ROW_MULTIPLE = 16
"""A packed row is filled up to a multiple of this, as oneDNN compiles a kernel for each new length."""


class Part(NamedTuple):
    """The tokens at `places` of one input."""

    tokens: Tokens
    places: np.ndarray

    @classmethod
    def whole(cls, tokens: Tokens) -> "Part":
        return cls(tokens, np.arange(len(tokens)))

    def table(self) -> np.ndarray:
        return np.stack([self.tokens.ids[self.places], self.tokens.types[self.places], self.places])


class Padder:
    def __init__(self, pretrained: Pretrained, device: torch.device) -> None:
        self._device, self._pad_id = device, pretrained.tokenizer.pad_token_id or 0
        self._first_position, self._is_short = pretrained.first_position, pretrained.is_short
        accepted = inspect.signature(pretrained.model.forward).parameters
        self._takes_types = "token_type_ids" in accepted
        self._uses_types = "token_type_ids" in pretrained.tokenizer.model_input_names

    def arguments(self, parts: Sequence[Part]) -> dict[str, Any]:
        table = np.zeros((3, len(parts), max(len(part.places) for part in parts)), dtype=np.int64)
        table[0] = self._pad_id
        for row, part in enumerate(parts):
            table[:2, row, : len(part.places)] = part.table()[:2]
            table[2, row, : len(part.places)] = 1
        ids, types, mask = self.on_device(table)
        return self._named(ids, types) | {"attention_mask": mask}

    def join(self, hidden: list[Tensor]) -> Tensor:
        return pad_sequence(hidden, batch_first=True)

    def split(self, batch: Tensor, lengths: list[int]) -> list[Tensor]:
        return [row[:length] for row, length in zip(batch, lengths, strict=True)]

    def firsts(self, lengths: list[int]) -> Tensor | None:
        """Where the inputs start, if the encoder's own pooling cannot tell."""
        return None

    def on_device(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device, non_blocking=True)

    def _named(self, ids: Tensor, types: Tensor) -> dict[str, Any]:
        return {"input_ids": ids} | (
            {"token_type_ids": types * self._uses_types} if self._takes_types else {}
        )


class Packer(Padder):
    def arguments(self, parts: Sequence[Part]) -> dict[str, Any]:
        tables = [part.table() for part in parts]
        if filler := -sum(len(part.places) for part in parts) % ROW_MULTIPLE:
            tables.append(np.zeros((3, filler), dtype=np.int64))
        ids, types, positions = self.on_device(np.concatenate(tables, axis=1))[:, None]
        lengths = [table.shape[1] for table in tables]
        bounds = self.on_device(np.cumsum([0, *lengths], dtype=np.int32))
        packing = Packing(lengths, bounds, positions[0], is_short=self._is_short)
        return self._named(ids, types) | {
            "position_ids": positions + self._first_position,
            "packing": packing,
        }

    def join(self, hidden: list[Tensor]) -> Tensor:
        return pad(torch.cat(hidden), (0, 0, 0, -sum(map(len, hidden)) % ROW_MULTIPLE))[None]

    def split(self, batch: Tensor, lengths: list[int]) -> list[Tensor]:
        return list(batch[0, : sum(lengths)].split(lengths))

    def firsts(self, lengths: list[int]) -> Tensor:
        return self.on_device(np.cumsum([0, *lengths[:-1]]))
