"""One distribution over a whole passage, from the features of its windows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from fedqa.data.dialogue import Kind
from fedqa.model.head import Head
from fedqa.tasks.reading.passage import Passage

WORDLESS: tuple[Kind, ...] = ("unanswerable", "yes", "no")
"""The first outcomes; the passage's tokens follow."""
SENTENCE_DISTANCES = (-5, -2, -1, 0, 1, 2, 3, 6)


class Scan(NamedTuple):
    """The head's logits over all of a passage's windows."""

    silent: Tensor
    """[views, 2, 1]"""
    tokens: Tensor
    """[views, 2, tokens]"""
    polar: Tensor
    """[views, 2]"""


def scan_windows(head: Head, features: Sequence[Tensor], owned: Sequence[slice], question_place: int) -> Scan:
    """`owned` gives each window's rows that are outcomes.

    A passage is unanswerable only as far as all its windows agree, while one window can say yes.
    """
    spans = [head.span_logits(rows) for rows in features]
    return Scan(
        torch.stack([logits[..., :1] for logits in spans]).amin(0),
        torch.cat([logits[..., rows] for logits, rows in zip(spans, owned, strict=True)], dim=-1),
        torch.stack([head.polar_logits(rows, question_place) for rows in features]).amax(0),
    )


def outcome_logits(head: Head, scan: Scan, places: np.ndarray) -> Tensor:
    """[views, (start, end), outcomes]"""
    tokens = scan.tokens + head.place_bias[torch.from_numpy(places).to(scan.tokens.device, non_blocking=True)]
    silent, (polar, yes) = scan.silent, scan.polar.unbind(1)
    # Set against all the rest, so that the chance of yes or no is sigmoid(polar), however long the passage.
    rest = torch.cat([silent, tokens], dim=-1).logsumexp(-1, keepdim=True)
    yes_and_no = polar[:, None] + logsigmoid(torch.stack([yes, -yes], dim=1))
    return torch.cat([silent, rest + yes_and_no[:, None], tokens], dim=-1)


def token_places(passage: Passage, mark: tuple[int, int] | None) -> np.ndarray:
    """Each token's place class: 0 with no earlier answer; else by its sentence's distance from that answer's,
    with two more classes for the answer itself and the rest of its sentence.
    """
    tokens = mark and passage.tokens_of(*mark)
    if not tokens:
        return np.zeros(len(passage), dtype=np.int64)
    first, last = tokens
    distances = passage.sentences - passage.sentences[last]
    places = 1 + np.digitize(distances, SENTENCE_DISTANCES)
    places[last:][distances[last:] == 0] = len(SENTENCE_DISTANCES) + 2
    places[first : last + 1] = len(SENTENCE_DISTANCES) + 3
    return places
