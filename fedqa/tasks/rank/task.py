"""Answer ranking as a client's task."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import torch

from fedqa.data.rank.question import Question
from fedqa.errors import InputError
from fedqa.methods.method import Batch
from fedqa.model.backbone import Backbone
from fedqa.model.condition import describe
from fedqa.model.hypernetwork import Condition
from fedqa.model.tokenizer import Tokens
from fedqa.model.trainable import Fixed, Trainable
from fedqa.scores.ranking import score_ranking
from fedqa.selection.calibration import calibration_figures
from fedqa.tasks.rank.candidates import against_whole_faq, shortlisted, training_lists
from fedqa.tasks.rank.chances import Calibration, Ranked, calibrate, triggering_figures
from fedqa.tasks.rank.head import ScoreHead, apply_head
from fedqa.tasks.rank.keywords import Keywords
from fedqa.tasks.rank.rows import prediction_rows
from fedqa.tasks.rank.scoring import bundle, in_use, pair_up, score_all, untrained
from fedqa.tasks.task import Fitted, Step, Task, Tested

ANSWER_WORDS = (10, 20, 40, 80)
"""Upper limits of the classes of answer length; one more takes the rest, and one stands for no answer."""
TEMPERATURE = 3
"""A cross-encoder is too sure of itself on other data. At 1, training would go into shrinking its scores."""


class Ranking(Task[Question]):
    backbone: Backbone

    def describe(self, seed: int) -> Condition:
        kinds = [
            1 + bisect_left(ANSWER_WORDS, len(one.right[0].split())) if one.right else 0
            for one in self.lessons
        ]
        counts = np.bincount(kinds, minlength=len(ANSWER_WORDS) + 2)
        return describe(self.backbone, counts, self._lists, lambda one: self._pairs(one)[0], seed)

    def trainable(self, condition: Condition) -> Trainable:
        return Trainable(
            self.settings, self.backbone, condition, lambda _: ScoreHead(self.backbone.head_start)
        )

    def examples(self, number: int, hearsay: Any) -> list[Question]:
        return self._lists

    def batch(self, model: Trainable, examples: Sequence[Question], step: Step) -> Batch:
        """Each correct candidate is set against its question's wrong ones, in a softmax."""
        patch, head = model()
        bundles = [part for question in examples for part in bundle(self._pairs(question))]
        scores = apply_head(head, self.backbone.pool(bundles, patch)) / TEMPERATURE
        log_chances: list[torch.Tensor] = []
        losses = []
        for question, own in zip(examples, scores.split([len(q.candidates) for q in examples]), strict=True):
            right, wrong = own[question.labels], own[~question.labels]
            contests = torch.cat([right[:, None], wrong.expand(len(right), -1)], dim=1).log_softmax(-1)
            log_chances += contests.unbind()
            losses.append(-contests[:, 0].mean())
        return Batch(torch.stack(losses).mean(), log_chances, [0] * len(log_chances), model.parameters)

    def validate(self, model: Fixed, number: int, last: tuple[int, Fitted] | None) -> tuple[Fitted, float]:
        """All clients test the same round, so one that training harms falls back on the untrained model."""
        own = self._validation_map(model)
        if not (self.settings.rank.fallback and self.backbone.has_head):
            return {"fell_back": False}, own
        first = (
            last[1]["untrained_map"] if last else self._validation_map(untrained(model)) if number else own
        )
        return {"fell_back": own < first, "untrained_map": first}, max(own, first)

    def finalise(self, model: Fixed, number: int, fitted: Fitted) -> Fitted:
        questions = self._whole(self.shard.val)
        calibration = calibrate(_rank(questions, score_all(in_use(model, fitted), questions)))
        return self._with_given_threshold(fitted | asdict(calibration))

    def adapt(self, model: Fixed, fitted: Fitted, refit: bool) -> tuple[Fixed, Fitted]:
        return model, self._with_given_threshold(fitted)

    def test(self, model: Fixed, fitted: Fitted) -> Tested:
        questions, calibration = self._whole(self.shard.test), Calibration.of(fitted)
        scores = list(score_all(in_use(model, fitted), questions))
        rows, ranked = list(prediction_rows(questions, scores, calibration)), _rank(questions, scores)
        searched = _rank(questions, map(Keywords(questions).scores, questions))
        floor = [score_ranking(one.labels) for one in searched]
        figures = calibration_figures(
            np.array([row["confidence"] for row in rows]), np.array([one.labels[0] for one in ranked], float)
        )
        notes = _uncounted(rows) | triggering_figures(calibration, ranked)
        if fitted["fell_back"]:
            notes["Kept the untrained model, which was better on validation"] = 1
        return Tested(
            rows,
            [row["group"] for row in rows],
            {key: [one[key] for one in floor] for key in floor[0]},
            figures | {"notes": notes},
        )

    @cached_property
    def _lists(self) -> list[Question]:
        lists = training_lists(self.lessons, self.settings.rank.negatives)
        if not lists:
            raise InputError(
                f"client '{self.shard.name}' has no training question with a correct and a wrong candidate"
            )
        return lists

    def _validation_map(self, model: Fixed) -> float:
        counted = [question for question in self._whole(self.shard.val) if question.counts]
        counted = shortlisted(counted, self.settings.rank.shortlist)
        ranked = _rank(counted, score_all(model, counted))
        return float(np.mean([score_ranking(one.labels)["map"] for one in ranked]))

    def _with_given_threshold(self, fitted: Fitted) -> Fitted:
        given = self.settings.rank.threshold
        return fitted if given is None else fitted | {"threshold": given}

    def _whole(self, questions: Sequence[Question]) -> list[Question]:
        return against_whole_faq(questions, self.shard.items)

    def _pairs(self, question: Question) -> list[Tokens]:
        return pair_up(self.backbone.tokenizer, question, self.settings.rank.pair_tokens)


def _rank(questions: Sequence[Question], scores: Iterable[np.ndarray]) -> list[Ranked]:
    return [Ranked.of(own, question.labels) for question, own in zip(questions, scores, strict=True)]


def _uncounted(rows: Sequence[dict[str, Any]]) -> dict[str, float]:
    answerable = [row for row in rows if row["references"]]
    notes: dict[str, float] = {"Questions without a correct candidate": len(rows) - len(answerable)}
    if trivial := sum(not row["counted"] for row in answerable):
        notes["Questions with only correct candidates"] = trivial
        notes["MAP with those too"] = float(np.mean([row["map"] for row in answerable]))
    return notes
