"""Frozen weights laid out once for oneDNN's CPU kernels. Each maps rows to rows · weightᵀ + bias."""

import os
from functools import cache

import torch
from torch import Tensor

USUAL_ROWS = 256
ZERO_POINT = 128

# oneDNN keeps a kernel for each length of input. At its default of 1,024, memory creeps up for many rounds,
# and nothing gets faster. It reads these at its first product.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
os.environ.setdefault("LRU_CACHE_CAPACITY", "256")


class FloatMatrix:
    def __init__(self, weight: Tensor) -> None:
        self._packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), USUAL_ROWS)

    def __call__(self, rows: Tensor, bias: Tensor | None = None) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self._packed, bias, "none", [], "")


class Int8Matrix:
    """Integer sums are exact and each token has a scale of its own, so batch mates do not matter.

    Rows are multiplied by `shrink`, one factor for each input channel, and the weights are divided by it.
    """

    def __init__(self, weight: Tensor, shrink: Tensor | None = None, largest: int | None = None) -> None:
        self._shrink = shrink
        weight = weight.float() if shrink is None else weight.float() / shrink
        largest = largest or _largest_weight()
        self._scales = weight.abs().amax(1).clamp_min(1e-12) / largest
        rounded = (weight / self._scales[:, None]).round_().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, [USUAL_ROWS, weight.shape[1]])
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, rows: Tensor, bias: Tensor | None = None) -> Tensor:
        rows = rows if self._shrink is None else rows * self._shrink
        factor = 127 / rows.abs().amax(-1, keepdim=True).clamp_min_(1e-20)
        product = self.multiply((rows * factor).add_(ZERO_POINT + 0.5).to(torch.uint8))
        return product.div_(factor) if bias is None else torch.addcdiv(bias, product, factor, out=product)

    def multiply(self, rounded: Tensor) -> Tensor:
        rows, weight = (rounded, 1.0, ZERO_POINT), (self._packed, self._scales, self._zeros)
        return torch.ops.onednn.qlinear_pointwise(*rows, *weight, None, 1.0, 0, torch.float32, "none", [], "")


@cache
def _largest_weight() -> int:
    """Kernels without VNNI sum pairs of products in 16 bits, which 8-bit weights overflow."""
    ones = torch.ones(64, 64)
    return 127 if torch.allclose(Int8Matrix(ones, largest=127)(ones), ones * 64, rtol=0.01) else 63
