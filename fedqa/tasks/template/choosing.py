"""A finished model's chances for each template, and its rows of predictions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from fedqa.data.splits import passage_key
from fedqa.data.template.question import Question
from fedqa.graph.templates import TEMPLATES, Template
from fedqa.model.trainable import Fixed
from fedqa.tasks.template.features import features_of
from fedqa.tasks.template.head import template_logits

QUESTIONS_IN_A_PASS = 64


@torch.no_grad()
def read_logits(model: Fixed, questions: Sequence[str]) -> np.ndarray:
    """[questions, templates]"""
    features = features_of(model.backbone, model.settings)
    prepared = features.prepare(tuple(questions))
    logits = np.zeros((len(questions), len(TEMPLATES)))
    for first in range(0, len(questions), QUESTIONS_IN_A_PASS):
        batch = slice(first, first + QUESTIONS_IN_A_PASS)
        logits[batch] = template_logits(features(prepared[batch], model.patch), model.head).cpu().numpy()
    return logits


def chances_of(logits: np.ndarray, temperature: float | np.ndarray) -> np.ndarray:
    return torch.from_numpy(logits / temperature).softmax(-1).numpy()


def ranked(chances: np.ndarray) -> list[Template]:
    return [TEMPLATES[place] for place in np.argsort(-chances, kind="stable")]


def scores(ranking: Sequence[Template], gold: Template | None) -> dict[str, float]:
    return {"accuracy": 100.0 * (gold in ranking[:1]), "top_2": 100.0 * (gold in ranking[:2])}


def prediction_rows(
    model: Fixed, temperature: float, questions: Sequence[Question]
) -> Iterator[dict[str, Any]]:
    groups: dict[int, int] = {}
    logits = read_logits(model, [question.text for question in questions])
    for question, chances in zip(questions, chances_of(logits, temperature), strict=True):
        ranking, gold = ranked(chances), question.template
        row = {
            "dialogue": question.id,
            "id": question.id,
            "group": groups.setdefault(passage_key(question.group), len(groups)),
            "question": question.text,
            "answer": str(ranking[0]),
            "references": [str(gold or "fits no template")] if question.query else [],
            "confidence": float(chances.max()),
            "templates": [template.number for template in ranking[:2]],
        }
        if question.query:
            row |= {"gold_template": gold and gold.number, "counted": bool(gold)} | scores(ranking, gold)
        yield row
