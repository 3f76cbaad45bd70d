"""The head of the reading task: from the backbone's features to start and end logits."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from fedqa.config import SelectionSettings

CUES = 18
"""What is known of a token apart from its features: see `fedqa.tasks.reading.cues`."""
POLAR_PRIOR = -2.0
"""The untrained logit of "this question takes yes or no"."""
EVEN_ANSWERS = 30
"""Imagined answers of yes, and of no, beside a client's own: a few dialogues say little of its odds."""
UNAIDED_PACE = 40
"""Lets the head's own rate move an offset about as fast as the hypernetwork would have moved the weight."""


@dataclass(frozen=True)
class Head:
    """Logits come in views, [views, 2, ...]: the first is plain, and each other one has a dropout mask.

    The masks are fixed, so masking the weights once stands for masking every token's features.
    """

    span_weight: Tensor
    span_bias: Tensor
    polar_weight: Tensor
    polar_bias: Tensor
    yes_weight: Tensor
    yes_bias: Tensor
    cue_weight: Tensor
    masks: Tensor
    """[views, width]"""
    attention: Tensor | None = None
    """Scores a pass by its first token, for a policy that weighs several. Without it they count alike."""

    def tensors(self) -> dict[str, Tensor]:
        return {name: tensor for name, tensor in vars(self).items() if tensor is not None}

    def attention_logit(self, features: Tensor) -> Tensor:
        return features.new_zeros(()) if self.attention is None else features[0] @ self.attention

    def span_logits(self, features: Tensor) -> Tensor:
        """[tokens, width] to [views, (start, end), tokens]. The first token stands for "unanswerable"."""
        return (self.span_weight * self.masks[:, None]) @ features.T + self.span_bias[:, None]

    def polar_logits(self, features: Tensor, question_place: int) -> Tensor:
        """[views]: whether the question's first token asks for yes or no."""
        # All tokens share a large common part, which would slow the learning of the rest.
        cue = features[question_place] - features.mean(0)
        return self.masks @ (cue * self.polar_weight) + self.polar_bias

    def yes_logits(self, features: Tensor, question_place: int) -> Tensor:
        """[views, tokens]: whether the answer is yes, if that token is the evidence.

        Most of the features' variance says only where an answer lies and what the window is about. A few
        dozen answers cannot learn past that, so those directions are taken out. Nor are they enough to
        reshape the features, which therefore get no gradient from here.
        """
        with torch.no_grad():
            loud = [*self.span_weight, features.mean(0), features[0], features[question_place]]
            basis = torch.linalg.qr(torch.stack(loud, dim=1)).Q
        weight = self.masks * self.yes_weight
        return (weight - weight @ basis @ basis.T) @ features.detach().T + self.yes_bias


def draw_masks(settings: SelectionSettings, width: int, random: torch.Generator) -> Tensor:
    """The plain view, then one for each mask."""
    kept = torch.rand(settings.masks, width, generator=random) >= settings.dropout
    return torch.cat([torch.ones(1, width), kept / (1 - settings.dropout)])


class PrivateHead(nn.Module):
    """Starts from the backbone's QA head.

    What that head lacks (yes, no, and where answers follow each other) takes more turns to learn than one
    client has. So a hypernetwork generates those weights, and the client learns its own offset to them.
    """

    def __init__(
        self,
        start: dict[str, Tensor],
        settings: SelectionSettings,
        polar_counts: Tensor,
        random: torch.Generator,
        attends: bool = False,
    ) -> None:
        super().__init__()
        width = start["weight"].shape[1]
        self.span_weight = nn.Parameter(start["weight"].clone())
        self.span_bias = nn.Parameter(start["bias"].clone())
        # How far one step of the hypernetwork moves each generated weight: a bias has far to go, alone.
        self._sizes, paces = [width, 1, width, CUES], torch.tensor([0.3, 2.0, 0.8, 3.0])
        self.pace = nn.Buffer(paces.repeat_interleave(torch.tensor(self._sizes)))
        self.offset = nn.Parameter(torch.zeros(len(self.pace)))
        self.generated_size = len(self.pace)
        self.polar_counts = nn.Buffer(polar_counts)
        self.masks = nn.Buffer(draw_masks(settings, width, random))
        self.attention = nn.Parameter(torch.zeros(width)) if attends else None

    def forward(self, generated: Tensor | None) -> dict[str, Tensor]:
        own = (
            self.offset * self.pace * UNAIDED_PACE
            if generated is None
            else self.offset + generated * self.pace
        )
        polar_weight, polar_bias, yes_weight, cue_weight = own.split(self._sizes)
        training = torch.is_grad_enabled()
        # Training is told the odds of the client's own answers, so that the weights need not learn them.
        yes, no = self.polar_counts + (1 if training else EVEN_ANSWERS)
        return Head(
            self.span_weight,
            self.span_bias,
            polar_weight,
            polar_bias + POLAR_PRIOR,
            yes_weight,
            (yes / no).log()[None],
            cue_weight,
            self.masks[:1] if training else self.masks,
            self.attention,
        ).tensors()
