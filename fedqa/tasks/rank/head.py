"""The head of the ranking task: from what a cross-encoder pools to one score."""

import torch
from torch import Tensor, nn


class ScoreHead(nn.Module):
    """Starts as the backbone's classifier. Of two logits, the score is "right" less "wrong"."""

    generated_size = 0

    def __init__(self, start: dict[str, Tensor]) -> None:
        super().__init__()
        self.weight, self.bias = (
            nn.Parameter(start[name].diff(dim=0) if len(start[name]) == 2 else start[name].clone())
            for name in ("weight", "bias")
        )

    def forward(self, generated: Tensor | None) -> dict[str, Tensor]:
        return dict(self.named_parameters())


def apply_head(head: dict[str, Tensor], pooled: Tensor) -> Tensor:
    """[pairs, width] to [pairs]."""
    return torch.addmv(head["bias"], pooled, head["weight"][0])
