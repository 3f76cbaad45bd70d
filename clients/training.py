"""One round of a client's training."""

from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from fedqa.config import TrainSettings
from fedqa.methods.method import Loss
from fedqa.model.trainable import Trainable
from fedqa.payload import Weights
from fedqa.tasks.task import Step, Task


def with_proximal_term(loss: Loss, download: Weights, mu: float) -> Loss:
    """FedProx (Li et al. 2020)."""
    return (lambda batch: loss(batch) + mu / 2 * batch.distance(download)) if mu else loss


def train(
    model: Trainable,
    task: Task[Any],
    number: int,
    hearsay: Any,
    seed: int,
    loss: Loss = lambda batch: batch.loss,
) -> None:
    settings, examples, random = (
        task.settings.train,
        task.examples(number, hearsay),
        np.random.default_rng(seed),
    )
    optimiser = task.optimiser(_groups(model, settings), number)
    order = np.concatenate([task.order(examples, random) for _ in range(settings.epochs)])
    firsts = range(0, len(order), settings.batch_size)
    with torch.random.fork_rng():
        torch.manual_seed(seed)  # for a backbone that trains with dropout
        for first in tqdm(firsts, "training", unit="step", delay=20, leave=False, disable=None):
            chosen = [examples[place] for place in order[first : first + settings.batch_size]]
            loss(task.batch(model, chosen, Step(number, first / len(order), random))).backward()
            torch.nn.utils.clip_grad_norm_(model.trained.values(), 1.0)
            optimiser.step()
            optimiser.zero_grad()


def _groups(model: Trainable, settings: TrainSettings) -> list[dict[str, Any]]:
    groups: dict[float, list[torch.Tensor]] = {}
    for name, parameter in model.parameters.items():
        rate = settings.head_learning_rate if name.startswith("head.") else settings.learning_rate
        parameter.requires_grad_(rate > 0 and name in model.trained)
        groups.setdefault(rate, []).append(parameter)
    return [{"params": group, "lr": rate} for rate, group in groups.items()]
