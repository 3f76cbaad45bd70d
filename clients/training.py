"""One round of a client's training."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from tqdm import tqdm

from fedqa.config import Settings, TrainSettings
from fedqa.data.dialogue import Dialogue
from fedqa.methods.method import Loss
from fedqa.model.backbone import Backbone
from fedqa.model.trainable import Trainable
from fedqa.payload import Weights
from fedqa.selection.policies import KeepNone, training_policy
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
    policy = training_policy(settings)
    if isinstance(policy, KeepNone):
        return [[(None, 0)] * len(dialogue.turns) for dialogue in dialogues]
    shortened = [replace(dialogue, turns=dialogue.turns[:-1]) for dialogue in dialogues]
    predictions = (turn.prediction for turn in converse(read, settings, calibration, shortened, gold=True))
    heard = ((said.answer, float(policy.trust(said.confidence, said.uncertainty))) for said in predictions)
    return [list(islice(heard, len(dialogue.turns))) for dialogue in shortened]


def draw_history(
    dialogue: Dialogue, heard: Sequence[tuple[Heard, float]], gold_chance: float, random: np.random.Generator
) -> list[Heard]:
    """The answers before a turn, for one visit to it."""
    answers = [said if random.random() < chance else None for said, chance in heard]
    if not gold_chance:
        return answers
    return [
        turn.answer if random.random() < gold_chance else said
        for turn, said in zip(dialogue.turns, answers, strict=False)
    ]


def step2_progress(settings: Settings, number: int) -> tuple[float, float] | None:
    """Step 2 is taken to last as long as step 1, so that a run with more rounds continues one with fewer."""
    first = settings.selection.step2_round
    if first is None or number < first or training_policy(settings).uses_gold:
        return None
    return min(1, (number - first) / (first - 1)), min(1, (number - first + 1) / (first - 1))


def with_proximal_term(loss: Loss, download: Weights, mu: float) -> Loss:
    """FedProx (Li et al. 2020)."""
    return (lambda batch: loss(batch) + mu / 2 * batch.distance(download)) if mu else loss


def train(
    model: Trainable,
    backbone: Backbone,
    settings: Settings,
    dialogues: Sequence[Dialogue],
    hearsay: Hearsay,
    seed: int,
    loss: Loss = lambda batch: batch.loss,
    progress: tuple[float, float] | None = None,
) -> None:
    """`progress` is that of step 2, from 0 to 1, at this round's start and end; None in step 1."""
    policy, consistency = training_policy(settings), settings.train.consistency
    random, optimiser = np.random.default_rng(seed), _optimiser(model, settings.train)
    turns = [
        (dialogue, heard[:number], turn.answer, turn.rewrite if consistency else "")
        for dialogue, heard in zip(dialogues, hearsay, strict=True)
        for number, turn in enumerate(dialogue.turns)
        if turn.answer
    ]
    order = np.concatenate([random.permutation(len(turns)) for _ in range(settings.train.epochs)])
    size = settings.train.batch_size
    for first in tqdm(
        range(0, len(order), size), "training", unit="step", delay=20, leave=False, disable=None
    ):
        gold_chance = (
            policy.gold_chance(float(np.interp(first, (0, len(order)), progress))) if progress else 0
        )
        examples = []
        for dialogue, heard, answer, rewrite in (turns[place] for place in order[first : first + size]):
            query = dialogue_query(settings, dialogue, draw_history(dialogue, heard, gold_chance, random))
            queries = query.one_answer_each() if progress and policy.attends else [query]
            examples.append(
                make_example(backbone, settings, queries, answer, None if settings.exact else random, rewrite)
            )
        loss(batch_loss(backbone, model, examples, consistency)).backward()
        torch.nn.utils.clip_grad_norm_(model.trained.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()


def _optimiser(model: Trainable, settings: TrainSettings) -> torch.optim.Adam:
    groups: dict[float, list[torch.Tensor]] = {}
    for name, parameter in model.parameters.items():
        rate = settings.head_learning_rate if name.startswith("head.") else settings.learning_rate
        parameter.requires_grad_(rate > 0 and name in model.trained)
        groups.setdefault(rate, []).append(parameter)
    return torch.optim.Adam([{"params": group, "lr": rate} for rate, group in groups.items()], fused=True)
