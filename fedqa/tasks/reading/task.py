"""Conversational reading as a client's task."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np

from fedqa.config import Settings
from fedqa.data.dialogue import Answer, Dialogue
from fedqa.data.item import Shard
from fedqa.methods.method import Batch
from fedqa.model.encoder import TextEncoder
from fedqa.model.head import PrivateHead, draw_masks
from fedqa.model.hypernetwork import Condition
from fedqa.model.trainable import Fixed, Trainable, first_randomness
from fedqa.selection.policies import training_policy
from fedqa.tasks.reading.condition import describe_client, has_polar_answers
from fedqa.tasks.reading.conversation import Heard, converse, dialogue_query
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.fitting import calibrate, choose_threshold, fit_precision, mean_f1
from fedqa.tasks.reading.hearsay import (
    draw_history,
    gold_hearsay,
    hearsay_from_json,
    predicted_hearsay,
    step2_progress,
)
from fedqa.tasks.reading.loss import batch_loss, make_example
from fedqa.tasks.reading.outcomes import WORDLESS
from fedqa.tasks.reading.testing import tabulate
from fedqa.tasks.task import Fitted, Step, Task, Tested


class Lesson(NamedTuple):
    dialogue: Dialogue
    heard: Sequence[tuple[Heard, float]]
    answer: Answer
    rewrite: str


class Reading(Task[Dialogue]):
    backbone: TextEncoder

    def __init__(
        self, settings: Settings, backbone: TextEncoder, shard: Shard[Dialogue], pool: Sequence[Dialogue] = ()
    ) -> None:
        super().__init__(own_settings(settings, (*shard.items, *pool)), backbone, shard, pool)
        self._policy = training_policy(self.settings)

    def describe(self, seed: int) -> Condition:
        return describe_client(self.backbone, self.settings, self.lessons, seed)

    def trainable(self, condition: Condition) -> Trainable:
        start, polar_counts = self.backbone.head_start, condition.counts[1 : len(WORDLESS)]
        return Trainable(
            self.settings,
            self.backbone,
            condition,
            lambda random: PrivateHead(
                start, self.settings.selection, polar_counts, random, self._policy.attends
            ),
        )

    def needs_hearsay(self, number: int) -> bool:
        return step2_progress(self.settings, number) is not None

    def hearsay(self, model: Fixed, fitted: Fitted) -> Any:
        return predicted_hearsay(Model.of(model).read, self.settings, Calibration(**fitted), self.lessons)

    def examples(self, number: int, hearsay: Any) -> list[Lesson]:
        hearsay = gold_hearsay(self.lessons) if hearsay is None else hearsay_from_json(hearsay)
        return [
            Lesson(
                dialogue, heard[:place], turn.answer, turn.rewrite if self.settings.train.consistency else ""
            )
            for dialogue, heard in zip(self.lessons, hearsay, strict=True)
            for place, turn in enumerate(dialogue.turns)
            if turn.answer
        ]

    def batch(self, model: Trainable, examples: Sequence[Lesson], step: Step) -> Batch:
        settings, progress, made = self.settings, step2_progress(self.settings, step.round), []
        gold_chance = (
            self._policy.gold_chance(float(np.interp(step.done, (0, 1), progress))) if progress else 0
        )
        for dialogue, heard, answer, rewrite in examples:
            query = dialogue_query(
                settings, dialogue, draw_history(dialogue, heard, gold_chance, step.random)
            )
            if step.round < (settings.selection.step2_round or 0):
                query = query._replace(marks=None)  # gold marks would teach more trust than its own deserve
            queries = query.one_answer_each() if progress and self._policy.attends else [query]
            random = None if settings.exact else step.random
            made.append(make_example(self.backbone, settings, queries, answer, random, rewrite))
        return batch_loss(self.backbone, model, made, settings.train.consistency)

    def validate(self, model: Fixed, number: int, last: tuple[int, Fitted] | None) -> tuple[Fitted, float]:
        read, dialogues = Model.of(model).remembering(), self.shard.val
        before, start = last or (-1, {"polar": has_polar_answers(self.shard.train)})
        calibration = calibrate(read, self.settings, Calibration(**start), dialogues)
        # Scored before the best of five is taken, which would flatter these rounds over the others.
        validation_score = mean_f1(list(converse(read, self.settings, calibration, dialogues)))
        if any(map(self._chooses_threshold, range(before + 1, number + 1))):  # it may have missed that round
            calibration = choose_threshold(read, self.settings, calibration, dialogues)
        return asdict(calibration), validation_score

    def finalise(self, model: Fixed, number: int, fitted: Fitted) -> Fitted:
        read, calibration = Model.of(model).remembering(), Calibration(**fitted)
        if not self._chooses_threshold(number):
            calibration = choose_threshold(read, self.settings, calibration, self.shard.val)
        return asdict(fit_precision(read, self.settings, calibration, self.shard.val))

    def adapt(self, model: Fixed, fitted: Fitted, refit: bool) -> tuple[Fixed, Fitted]:
        settings, width = self.settings, model.head["masks"].shape[1]
        masks = draw_masks(settings.selection, width, first_randomness(settings)).to(self.backbone.device)
        model = replace(model, head=model.head | {"masks": masks})
        read, calibration = Model.of(model).remembering(), Calibration(**fitted)
        if refit:
            # The run's threshold may be on another policy's scale, so the first pass keeps every answer.
            start = replace(calibration, sweep=(), median_trust=0)
            calibration = calibrate(read, settings, start, self.shard.val)
            calibration = choose_threshold(read, settings, calibration, self.shard.val)
        return model, asdict(fit_precision(read, settings, calibration, self.shard.val))

    def test(self, model: Fixed, fitted: Fitted) -> Tested:
        calibration = Calibration(**fitted)
        turns = converse(Model.of(model).read, self.settings, calibration, self.shard.test)
        return tabulate(turns, calibration, self.settings.selection.precision)

    def _chooses_threshold(self, number: int) -> bool:
        return number + 1 == self.settings.selection.step2_round


def own_settings(settings: Settings, dialogues: Sequence[Dialogue]) -> Settings:
    """A client whose dialogues all have one turn uses no history."""
    if any(dialogue.size > 1 for dialogue in dialogues):
        return settings
    # The run's training policy stays named, as it decides which weights the head has.
    idle = {"turns": 0, "step2_round": None, "train_history": training_policy(settings).name}
    selection = settings.selection.model_copy(update=idle)
    return settings.model_copy(update={"history": "none", "selection": selection})
