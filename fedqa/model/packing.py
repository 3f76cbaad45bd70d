"""Attention over sequences laid end to end in one row, so that no work is spent on padding."""

from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

PACKED = "fedqa_packed"


@dataclass(frozen=True)
class Packing:
    lengths: list[int]
    bounds: Tensor
    """Where each sequence starts, and the last one ends: int32 [sequences + 1]."""
    positions: Tensor
    """Each token's place in its own sequence, [tokens]. Dropped tokens leave gaps."""
    is_short: bool = False
    """Whether the sequences are many and short, as a ranker's pairs are."""


def packed_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    packing: Packing,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """[1, heads, tokens, size] three times, to [1, tokens, heads, size]."""
    scale = scaling or query.shape[-1] ** -0.5
    if query.is_cuda and query.dtype == torch.bfloat16 and sliding_window is None:
        from torch.nn.attention.varlen import varlen_attn

        query, key, value = (part[0].transpose(0, 1) for part in (query, key, value))
        bounds, longest = packing.bounds, max(packing.lengths)
        return cast(Tensor, varlen_attn(query, key, value, bounds, bounds, longest, longest, scale=scale))[
            None
        ], None
    # Products in bf16 compile a kernel for each new length, which takes longer than a short sequence does.
    dtype = torch.float32 if packing.is_short else query.dtype
    queries, keys, values = (part.to(dtype).split(packing.lengths, dim=2) for part in (query, key, value))
    attend = partial(_attend, scale=scale, window=sliding_window)
    outputs = map(attend, queries, keys, values, packing.positions.split(packing.lengths))
    return torch.cat([output.transpose(1, 2) for output in outputs], dim=1).to(query.dtype), None


def _attend(
    query: Tensor, key: Tensor, value: Tensor, positions: Tensor, scale: float, window: int | None
) -> Tensor:
    if window is not None:
        near = (positions[:, None] - positions).abs() < window
        return scaled_dot_product_attention(query, key, value, near, scale=scale)
    if query.dtype == torch.bfloat16:
        # On a CPU, the fused kernel does not reach the rate of two plain bf16 products.
        return ((query * scale) @ key.transpose(-1, -2)).softmax(-1) @ value
    return scaled_dot_product_attention(query, key, value, scale=scale)


AttentionInterface.register(PACKED, packed_attention)
