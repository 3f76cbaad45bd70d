"""Describing a client to the hypernetwork, from its training split alone."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
import torch

from fedqa.config import Settings
from fedqa.data.dialogue import Answer, Dialogue
from fedqa.model.backbone import Backbone
from fedqa.model.hypernetwork import Condition
from fedqa.tasks.reading.conversation import gold_query
from fedqa.tasks.reading.outcomes import WORDLESS
from fedqa.tasks.reading.windows import lay_out

SPAN_WORDS = (1, 3, 8, 20)
"""Upper limits of the classes of span length; one more class takes the rest."""
CONTEXT_BATCH, CONTEXT_BATCHES = 8, 3


@torch.no_grad()
def describe_client(
    backbone: Backbone, settings: Settings, dialogues: Sequence[Dialogue], seed: int
) -> Condition:
    turns = [(dialogue, number) for dialogue in dialogues for number in range(len(dialogue.turns))]
    classes = [_answer_class(turn.answer) for dialogue in dialogues for turn in dialogue.turns if turn.answer]
    counts = np.bincount(classes, minlength=len(WORDLESS) + len(SPAN_WORDS) + 1)
    kinds = torch.tensor(counts, dtype=torch.float32, device=backbone.device)

    inputs = []
    for place in np.random.default_rng(seed).permutation(len(turns))[: CONTEXT_BATCH * CONTEXT_BATCHES]:
        query = gold_query(settings, *turns[place])
        inputs.append(lay_out(backbone.tokenizer, settings.reading, query)[1][0].tokens)
    # A maximum grows with its sample, so it is taken over batches of one size.
    maxima = [batch.amax(0) for batch in backbone.layer_inputs(inputs).split(CONTEXT_BATCH)]
    return Condition(kinds / len(classes), torch.stack(maxima).mean(0), kinds[1 : len(WORDLESS)])


def has_polar_answers(dialogues: Sequence[Dialogue]) -> bool:
    turns = (turn for dialogue in dialogues for turn in dialogue.turns)
    return any(turn.answer and turn.answer.kind in ("yes", "no") for turn in turns)


def _answer_class(answer: Answer) -> int:
    if answer.kind != "span":
        return WORDLESS.index(answer.kind)
    return len(WORDLESS) + bisect_left(SPAN_WORDS, len(answer.text.split()))
