"""Describing a client to the hypernetwork, from its training split alone."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch

from fedqa.model.backbone import Backbone
from fedqa.model.encoder import Encoder
from fedqa.model.hypernetwork import Condition
from fedqa.model.tokenizer import Tokens

Example = TypeVar("Example")
CONTEXT_BATCH, CONTEXT_BATCHES = 8, 3


@torch.no_grad()
def describe(
    backbone: Encoder,
    counts: np.ndarray,
    examples: Sequence[Example],
    tokens_of: Callable[[Example], Tokens],
    seed: int,
) -> Condition:
    """`counts` holds how often each kind of label occurs."""
    context = torch.zeros(0, device=backbone.device)
    if isinstance(backbone, Backbone):
        sample = np.random.default_rng(seed).permutation(len(examples))[: CONTEXT_BATCH * CONTEXT_BATCHES]
        inputs = backbone.layer_inputs([tokens_of(examples[place]) for place in sample])
        # A maximum grows with its sample, so it is taken over batches of one size.
        context = torch.stack([batch.amax(0) for batch in inputs.split(CONTEXT_BATCH)]).mean(0)
    return Condition(torch.tensor(counts, dtype=torch.float32, device=backbone.device), context)
