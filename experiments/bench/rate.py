"""This machine's rate of matrix products."""

import torch

from experiments.bench.measure import timed
from fedqa.config import Precision
from fedqa.model.int8 import Int8Matrix

INPUTS, OUTPUTS = 768, 3072


def product_rate(precision: Precision, device: torch.device, repeats: int = 10) -> float:
    """Operations a second in the best of several products of a feed-forward block's shape."""
    count = 16384 if device.type == "cuda" else 512
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    rows, weight = (torch.randn(size, INPUTS, dtype=dtype, device=device) for size in (count, OUTPUTS))
    if precision == "int8":
        matrix, rounded = Int8Matrix(weight), rows.abs().to(torch.uint8)
        seconds = min(timed(lambda: matrix.multiply(rounded, dtype)) for _ in range(repeats))
    else:
        seconds = min(timed(lambda: (rows @ weight.T)[0, 0].item()) for _ in range(repeats))
    return 2 * count * INPUTS * OUTPUTS / seconds
