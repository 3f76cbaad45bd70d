"""What one client does with each kind of request. It holds nothing between them but files."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from clients.state import PrivateState
from clients.testing import aggregate, tabulate
from clients.training import Hearsay, gold_hearsay, predicted_hearsay, train, with_proximal_term
from fedqa.compression import layout
from fedqa.config import Settings
from fedqa.data.dialogue import Dialogue, Shard
from fedqa.data.shards import shard_digest
from fedqa.errors import RunError
from fedqa.files import write_json, write_json_lines
from fedqa.methods import find_method
from fedqa.methods.method import ClientRound, Loss
from fedqa.model.backbone import Backbone
from fedqa.model.trainable import Trainable
from fedqa.payload import Payload, Weights, write_payload
from fedqa.report.client import write_client_report
from fedqa.seeds import derive_seed
from fedqa.selection.policies import POLICIES
from fedqa.tasks.reading.condition import describe_client, has_polar_answers
from fedqa.tasks.reading.conversation import converse
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.finished import pack_model
from fedqa.tasks.reading.fitting import calibrate, choose_threshold, mean_f1, score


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
        if not _has_history((*shard.train, *shard.val, *shard.test, *pool)):
            selection = settings.selection.model_copy(update={"turns": 0, "step2_round": None})
            settings = settings.model_copy(update={"history": "none", "selection": selection})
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
            self.state.save_hearsay(hearsay)
            update = self._train(number + 1, weights, memory, hearsay)
        self.state.prune(number, best)
        return Payload({"score": validation_score}, update)

    def finish(self, number: int, shared: Weights) -> Payload:
        """Tests round `number`'s model, and writes what the client keeps."""
        model = self._fix(*self._recall(number, shared))
        calibration = self._final_calibration(model, number)
        passages = list(dict.fromkeys(dialogue.passage for dialogue in self.shard.test))
        rows, extras = tabulate(converse(model.read, self.settings, calibration, self.shard.test), passages)
        untrained = None
        if self.backbone.pretrained.has_head and (number == 0 or self.settings.test_untrained):
            untrained = [row["f1"] for row in rows] if number == 0 else self._test_untrained()
        scores = aggregate(rows, extras, untrained)
        scores["turns"] = count_turns(self.shard)

        labels = {"name": self.shard.name, "round": number}
        labels |= {"method": self.settings.method, "history": self.settings.history}
        write_json_lines(self.folder / "predictions.jsonl", rows)
        write_json(self.folder / "passages.json", passages)
        write_json(self.folder / "scores.json", labels | scores)
        write_payload(self.folder / "model.bin", pack_model(model, calibration))
        write_client_report(self.folder)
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
        download = self.method.split(weights)[0]

        def fit(start: Weights, loss: Loss | None = None) -> Weights:
            self._trainable.assign(weights | start)
            chosen = loss or with_proximal_term(self.method.loss, download, self.settings.train.proximal)
            train(self._trainable, self.backbone, self.settings, self._lessons, hearsay, seed, chosen)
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
        step2 = self.settings.selection.step2_round
        in_step2 = step2 is not None and number >= step2 and not POLICIES[self.settings.history].uses_gold
        return self.state.hearsay() if in_step2 else gold_hearsay(self._lessons)

    def validate(self, model: Model, number: int) -> tuple[Calibration, float]:
        read, dialogues = model.remembering(), self.shard.val
        if number:
            start = self.state.calibration(number - 1)
        else:
            start = Calibration(polar=has_polar_answers(self.shard.train))
        calibration = calibrate(read, self.settings, start, dialogues)
        # Scored before the best of five is taken, which would flatter these rounds over the others.
        validation_score = mean_f1(list(converse(read, self.settings, calibration, dialogues)))
        if self._chooses_threshold(number):
            calibration = choose_threshold(read, self.settings, calibration, dialogues)
        self.state.save_calibration(number, calibration)
        return calibration, validation_score

    def _chooses_threshold(self, number: int) -> bool:
        return number + 1 == self.settings.selection.step2_round

    def _final_calibration(self, model: Model, number: int) -> Calibration:
        calibration = self.state.calibration(number)
        if self._chooses_threshold(number):
            return calibration
        return choose_threshold(model.remembering(), self.settings, calibration, self.shard.val)

    def _test_untrained(self) -> list[float]:
        model = self._fix(self._first, {})
        turns = converse(model.read, self.settings, self._final_calibration(model, 0), self.shard.test)
        return [score(turn).f1 for turn in turns]


def count_turns(shard: Shard) -> dict[str, int]:
    splits = {"train": shard.train, "val": shard.val, "test": shard.test}
    return {name: sum(len(dialogue.turns) for dialogue in split) for name, split in splits.items()}


def introduce(shard: Shard) -> dict[str, Any]:
    has_history = _has_history((*shard.train, *shard.val, *shard.test))
    return {"turns": count_turns(shard), "digest": shard_digest(shard), "has_history": has_history}


def _has_history(dialogues: Sequence[Dialogue]) -> bool:
    return any(len(dialogue.turns) > 1 for dialogue in dialogues)
