"""The head: from the backbone's features to start and end logits."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from fedqa.config import SelectionSettings

PLACES = 11
"""Classes of a token's place in relation to the last answer, from 1. Class 0, for no answer, has no bias."""
POLAR_PRIOR = -2.0
"""The untrained logit of "this question takes yes or no"."""


@dataclass(frozen=True)
class Head:
    """Logits come in views, [views, 2, ...]: the first is plain, and each other one has a dropout mask.

    The masks are fixed, so masking the weights once stands for masking every token's features.
    """

    span_weight: Tensor
    span_bias: Tensor
    polar_weight: Tensor
    polar_bias: Tensor
    place_bias: Tensor
    masks: Tensor
    """[views, width]"""

    def span_logits(self, features: Tensor) -> Tensor:
        """[tokens, width] to [views, (start, end), tokens]. The first token stands for "unanswerable"."""
        return (self.span_weight * self.masks[:, None]) @ features.T + self.span_bias[:, None]

    def polar_logits(self, features: Tensor, question_place: int) -> Tensor:
        """[views, 2]: whether the question's first token asks for yes or no, and whether it is yes."""
        # All tokens share a large common part, which would slow the learning of the rest.
        cues = torch.stack([features[question_place], features[0]]) - features.mean(0)
        return self.masks @ (cues * self.polar_weight).T + self.polar_bias


class PrivateHead(nn.Module):
    """Starts from the backbone's QA head.

    What that head lacks (yes, no, and where answers follow each other) takes more turns to learn than one
    client has. So the hypernetwork generates those weights, and the client learns its own offset to them.
    """

    def __init__(
        self, start: dict[str, Tensor], settings: SelectionSettings, random: torch.Generator
    ) -> None:
        super().__init__()
        width = start["weight"].shape[1]
        self.span_weight = nn.Parameter(start["weight"].clone())
        self.span_bias = nn.Parameter(start["bias"].clone())
        # How far one step of the hypernetwork moves each generated weight: a bias has far to go, alone.
        paces = [(width, 0.3), (width, 0.05), (2, 2.0), (PLACES, 3.0)]
        self.pace = nn.Buffer(torch.cat([torch.full((size,), pace) for size, pace in paces]))
        self.offset = nn.Parameter(torch.zeros(len(self.pace)))
        self.offset.data[2 * width] = POLAR_PRIOR
        kept = torch.rand(settings.masks, width, generator=random) >= settings.dropout
        self.masks = nn.Buffer(torch.cat([torch.ones(1, width), kept / (1 - settings.dropout)]))

    def forward(self, generated: Tensor) -> Head:
        width = self.span_weight.shape[1]
        polar_weight, polar_bias, place_bias = (generated * self.pace + self.offset).split(
            [2 * width, 2, PLACES]
        )
        place_bias = nn.functional.pad(place_bias, (1, 0))
        masks = self.masks[:1] if torch.is_grad_enabled() else self.masks
        return Head(
            self.span_weight, self.span_bias, polar_weight.view(2, width), polar_bias, place_bias, masks
        )
