"""A client's generated change to the frozen backbone."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear


@dataclass(frozen=True)
class Patch:
    """For each site, with the gate folded into `up`:

    adapter:  y + up · GeLU(down · y)    y is the output of the site's projection
    lora:     y + up · down · x          x is its input
    """

    kind: str
    down: Tensor
    """[sites, rank, inputs]"""
    up: Tensor
    """[sites, outputs, rank]"""

    def to(self, device: torch.device, dtype: torch.dtype) -> "Patch":
        # One memory layout, so that a reloaded patch rounds as the generated one did.
        return Patch(self.kind, *(part.to(device, dtype).contiguous() for part in (self.down, self.up)))

    def apply(self, site: int, x: Tensor, y: Tensor) -> Tensor:
        inner = gelu(linear(y, self.down[site])) if self.kind == "adapter" else linear(x, self.down[site])
        return y + linear(inner, self.up[site])
