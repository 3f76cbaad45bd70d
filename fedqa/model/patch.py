"""A client's change to the backbone."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear

from fedqa.config import PatchSettings


@dataclass(frozen=True)
class Patch:
    """For each site, with any gate folded into `up`:

    adapter:  y + up · GeLU(down · y)    y is the output of the site's projection
    lora:     y + up · down · x          x is its input
    """

    kind: str
    down: Tensor | None = None
    """[sites, rank, inputs]"""
    up: Tensor | None = None
    """[sites, outputs, rank]"""
    replacements: dict[str, Tensor] = field(default_factory=dict)
    """Values that stand in for the backbone's own parameters, peft's among them, by name."""

    def tensors(self) -> dict[str, Tensor]:
        sites = {} if self.down is None or self.up is None else {"down": self.down, "up": self.up}
        return sites | self.replacements

    @classmethod
    def of(cls, kind: str, tensors: dict[str, Tensor]) -> "Patch":
        rest = dict(tensors)
        return cls(kind, rest.pop("down", None), rest.pop("up", None), rest)

    def to(self, device: torch.device, dtype: torch.dtype) -> "Patch":
        # One memory layout, so that a reloaded patch rounds as the generated one did.
        return Patch.of(
            self.kind, {name: part.to(device, dtype).contiguous() for name, part in self.tensors().items()}
        )

    def apply(self, site: int, x: Tensor, y: Tensor) -> Tensor:
        if self.down is None or self.up is None:
            return y
        inner = gelu(linear(y, self.down[site])) if self.kind == "adapter" else linear(x, self.down[site])
        return y + linear(inner, self.up[site])


class PlainPatches(nn.Module):
    """Patches that are trained directly. `up` starts at 0, so untrained they change nothing."""

    def __init__(self, settings: PatchSettings, sites: list[nn.Linear], random: torch.Generator) -> None:
        super().__init__()
        outputs = sites[0].out_features
        inputs = outputs if settings.kind == "adapter" else sites[0].in_features
        self.down = nn.Parameter(
            torch.randn(len(sites), settings.rank, inputs, generator=random) / inputs**0.5
        )
        self.up = nn.Parameter(torch.zeros(len(sites), outputs, settings.rank))
