"""The shared network that generates each client's private patches."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from fedqa.config import HyperSettings, PatchSettings
from fedqa.model.patch import Patch

GATE_SCALE = 10  # lets a gate open as fast as the other weights move under one learning rate


@dataclass(frozen=True)
class Condition:
    """What describes a client. It never leaves it."""

    counts: Tensor
    """How often each kind of answer occurs, [kinds]."""
    context: Tensor
    """Its typical input to each patched layer, [layers, width]."""

    @property
    def label(self) -> Tensor:
        return self.counts / self.counts.sum()


class Generator(nn.Module):
    """code [sites, t] to (F · S) · code, [sites, width, rank].   F: width × s,  S: s × (rank · t)"""

    def __init__(self, width: int, rank: int, settings: HyperSettings, random: torch.Generator) -> None:
        super().__init__()
        self._normalised = settings.normalised
        inner = settings.factor_size if settings.factorised else width
        self.F = _drawn((width, inner), 0.02, random) if settings.factorised else None
        self.S = _drawn((inner, rank, settings.code_size), 0.1 if settings.factorised else 0.01, random)

    def forward(self, code: Tensor) -> Tensor:
        matrix = torch.einsum("irt,nt->nir", self.S, code)
        if self.F is not None:
            matrix = self.F @ matrix
        return normalize(matrix, dim=1) if self._normalised else matrix


class Hypernetwork(nn.Module):
    """code[site] = W_label · label + W_context · context[its layer] + layer_embedding[site]

    The gates and W_head start at 0, so untrained it changes nothing.
    """

    def __init__(
        self,
        settings: HyperSettings,
        patch: PatchSettings,
        sites: list[nn.Linear],
        head_size: int,
        condition: Condition,
        random: torch.Generator,
    ) -> None:
        super().__init__()
        self._kind, self._normalised, self._condition = patch.kind, settings.normalised, condition
        size, (_, width) = settings.code_size, condition.context.shape
        self.up = Generator(sites[0].out_features, patch.rank, settings, random)
        tied = settings.tied and patch.kind == "adapter"
        self.down = None if tied else Generator(width, patch.rank, settings, random)
        self.W_label = _drawn((len(condition.label), size), 0.3, random) if settings.label else None
        self.W_context = _drawn((width, size), 0.1, random) if settings.context else None
        self.layer_embedding = _drawn((len(sites), size), 1, random) if settings.layer else None
        self.gate = nn.Parameter(torch.zeros(len(sites)))
        self.W_head = nn.Parameter(torch.zeros(head_size, size))

    def forward(self) -> tuple[Patch, Tensor]:
        """The patch, and the head's generated weights: W_head · the last site's code."""
        code = self._code()
        up = self.up(code)
        down = up if self.down is None else self.down(code)
        patch = Patch(self._kind, down.transpose(1, 2), up * (GATE_SCALE * self.gate)[:, None, None])
        return patch, self.W_head @ code[-1]

    def _code(self) -> Tensor:
        sites, context = len(self.gate), self._condition.context
        summands = []
        if self.W_label is not None:
            summands.append((self._condition.label @ self.W_label).expand(sites, -1))
        if self.W_context is not None:
            summands.append((context @ self.W_context).repeat_interleave(sites // len(context), dim=0))
        if self.layer_embedding is not None:
            summands.append(self.layer_embedding)
        code = torch.stack(summands).sum(0)
        return normalize(code, dim=-1) if self._normalised else code


def _drawn(shape: tuple[int, ...], deviation: float, random: torch.Generator) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape, generator=random) * deviation)
