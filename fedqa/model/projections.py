"""Faster stand-ins for the frozen layers' projections on a CPU."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from fedqa.model.matrices import FloatMatrix, Int8Matrix

INT8_TOLERANCE = 0.06
"""A projection whose output int8 would move by a larger share stays in floating point."""


class Projection:
    """Takes the place of an `nn.Linear`'s forward method. Gradients reach its input only."""

    def __init__(self, linear: nn.Linear, matrix: FloatMatrix | Int8Matrix) -> None:
        self.linear, self.matrix = linear, matrix

    def __call__(self, rows: Tensor) -> Tensor:
        return _Product.apply(rows, self) if rows.requires_grad else self.matrix(rows, self.linear.bias)

    @cached_property
    def transposed(self) -> FloatMatrix | Int8Matrix:
        return type(self.matrix)(self.linear.weight.T)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, projection: Projection) -> Tensor:
        context.projection = projection
        return projection.matrix(rows, projection.linear.bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.projection.transposed(gradients[0].contiguous()), None


def speed_up(layers: Iterable[nn.Module], int8_probe: Callable[[], object] | None) -> None:
    """`int8_probe` runs a fixed text through the layers, so that every client rounds alike."""
    linears = {part for layer in layers for part in layer.modules() if isinstance(part, nn.Linear)}
    samples = _watch_inputs(linears, int8_probe) if int8_probe else {}
    for linear in linears:
        rounded = _rounded(linear, samples[linear]) if linear in samples else None
        linear.forward = Projection(linear, rounded or FloatMatrix(linear.weight))  # type: ignore


def _rounded(linear: nn.Linear, sample: Tensor) -> Int8Matrix | None:
    # A few channels are far larger than the rest and would set every token's scale. So half of their
    # excess, in logs, moves into the weights (SmoothQuant).
    size = sample.square().mean(0).sqrt().clamp_min(1e-6)
    matrix = Int8Matrix(linear.weight, (size / size.median()).clamp_min(1).rsqrt())
    exact = sample @ linear.weight.T
    return matrix if (matrix(sample) - exact).norm() <= INT8_TOLERANCE * exact.norm() else None


def _watch_inputs(linears: Iterable[nn.Module], run: Callable[[], object]) -> dict[nn.Module, Tensor]:
    samples: dict[nn.Module, Tensor] = {}

    def keep(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        samples[linear] = inputs[0].flatten(0, -2)

    hooks = [linear.register_forward_pre_hook(keep) for linear in linears]
    run()
    for hook in hooks:
        hook.remove()
    return samples
