"""What one client does with each kind of request. It holds nothing between them but files."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from clients.state import NEVER, PrivateState
from clients.testing import examine
from clients.training import train, with_proximal_term
from fedqa.compression import layout
from fedqa.config import Settings
from fedqa.data.item import Item, Shard
from fedqa.data.shards import shard_digest
from fedqa.errors import RunError
from fedqa.methods import find_method
from fedqa.methods.method import ClientRound, Loss
from fedqa.model.encoder import Encoder
from fedqa.model.trainable import Fixed, Trainable
from fedqa.payload import Payload, Weights
from fedqa.seeds import derive_seed
from fedqa.tasks import task_class
from fedqa.tasks.task import Fitted


class Client:
    """`pool` holds every client's training items, for a method that pools them."""

    def __init__(
        self,
        shard: Shard,
        settings: Settings,
        backbone: Encoder,
        folder: Path,
        pool: Sequence[Item] = (),
    ) -> None:
        self.task = task_class(settings.task)(settings, backbone, shard, pool)
        self.settings, self.backbone, self.folder = self.task.settings, backbone, folder
        self.method, self.state = find_method(self.settings), PrivateState(folder)
        self._learner = "" if pool else shard.name

    def open(self, send_weights: bool) -> Payload:
        seed = derive_seed(self.settings.seed, "context", self._learner)
        self.state.save_condition(self.task.describe(seed))
        return Payload({}, self.first_shared() if send_weights else {})

    def first_shared(self) -> Weights:
        return self.method.split(self._first)[0]

    def take_round(self, number: int, shared: Weights, trains: bool, best: int) -> Payload:
        """Validates round `number`'s model and, if asked, trains round `number` + 1 from it."""
        weights, memory = self._recall(number, shared)
        model = self._fix(weights, memory)
        needs_hearsay = trains and self.task.needs_hearsay(number + 1)
        hearsay = self.state.hearsay(number + 1) if needs_hearsay else None
        waits = needs_hearsay and hearsay is None
        # Training comes first where it can: a run on large data then shows at once that it trains.
        update = self._train(number + 1, weights, memory, hearsay) if trains and not waits else {}
        fitted, validation_score = self.validate(model, number)
        if waits:
            self.state.save_hearsay(number + 1, self.task.hearsay(model, fitted))
            update = self._train(number + 1, weights, memory, self.state.hearsay(number + 1))
        self.state.prune(number, best)
        return Payload({"score": validation_score}, update)

    def finish(self, number: int, shared: Weights) -> Payload:
        """Tests round `number`'s model, and writes what the client keeps."""
        model = self._fix(*self._recall(number, shared))
        fitted, untrained = self._finalise(model, number), None
        if number and self.backbone.has_head and self.settings.test_untrained:
            first = self._fix(self._first, {})
            untrained = self.task.test(first, self._finalise(first, 0))
        scores = examine(self.task, model, fitted, self.folder, number, untrained)
        return Payload(
            {"scores": scores, "trainable": sum(map(torch.numel, self._trainable.trained.values()))}
        )

    @cached_property
    def _trainable(self) -> Trainable:
        return self.task.trainable(self.state.condition(self.backbone.device))

    @cached_property
    def _first(self) -> Weights:
        """Read before anything is assigned, as every assignment needs it."""
        return self._trainable.weights()

    def _recall(self, number: int, shared: Weights) -> tuple[Weights, Weights]:
        private, memory = self.state.weights(number)
        return self._first | private | shared, memory

    def _fix(self, weights: Weights, memory: Weights) -> Fixed:
        self._trainable.assign(self._first | self.method.personalise(weights, memory))
        return self._trainable.fixed()

    def _train(self, number: int, weights: Weights, memory: Weights, hearsay: Any) -> Weights:
        seed = derive_seed(self.settings.seed, "training", self._learner, number)
        download = self.method.split(weights)[0]

        def fit(start: Weights, loss: Loss | None = None) -> Weights:
            self._trainable.assign(weights | start)
            chosen = loss or with_proximal_term(self.method.loss, download, self.settings.train.proximal)
            train(self._trainable, self.task, number, hearsay, seed, chosen)
            return self._trainable.weights()

        own = ClientRound(number, weights, download, memory, fit)
        trained = {name: np.asarray(array, np.float32) for name, array in self.method.train(own).items()}
        if layout(trained) != layout(weights):
            raise RunError(
                f"the train of method={self.method.name} must return all the weights that it is given"
            )
        if not all(np.isfinite(array).all() for array in trained.values()):
            raise RunError("its weights are no longer finite; lower train.learning_rate")
        shared, private = self.method.split(trained)
        self.state.save_weights(number, private, own.memory)
        return shared

    def validate(self, model: Fixed, number: int) -> tuple[Fitted, float]:
        last = self.state.last_calibrated(number - 1)
        fitted, validation_score = self.task.validate(
            model, number, None if last == NEVER else (last, self.state.calibration(last))
        )
        self.state.save_calibration(number, fitted)
        return fitted, validation_score

    def _finalise(self, model: Fixed, number: int) -> Fitted:
        if self.state.last_calibrated(number) != number:  # it was absent
            self.validate(model, number)
        return self.task.finalise(model, number, self.state.calibration(number))


def introduce(shard: Shard) -> dict[str, Any]:
    has_history = any(item.size > 1 for item in shard.items)
    return {"turns": shard.count_turns(), "digest": shard_digest(shard), "has_history": has_history}
