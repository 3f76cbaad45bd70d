"""One distribution over a whole passage, from the features of its windows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from fedqa.data.dialogue import Kind
from fedqa.model.head import Head

WORDLESS: tuple[Kind, ...] = ("unanswerable", "yes", "no")
"""The first outcomes; the passage's tokens follow."""


class Scan(NamedTuple):
    """The head's logits over all of a passage's windows."""

    silent: Tensor
    """[views, 2, 1]"""
    tokens: Tensor
    """[views, 2, tokens]"""
    polar: Tensor
    """[views]"""
    yes: Tensor
    """[views, tokens]"""
    attention: Tensor
    """[views], all alike"""


def scan_windows(
    head: Head, features: Sequence[Tensor], owned: Sequence[slice | Tensor], question_place: int
) -> Scan:
    """`owned` gives each window's rows that are outcomes.

    A passage is unanswerable only as far as all its windows agree.
    """
    spans = [head.span_logits(rows) for rows in features]
    return Scan(
        torch.stack([logits[..., :1] for logits in spans]).amin(0),
        torch.cat([logits[..., rows] for logits, rows in zip(spans, owned, strict=True)], dim=-1),
        torch.stack([head.polar_logits(rows, question_place) for rows in features]).amax(0),
        torch.cat(
            [
                head.yes_logits(rows, question_place)[:, own]
                for rows, own in zip(features, owned, strict=True)
            ],
            dim=-1,
        ),
        torch.stack([head.attention_logit(rows) for rows in features]).mean().expand(len(head.masks)),
    )


def outcome_logits(head: Head, scan: Scan, cues: np.ndarray) -> Tensor:
    """[views, (start, end), outcomes]"""
    tokens = scan.tokens + torch.from_numpy(cues).to(scan.tokens.device, non_blocking=True) @ head.cue_weight
    # Yes or no is read where the model would have looked for a span.
    yes = (tokens.detach().softmax(-1).mean(1) * scan.yes).sum(-1)
    # Set against all the rest, so that the chance of yes or no is sigmoid(polar), however long the passage.
    rest = torch.cat([scan.silent, tokens], dim=-1).logsumexp(-1, keepdim=True)
    yes_and_no = scan.polar[:, None] + logsigmoid(torch.stack([yes, -yes], dim=1))
    return torch.cat([scan.silent, rest + yes_and_no[:, None], tokens], dim=-1)


def attend(head: Head, scans: Sequence[Scan], cues: Sequence[np.ndarray]) -> Tensor:
    """The logits of several passes' distributions, mixed by their attention. One pass stays as it is."""
    logits = [outcome_logits(head, scan, own) for scan, own in zip(scans, cues, strict=True)]
    if len(logits) == 1:
        return logits[0]
    shares = torch.stack([scan.attention for scan in scans]).log_softmax(0)
    return (torch.stack(logits).log_softmax(-1) + shares[..., None, None]).logsumexp(0)
