"""This machine's rate of matrix products."""

from collections.abc import Callable
from functools import partial

import torch

from experiments.bench.measure import timed
from fedqa.config import Precision
from fedqa.model.hardware import has_onednn
from fedqa.model.matrices import FloatMatrix, Int8Matrix

INPUTS, OUTPUTS = 768, 3072


def product_rate(precision: Precision, device: torch.device, repeats: int = 10) -> float:
    """Operations a second in the best of several products of a feed-forward block's shape."""
    count = 16384 if device.type == "cuda" else 512
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    rows, weight = (torch.randn(size, INPUTS, dtype=dtype, device=device) for size in (count, OUTPUTS))

    products: list[Callable[[], object]] = [partial(torch.matmul, rows, weight.T)]
    if precision == "int8":
        products = [partial(Int8Matrix(weight).multiply, rows.abs().to(torch.uint8))]
    elif has_onednn(precision, device):
        products.append(partial(FloatMatrix(weight), rows))
    seconds = min(timed(one) for one in products for _ in range(repeats))
    return 2 * count * INPUTS * OUTPUTS / seconds
