"""Frozen projections in 8-bit integers on a CPU, with a scale for each token.

Integer sums are exact and no scale spans two tokens, so batch mates do not matter.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

ZERO_POINT = 128
ROUNDING = torch.tensor([ZERO_POINT + 0.5])


class Int8Matrix:
    """rows [..., inputs] to rows · weightᵀ + bias, [..., outputs]."""

    def __init__(self, weight: Tensor) -> None:
        # Without VNNI, pairs of products are summed in 16 bits, which 8-bit weights would overflow.
        capabilities = torch.cpu.get_capabilities()
        largest = 127 if capabilities.get("avx512_vnni") or capabilities.get("avx_vnni") else 63
        self._scales = weight.abs().amax(1).clamp_min(1e-12) / largest
        rounded = (weight / self._scales[:, None]).round_().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, [256, weight.shape[1]])
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, rows: Tensor, bias: Tensor | None = None) -> Tensor:
        scale = rows.abs().amax(-1, keepdim=True).clamp_min_(1e-20)
        rounded = torch.addcmul(ROUNDING, rows, 127 / scale.float()).to(torch.uint8)
        product = self.multiply(rounded, rows.dtype)
        return product.mul_(scale) if bias is None else torch.addcmul(bias, product, scale, out=product)

    def multiply(self, rounded: Tensor, dtype: torch.dtype) -> Tensor:
        rows, weight = (rounded, 1 / 127, ZERO_POINT), (self._packed, self._scales, self._zeros)
        return torch.ops.onednn.qlinear_pointwise(*rows, *weight, None, 1.0, 0, dtype, "none", [], "")


class Int8Projection:
    """Stands in for a frozen `nn.Linear`'s forward method.

    A few input channels are far larger than the rest and would set every token's scale. So each channel is
    divided by the root of its typical size, and the weights are multiplied by it (SmoothQuant).
    """

    def __init__(self, linear: nn.Linear, sample: Tensor, dtype: torch.dtype) -> None:
        self._linear = linear
        size = sample.square().mean(0).sqrt()
        self._shrink = (size / size.median()).clamp_min(1).rsqrt().to(dtype)
        self._forward = Int8Matrix(linear.weight / self._shrink)

    def __call__(self, rows: Tensor) -> Tensor:
        return _Product.apply(rows, self) if rows.requires_grad else self.project(rows)

    def project(self, rows: Tensor) -> Tensor:
        return self._forward(rows * self._shrink, self._linear.bias)

    @cached_property
    def backward(self) -> Int8Matrix:
        return Int8Matrix(self._linear.weight.T.float())


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, projection: Int8Projection) -> Tensor:
        context.projection = projection
        return projection.project(rows)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.projection.backward(gradients[0]), None


def quantise(layers: Iterable[nn.Module], run_probe: Callable[[], object], dtype: torch.dtype) -> None:
    """Replaces the layers' projections. The probe is a fixed text, so every client gets the same numbers."""
    linears = {part for layer in layers for part in layer.modules() if isinstance(part, nn.Linear)}
    samples: dict[nn.Module, Tensor] = {}
    hooks = [
        linear.register_forward_pre_hook(
            lambda linear, inputs: samples.update({linear: inputs[0].flatten(0, -2)})
        )
        for linear in linears
    ]
    run_probe()
    for hook in hooks:
        hook.remove()
    for linear in linears & samples.keys():
        linear.forward = Int8Projection(linear, samples[linear], dtype)  # type: ignore
