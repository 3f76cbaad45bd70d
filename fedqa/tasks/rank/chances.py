"""From scores to the chance of being correct, and when to answer "none of these"."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from fedqa.scores.ranking import best_first
from fedqa.tasks.task import Fitted

FITTED_RANKS = 5
"""Chances are fitted on each question's best candidates, as those are the ones that get shown."""
FEW_UNANSWERABLE = 0.1
"""Below this share of questions without a correct candidate, more are made by withholding."""


class Ranked(NamedTuple):
    """One question's candidates, best first."""

    scores: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, labels: np.ndarray) -> "Ranked":
        order = best_first(scores)
        return cls(scores[order], labels[order])


@dataclass(frozen=True)
class Calibration:
    """chance = sigmoid(own · score + relative · log softmax(scores, none) + bias)

    Both weights are positive, so chances keep the order of the scores. Several candidates can be correct,
    or none, so they need not sum to 1.
    """

    own: float = 0.3
    relative: float = 0.5
    bias: float = 0.0
    none: float = -math.inf
    """The score of "none of these". Without that rival, a lone candidate wins the softmax, however bad."""
    threshold: float = 0.0
    """Where the best candidate's chance is lower, the answer is "none of these"."""

    @classmethod
    def of(cls, fitted: Fitted) -> "Calibration":
        return cls(*(fitted[field.name] for field in fields(cls)))

    def chances(self, scores: np.ndarray) -> np.ndarray:
        total = np.logaddexp(np.logaddexp.reduce(scores), self.none)
        logits = self.own * scores + self.relative * (scores - total) + self.bias
        return np.exp(-np.logaddexp(0, -logits))


def calibrate(questions: Sequence[Ranked]) -> Calibration:
    calibration, trials = _fit_chances(questions), with_unanswerable(questions)
    chances, correct, answerable = _best_candidates(calibration, trials)
    # Halfway between neighbours, as a threshold on one of them would fit that question alone.
    levels = np.unique(chances)
    thresholds = [0, *(levels[1:] + levels[:-1]) / 2]
    best = max(thresholds, key=lambda threshold: _f1(chances >= threshold, correct, answerable))
    return replace(calibration, threshold=float(best))


def with_unanswerable(questions: Sequence[Ranked]) -> list[Ranked]:
    """Where few lack a correct candidate, each of the others comes once more, without its correct ones."""
    if np.mean([not one.labels.any() for one in questions]) >= FEW_UNANSWERABLE:
        return list(questions)
    clean = (one for one in questions if one.labels.any() and not one.labels.all())
    return [*questions, *(Ranked(scores[~labels], labels[~labels]) for scores, labels in clean)]


def triggering_figures(calibration: Calibration, questions: Sequence[Ranked]) -> dict[str, float]:
    """How well it decides between answering and "none of these", from 0 to 100."""
    trials = with_unanswerable(questions)
    chances, correct, answerable = _best_candidates(calibration, trials)
    answered = chances >= calibration.threshold
    shares = {
        "Answers given that are correct, %": correct[answered],
        "Answerable questions answered correctly, %": (answered & correct)[answerable],
        "Unanswerable questions given “none of these”, %": ~answered[~answerable],
    }
    return {
        "Answer-triggering F1": 100 * _f1(answered, correct, answerable),
        "Answer-triggering F1 of always answering": 100 * _f1(np.ones_like(answered), correct, answerable),
        **{label: 100 * float(hits.mean()) for label, hits in shares.items() if len(hits)},
        "Unanswerable questions made by withholding": len(trials) - len(questions),
    }


@torch.enable_grad()
def _fit_chances(questions: Sequence[Ranked]) -> Calibration:
    """Logistic regression, with a prior around the defaults for a client that has few questions.

    Long lists say little about `none`. Its prior is the joint score of a usual question's wrong candidates,
    so that a short list is judged as if it had such rivals.
    """
    rows = [
        (score, np.logaddexp.reduce(one.scores), label)
        for one in questions
        for score, label in zip(one.scores[:FITTED_RANKS], one.labels, strict=False)
    ]
    scores, totals, labels = torch.from_numpy(np.array(rows, float)).T
    wrong = [np.logaddexp.reduce(one.scores[~one.labels]) for one in questions if not one.labels.all()]
    rivals = float(np.median(wrong) if wrong else scores.min())
    prior = torch.tensor([Calibration.own, Calibration.relative], dtype=torch.double)
    spreads = torch.tensor([1, 1, 4, 3])
    change = torch.zeros(4, dtype=torch.double, requires_grad=True)
    optimiser = torch.optim.LBFGS([change], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        own, relative = prior * change[:2].exp()
        logits = own * scores + relative * (scores - totals.logaddexp(rivals + change[3])) + change[2]
        penalty = (change / spreads).square().sum() / 2
        total = binary_cross_entropy_with_logits(logits, labels) + penalty / len(labels)
        total.backward()
        return total.detach()

    optimiser.step(loss)
    own, relative = (prior * change[:2].exp()).tolist()
    return Calibration(own, relative, change[2].item(), rivals + change[3].item())


def _best_candidates(calibration: Calibration, questions: Sequence[Ranked]) -> tuple[np.ndarray, ...]:
    """Each one's chance, whether it is correct, and whether any is."""
    rows = [(calibration.chances(scores)[0], labels[0], labels.any()) for scores, labels in questions]
    return tuple(map(np.array, zip(*rows, strict=True)))


def _f1(answered: np.ndarray, correct: np.ndarray, answerable: np.ndarray) -> float:
    """WikiQA's: precision is over the answers given, and recall over the questions that have one."""
    return float(2 * (answered & correct).sum() / max(1, answered.sum() + answerable.sum()))
