"""One distribution over a whole passage, from the features of its windows."""

from collections.abc import Sequence

import torch
from torch import Tensor

from fedqa.data.dialogue import Kind
from fedqa.model.head import Head

WORDLESS: tuple[Kind, ...] = ("unanswerable", "yes", "no")
"""The first outcomes; the passage's tokens follow."""


def outcome_logits(
    head: Head, features: Sequence[Tensor], owned: Sequence[slice], question_place: int, with_masks: bool
) -> Tensor:
    """[views, (start, end), outcomes]. `owned` gives each window's rows that are outcomes.

    A passage is unanswerable only as far as all its windows agree, while one window can say yes or no.
    """
    spans = [head.span_logits(rows, with_masks) for rows in features]
    polar = [head.polar_logits(torch.stack([rows[0], rows[question_place]]), with_masks) for rows in features]
    return torch.cat(
        [
            torch.stack([logits[..., :1] for logits in spans]).amin(0),
            torch.stack(polar).amax(0),
            *(logits[..., rows] for logits, rows in zip(spans, owned, strict=True)),
        ],
        dim=-1,
    )
