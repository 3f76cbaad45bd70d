"""From a question's vector to a logit for each template."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import linear


class TemplateHead(nn.Module):
    """logits = weight · features + bias + prior

    `prior` is the logarithm of a client's own shares of the templates, or 0. It is no parameter, so it never
    travels, and the shared weights need not learn what is common where (Menon et al. 2021).
    """

    generated_size = 0

    def __init__(self, width: int, counts: Tensor, own_prior: bool, random: torch.Generator) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(len(counts), width, generator=random) * 0.02)
        self.bias = nn.Parameter(torch.zeros(len(counts)))
        self.prior = nn.Buffer(((counts + 1) / (counts + 1).sum()).log() * own_prior)

    def forward(self, generated: Tensor | None) -> dict[str, Tensor]:
        return {"weight": self.weight, "bias": self.bias, "prior": self.prior}


def template_logits(features: Tensor, head: Mapping[str, Tensor]) -> Tensor:
    return linear(features, head["weight"], head["bias"] + head["prior"])
