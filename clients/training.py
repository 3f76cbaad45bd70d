"""One round of a client's training."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from tqdm import tqdm

from fedqa.config import Settings
from fedqa.data.dialogue import Dialogue
from fedqa.model.backbone import Backbone
from fedqa.model.trainable import Trainable
from fedqa.selection.policies import POLICIES
from fedqa.tasks.reading.conversation import Heard, converse, dialogue_query
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Read
from fedqa.tasks.reading.loss import batch_loss, make_example

Hearsay = list[list[tuple[Heard, float]]]
"""By dialogue and turn, an answer and its chance to be in the history."""


def gold_hearsay(dialogues: Sequence[Dialogue]) -> Hearsay:
    """Step 1's history."""
    return [[(turn.answer, 1) for turn in dialogue.turns] for dialogue in dialogues]


def predicted_hearsay(
    read: Read, settings: Settings, calibration: Calibration, dialogues: Sequence[Dialogue]
) -> Hearsay:
    """Step 2's history: the model's answers to step 1's inputs. A last turn is nobody's history."""
    policy = POLICIES[settings.history]
    if policy.trust(1, 0) == 0:
        return [[(None, 0)] * len(dialogue.turns) for dialogue in dialogues]
    shortened = [replace(dialogue, turns=dialogue.turns[:-1]) for dialogue in dialogues]
    predictions = (turn.prediction for turn in converse(read, settings, calibration, shortened, gold=True))
    heard = ((said.answer, policy.trust(said.confidence, said.uncertainty)) for said in predictions)
    return [list(islice(heard, len(dialogue.turns))) for dialogue in shortened]


def train(
    model: Trainable,
    backbone: Backbone,
    settings: Settings,
    dialogues: Sequence[Dialogue],
    hearsay: Hearsay,
    seed: int,
) -> None:
    random = np.random.default_rng(seed)
    rates = {model.hyper: settings.train.learning_rate, model.head: settings.train.head_learning_rate}
    model.hyper.requires_grad_(settings.train.learning_rate > 0)
    optimiser = torch.optim.Adam(
        [{"params": part.parameters(), "lr": lr} for part, lr in rates.items()], fused=True
    )
    turns = [
        (dialogue, heard[:number], turn.answer)
        for dialogue, heard in zip(dialogues, hearsay, strict=True)
        for number, turn in enumerate(dialogue.turns)
        if turn.answer
    ]
    order = np.concatenate([random.permutation(len(turns)) for _ in range(settings.train.epochs)])
    size = settings.train.batch_size
    for first in tqdm(
        range(0, len(order), size), "training", unit="step", delay=20, leave=False, disable=None
    ):
        examples = []
        for dialogue, heard, answer in (turns[place] for place in order[first : first + size]):
            answers = [said if random.random() < chance else None for said, chance in heard]
            query = dialogue_query(settings, dialogue, answers)
            examples.append(
                make_example(backbone, settings, query, answer, None if settings.exact else random)
            )
        patch, head = model()
        batch_loss(backbone, patch, head, examples).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
