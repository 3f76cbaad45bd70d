"""Choosing templates as a client's task."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import nll_loss

from fedqa.data.template.question import Question
from fedqa.errors import InputError
from fedqa.graph.templates import TEMPLATES
from fedqa.methods.method import Batch
from fedqa.model.condition import describe
from fedqa.model.hypernetwork import Condition
from fedqa.model.trainable import Fixed, Trainable
from fedqa.scores.turn import counting
from fedqa.selection.calibration import calibration_figures, fit_temperature
from fedqa.systems.template import TEMPLATE
from fedqa.tasks.task import Fitted, Step, Task, Tested
from fedqa.tasks.template.choosing import chances_of, prediction_rows, ranked, read_logits, scores
from fedqa.tasks.template.features import Features, features_of
from fedqa.tasks.template.head import TemplateHead, template_logits


class Lesson(NamedTuple):
    prepared: Any
    label: int


class Templating(Task[Question]):
    """A question that fits no template neither trains nor validates, and in the test it is not counted."""

    def describe(self, seed: int) -> Condition:
        texts, labels = _labelled(self.lessons)
        if not texts:
            raise InputError(
                f"client '{self.shard.name}' has no training question whose query fits a template; "
                "give it more data, or set data.client_count to deal the questions to fewer clients"
            )
        return describe(
            self.backbone, _counts(labels), texts, lambda text: self._features.prepare((text,))[0], seed
        )

    def trainable(self, condition: Condition) -> Trainable:
        width, own_prior = self._features.width, self.settings.template.own_prior
        return Trainable(
            self.settings,
            self.backbone,
            condition,
            lambda random: TemplateHead(width, condition.counts, own_prior, random),
        )

    def examples(self, number: int, hearsay: Any) -> list[Lesson]:
        texts, labels = _labelled(self.lessons)
        return list(map(Lesson, self._features.prepare(texts), labels))

    def optimiser(self, groups: list[dict[str, Any]], number: int) -> torch.optim.Optimizer:
        own = self.settings.template
        slowed = [group | {"lr": group["lr"] * own.decay ** (number - 1)} for group in groups]
        return torch.optim.Adam(slowed, weight_decay=own.weight_decay, fused=True)

    def batch(self, model: Trainable, examples: Sequence[Lesson], step: Step) -> Batch:
        (patch, head), labels = model(), [lesson.label for lesson in examples]
        features = self._features([lesson.prepared for lesson in examples], patch)
        log_chances = template_logits(features, head).log_softmax(-1)
        loss = nll_loss(log_chances, torch.tensor(labels, device=self.backbone.device))
        return Batch(loss, list(log_chances), labels, model.parameters)

    def validate(self, model: Fixed, number: int, last: tuple[int, Fitted] | None) -> tuple[Fitted, float]:
        texts, labels = _labelled(self.shard.val)
        logits = read_logits(model, texts)
        correct = logits.argmax(1) == labels
        temperature = self.settings.selection.temperature or fit_temperature(
            lambda temperatures: chances_of(logits[:, None], temperatures[:, None]).max(-1), correct
        )
        return {"temperature": temperature}, 100 * float(correct.mean())

    def adapt(self, model: Fixed, fitted: Fitted, refit: bool) -> tuple[Fixed, Fitted]:
        return model, self.validate(model, 0, None)[0] if refit else fitted

    def test(self, model: Fixed, fitted: Fitted) -> Tested:
        rows = list(prediction_rows(model, fitted["temperature"], self.shard.test))
        commonest = ranked(_counts(_labelled(self.lessons)[1]))
        floors = [scores(commonest, question.template) for question in self.shard.test]
        confidence, accuracy = (np.array([row[key] for row in rows]) for key in ("confidence", "accuracy"))
        counted = counting(row["counted"] for row in rows)
        notes = {
            "Accuracy over all questions": float(accuracy.mean()),
            "Questions that fit no template": sum(not row["counted"] for row in rows),
        }
        return Tested(
            rows,
            [row["group"] for row in rows],
            {key: [floor[key] for floor in floors] for key in TEMPLATE.scores},
            calibration_figures(confidence[counted], accuracy[counted] / 100) | {"notes": notes},
        )

    @cached_property
    def _features(self) -> Features:
        return features_of(self.backbone, self.settings)


def _labelled(questions: Sequence[Question]) -> tuple[tuple[str, ...], list[int]]:
    """Those that fit a template, and its place."""
    pairs = [
        (question.text, TEMPLATES.index(question.template)) for question in questions if question.template
    ]
    return tuple(text for text, _ in pairs), [label for _, label in pairs]


def _counts(labels: Sequence[int]) -> np.ndarray:
    return np.bincount(labels, minlength=len(TEMPLATES))
