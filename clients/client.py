"""What one client does with each kind of request. It holds nothing between them but files."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from clients.state import NEVER, PrivateState
from clients.testing import count_turns, examine
from clients.training import (
    Hearsay,
    gold_hearsay,
    predicted_hearsay,
    step2_progress,
    train,
    with_proximal_term,
)
from fedqa.compression import layout
from fedqa.config import Settings
from fedqa.data.dialogue import Dialogue, Shard
from fedqa.data.shards import shard_digest
from fedqa.errors import RunError
from fedqa.methods import find_method
from fedqa.methods.method import ClientRound, Loss
from fedqa.model.backbone import Backbone
from fedqa.model.trainable import Trainable
from fedqa.payload import Payload, Weights
from fedqa.seeds import derive_seed
from fedqa.selection.policies import training_policy
from fedqa.tasks.reading.condition import describe_client, has_polar_answers
from fedqa.tasks.reading.conversation import converse
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.fitting import calibrate, choose_threshold, fit_precision, mean_f1, score


class Client:
    """`pool` holds every client's training dialogues, for a method that pools them."""

    def __init__(
        self,
        shard: Shard,
        settings: Settings,
        backbone: Backbone,
        folder: Path,
        pool: Sequence[Dialogue] = (),
    ) -> None:
        settings = own_settings(settings, (*shard.train, *shard.val, *shard.test, *pool))
        self.shard, self.settings, self.backbone, self.folder = shard, settings, backbone, folder
        self.method, self.state = find_method(settings), PrivateState(folder)
        self._lessons, self._learner = (pool, "") if pool else (shard.train, shard.name)

    def open(self, send_weights: bool) -> Payload:
        seed = derive_seed(self.settings.seed, "context", self._learner)
        self.state.save_condition(describe_client(self.backbone, self.settings, self._lessons, seed))
        return Payload({}, self.first_shared() if send_weights else {})

    def first_shared(self) -> Weights:
        return self.method.split(self._first)[0]

    def take_round(self, number: int, shared: Weights, trains: bool, best: int) -> Payload:
        """Validates round `number`'s model and, if asked, trains round `number` + 1 from it."""
        weights, memory = self._recall(number, shared)
        model = self._fix(weights, memory)
        hearsay = self._known_hearsay(number + 1) if trains else None
        # Training comes first where it can: a run on large data then shows at once that it trains.
        update = self._train(number + 1, weights, memory, hearsay) if hearsay else {}
        calibration, validation_score = self.validate(model, number)
        if trains and not hearsay:
            hearsay = predicted_hearsay(model.read, self.settings, calibration, self._lessons)
            self.state.save_hearsay(number + 1, hearsay)
            update = self._train(number + 1, weights, memory, hearsay)
        self.state.prune(number, best)
        return Payload({"score": validation_score}, update)

    def finish(self, number: int, shared: Weights) -> Payload:
        """Tests round `number`'s model, and writes what the client keeps."""
        model = self._fix(*self._recall(number, shared))
        calibration = self._final_calibration(model, number)
        untrained = None
        if number and self.backbone.pretrained.has_head and self.settings.test_untrained:
            untrained = self._test_untrained()
        scores = examine(model, calibration, self.shard, self.folder, number, untrained)
        return Payload(
            {"scores": scores, "trainable": sum(map(torch.numel, self._trainable.trained.values()))}
        )

    @cached_property
    def _trainable(self) -> Trainable:
        return Trainable(self.settings, self.backbone, self.state.condition(self.backbone.device))

    @cached_property
    def _first(self) -> Weights:
        """Read before anything is assigned, as every assignment needs it."""
        return self._trainable.weights()

    def _recall(self, number: int, shared: Weights) -> tuple[Weights, Weights]:
        private, memory = self.state.weights(number)
        return self._first | private | shared, memory

    def _fix(self, weights: Weights, memory: Weights) -> Model:
        self._trainable.assign(self._first | self.method.personalise(weights, memory))
        return Model.of(self.settings, self.backbone, self._trainable)

    def _train(self, number: int, weights: Weights, memory: Weights, hearsay: Hearsay) -> Weights:
        seed = derive_seed(self.settings.seed, "training", self._learner, number)
        download, progress = self.method.split(weights)[0], step2_progress(self.settings, number)

        def fit(start: Weights, loss: Loss | None = None) -> Weights:
            self._trainable.assign(weights | start)
            chosen = loss or with_proximal_term(self.method.loss, download, self.settings.train.proximal)
            train(
                self._trainable, self.backbone, self.settings, self._lessons, hearsay, seed, chosen, progress
            )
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

    def _known_hearsay(self, number: int) -> Hearsay | None:
        in_step2 = step2_progress(self.settings, number)
        return self.state.hearsay(number) if in_step2 else gold_hearsay(self._lessons)

    def validate(self, model: Model, number: int) -> tuple[Calibration, float]:
        read, dialogues = model.remembering(), self.shard.val
        if (last := self.state.last_calibrated(number - 1)) != NEVER:
            start = self.state.calibration(last)
        else:
            start = Calibration(polar=has_polar_answers(self.shard.train))
        calibration = calibrate(read, self.settings, start, dialogues)
        # Scored before the best of five is taken, which would flatter these rounds over the others.
        validation_score = mean_f1(list(converse(read, self.settings, calibration, dialogues)))
        if any(map(self._chooses_threshold, range(last + 1, number + 1))):  # it may have missed that round
            calibration = choose_threshold(read, self.settings, calibration, dialogues)
        self.state.save_calibration(number, calibration)
        return calibration, validation_score

    def _chooses_threshold(self, number: int) -> bool:
        return number + 1 == self.settings.selection.step2_round

    def _final_calibration(self, model: Model, number: int) -> Calibration:
        if self.state.last_calibrated(number) != number:  # it was absent
            self.validate(model, number)
        read, calibration = model.remembering(), self.state.calibration(number)
        if not self._chooses_threshold(number):
            calibration = choose_threshold(read, self.settings, calibration, self.shard.val)
        return fit_precision(read, self.settings, calibration, self.shard.val)

    def _test_untrained(self) -> list[float]:
        model = self._fix(self._first, {})
        turns = converse(model.read, self.settings, self._final_calibration(model, 0), self.shard.test)
        return [score(turn).f1 for turn in turns]


def own_settings(settings: Settings, dialogues: Sequence[Dialogue]) -> Settings:
    """A client whose dialogues all have one turn uses no history."""
    if _has_history(dialogues):
        return settings
    # The run's training policy stays named, as it decides which weights the head has.
    idle = {"turns": 0, "step2_round": None, "train_history": training_policy(settings).name}
    selection = settings.selection.model_copy(update=idle)
    return settings.model_copy(update={"history": "none", "selection": selection})


def introduce(shard: Shard) -> dict[str, Any]:
    has_history = _has_history((*shard.train, *shard.val, *shard.test))
    return {"turns": count_turns(shard), "digest": shard_digest(shard), "has_history": has_history}


def _has_history(dialogues: Sequence[Dialogue]) -> bool:
    return any(len(dialogue.turns) > 1 for dialogue in dialogues)
