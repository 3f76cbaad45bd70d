"""What one client does with each kind of request. It holds nothing between them but files."""

from pathlib import Path
from typing import Any

import numpy as np

from clients.state import PrivateState
from clients.testing import aggregate, tabulate
from clients.training import Hearsay, gold_hearsay, predicted_hearsay, train
from fedqa.config import Settings
from fedqa.data.dialogue import Shard
from fedqa.data.shards import shard_digest
from fedqa.errors import RunError
from fedqa.files import write_json, write_json_lines
from fedqa.methods import METHODS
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
    def __init__(self, shard: Shard, settings: Settings, backbone: Backbone, folder: Path) -> None:
        if not _has_history(shard):
            selection = settings.selection.model_copy(update={"turns": 0, "step2_round": None})
            settings = settings.model_copy(update={"history": "none", "selection": selection})
        self.shard, self.settings, self.backbone, self.folder = shard, settings, backbone, folder
        self.state = PrivateState(folder)

    def open(self, send_weights: bool) -> Payload:
        seed = derive_seed(self.settings.seed, "context", self.shard.name)
        self.state.save_condition(describe_client(self.backbone, self.settings, self.shard.train, seed))
        return Payload({}, self._split(self.restore(0, {}))[0] if send_weights else {})

    def take_round(self, number: int, shared: Weights, trains: bool, best: int) -> Payload:
        """Validates round `number`'s model and, if asked, trains round `number` + 1 from it."""
        trainable = self.restore(number, shared)
        model = self.fix(trainable)
        hearsay = self._known_hearsay(number + 1) if trains else None
        # Training comes first where it can: a run on large data then shows at once that it trains.
        update = self._train(trainable, number + 1, hearsay) if hearsay else {}
        calibration, validation_score = self._validate(model, number)
        if trains and not hearsay:
            hearsay = predicted_hearsay(model.read, self.settings, calibration, self.shard.train)
            self.state.save_hearsay(hearsay)
            update = self._train(trainable, number + 1, hearsay)
        self.state.prune(number, best)
        return Payload({"score": validation_score}, update)

    def finish(self, number: int, shared: Weights) -> Payload:
        """Tests round `number`'s model, and writes what the client keeps."""
        model, calibration = self.fix(self.restore(number, shared)), self.state.calibration(number)
        if not self._chooses_threshold(number):
            calibration = choose_threshold(model.remembering(), self.settings, calibration, self.shard.val)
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
        return Payload({"scores": scores})

    def restore(self, number: int, shared: Weights) -> Trainable:
        trainable = Trainable(self.settings, self.backbone, self.state.condition(self.backbone.device))
        trainable.assign(self.state.weights(number) | shared)
        return trainable

    def fix(self, trainable: Trainable) -> Model:
        return Model.of(self.settings, self.backbone, trainable)

    def _train(self, trainable: Trainable, number: int, hearsay: Hearsay) -> Weights:
        seed = derive_seed(self.settings.seed, "training", self.shard.name, number)
        train(trainable, self.backbone, self.settings, self.shard.train, hearsay, seed)
        shared, private = self._split(trainable)
        if not all(np.isfinite(array).all() for array in (shared | private).values()):
            raise RunError("its weights are no longer finite; lower train.learning_rate")
        self.state.save_weights(number, private)
        return shared

    def _known_hearsay(self, number: int) -> Hearsay | None:
        step2 = self.settings.selection.step2_round
        in_step2 = step2 is not None and number >= step2 and not POLICIES[self.settings.history].uses_gold
        return self.state.hearsay() if in_step2 else gold_hearsay(self.shard.train)

    def _validate(self, model: Model, number: int) -> tuple[Calibration, float]:
        read, dialogues = model.remembering(), self.shard.val
        if number:
            start = self.state.calibration(number - 1)
        else:
            start = Calibration(polar=has_polar_answers(self.state.condition(self.backbone.device)))
        calibration = calibrate(read, self.settings, start, dialogues)
        # Scored before the best of five is taken, which would flatter these rounds over the others.
        validation_score = mean_f1(list(converse(read, self.settings, calibration, dialogues)))
        if self._chooses_threshold(number):
            calibration = choose_threshold(read, self.settings, calibration, dialogues)
        self.state.save_calibration(number, calibration)
        return calibration, validation_score

    def _chooses_threshold(self, number: int) -> bool:
        return number == 0 or number + 1 == self.settings.selection.step2_round

    def _test_untrained(self) -> list[float]:
        model = self.fix(self.restore(0, {}))
        turns = converse(model.read, self.settings, self.state.calibration(0), self.shard.test)
        return [score(turn).f1 for turn in turns]

    def _split(self, trainable: Trainable) -> tuple[Weights, Weights]:
        return METHODS[self.settings.method].split(trainable.weights(), bool(self.settings.train.share_head))


def count_turns(shard: Shard) -> dict[str, int]:
    splits = {"train": shard.train, "val": shard.val, "test": shard.test}
    return {name: sum(len(dialogue.turns) for dialogue in split) for name, split in splits.items()}


def introduce(shard: Shard) -> dict[str, Any]:
    return {"turns": count_turns(shard), "digest": shard_digest(shard), "has_history": _has_history(shard)}


def _has_history(shard: Shard) -> bool:
    return any(len(dialogue.turns) > 1 for dialogue in (*shard.train, *shard.val, *shard.test))
