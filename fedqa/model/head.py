"""The private head: from the backbone's features to start and end logits."""

import torch
from torch import Tensor, nn

from fedqa.config import SelectionSettings


class Head(nn.Module):
    """Logits come in views, [views, 2, ...]: the first is plain, and each other one has a dropout mask.

    The masks are fixed, so masking the weights once stands for masking every token's features.
    """

    masks: Tensor

    def __init__(
        self, start: dict[str, Tensor], settings: SelectionSettings, random: torch.Generator
    ) -> None:
        super().__init__()
        width = start["weight"].shape[1]
        self.span_weight = nn.Parameter(start["weight"].clone())
        self.span_bias = nn.Parameter(start["bias"].clone())
        # The same draw at every client: shared patches can then learn to serve all their heads.
        self.polar_weight = nn.Parameter(torch.randn(2, 2, width, generator=random) * POLAR_INIT)
        self.polar_bias = nn.Parameter(torch.zeros(2))
        kept = torch.rand(settings.masks, width, generator=random) >= settings.dropout
        self.register_buffer("masks", torch.cat([torch.ones(1, width), kept / (1 - settings.dropout)]))

    def span_logits(self, features: Tensor, with_masks: bool) -> Tensor:
        """[tokens, width] to [views, 2, tokens]. The first token's logits stand for "unanswerable"."""
        weight = self.span_weight * self._masks(with_masks)[:, None]
        return weight @ features.T + self.span_bias[:, None]

    def polar_logits(self, cues: Tensor, with_masks: bool) -> Tensor:
        """The first token and the question's first token, [2, width], to [views, 2, (yes, no)]."""
        masked = (cues * self._masks(with_masks)[:, None]).flatten(1)
        polar, affirmative = (masked @ self.polar_weight.flatten(1).T + self.polar_bias).unbind(1)
        return torch.stack([polar + affirmative, polar - affirmative], dim=1)[:, None].expand(-1, 2, -1)

    def _masks(self, with_masks: bool) -> Tensor:
        return self.masks if with_masks else self.masks[:1]


POLAR_INIT = 0.02
