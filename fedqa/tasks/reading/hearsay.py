"""The history that training hears: gold in step 1, and the model's own answers in step 2."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from fedqa.config import Settings
from fedqa.data.dialogue import Dialogue
from fedqa.selection.policies import training_policy
from fedqa.tasks.reading.conversation import Heard, converse, hear
from fedqa.tasks.reading.decoding import Calibration, predict
from fedqa.tasks.reading.evidence import Read
from fedqa.tasks.reading.marks import Mark

Hearsay = list[list[tuple[Heard, float]]]
"""By dialogue and turn, an answer and its chance to be in the history."""


def gold_hearsay(dialogues: Sequence[Dialogue]) -> Hearsay:
    """Step 1's history."""
    return [[(Heard.of(turn.answer), 1) for turn in dialogue.turns] for dialogue in dialogues]


def predicted_hearsay(
    read: Read, settings: Settings, calibration: Calibration, dialogues: Sequence[Dialogue]
) -> Hearsay:
    """Step 2's history: the model's answers to step 1's inputs. A last turn is nobody's history."""
    policy = training_policy(settings)
    if not policy.hears:
        return [[(Heard(), 0)] * len(dialogue.turns) for dialogue in dialogues]
    shortened = [replace(dialogue, turns=dialogue.turns[:-1]) for dialogue in dialogues]
    turns = converse(read, settings, calibration, shortened, gold=True)
    predicted = ((turn.evidence, predict(turn.evidence, calibration, policy)) for turn in turns)
    heard = ((hear(evidence, said, policy), said.trust) for evidence, said in predicted)
    return [list(islice(heard, len(dialogue.turns))) for dialogue in shortened]


def hearsay_from_json(rows: Any) -> Hearsay:
    def heard(text: str, mark: Any) -> Heard:
        return Heard(text, mark and Mark(*(tuple(map(tuple, side)) for side in mark)))

    return [[(heard(*said), chance) for said, chance in turns] for turns in rows]


def draw_history(
    dialogue: Dialogue, heard: Sequence[tuple[Heard, float]], gold_chance: float, random: np.random.Generator
) -> list[Heard]:
    """The answers before a turn, for one visit to it."""
    answers = [said if random.random() < chance else Heard() for said, chance in heard]
    if not gold_chance:
        return answers
    return [
        Heard.of(turn.answer) if random.random() < gold_chance else said
        for turn, said in zip(dialogue.turns, answers, strict=False)
    ]


def step2_progress(settings: Settings, number: int) -> tuple[float, float] | None:
    """Step 2 is taken to last as long as step 1, so that a run with more rounds continues one with fewer."""
    first = settings.selection.step2_round
    if first is None or number < first or training_policy(settings).uses_gold:
        return None
    return min(1, (number - first) / (first - 1)), min(1, (number - first + 1) / (first - 1))
