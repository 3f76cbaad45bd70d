"""Screens settings cheaply: the rounds' training alone, on gold history, then one validation pass.

    python -m experiments.screen --data FILE --set data.max_train=8 --try train.learning_rate=0.01 --try ""

Each --try holds changes separated by blanks. Every client trains in every round, weighted by its turns.
The test split is never read.
"""

import argparse
import time

import numpy as np
import torch

from clients.training import gold_hearsay, train
from experiments.commands.options import add_experiment_options, changes_from
from experiments.presets import resolve_settings
from fedqa.config import Settings
from fedqa.data.dialogue import Shard
from fedqa.data.shards import load_shards
from fedqa.experiment import parse_changes
from fedqa.methods import METHODS
from fedqa.model.backbone import Backbone
from fedqa.model.trainable import Trainable
from fedqa.seeds import derive_seed
from fedqa.tasks.reading.condition import describe_client
from fedqa.tasks.reading.conversation import converse
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.fitting import calibrate, mean_f1
from fedqa.tasks.reading.loss import target_outcomes
from strategies.aggregation import WeightedMean


def screen(settings: Settings) -> dict[str, float]:
    shards, backbone = load_shards(settings.data), Backbone(settings)
    models = [Trainable(settings, backbone, describe_client(backbone, settings, s.train, 0)) for s in shards]
    method, began = METHODS[settings.method], time.perf_counter()
    for number in range(1, 1 + settings.rounds * method.trains):
        mean = WeightedMean(method.split(models[0].weights(), bool(settings.train.share_head))[0])
        for shard, model in zip(shards, models, strict=True):
            seed = derive_seed(settings.seed, "training", shard.name, number)
            train(model, backbone, settings, shard.train, gold_hearsay(shard.train), seed)
            shared, _ = method.split(model.weights(), bool(settings.train.share_head))
            mean.add(shard.name, shared, sum(len(dialogue.turns) for dialogue in shard.train))
        for model in models:
            model.assign(mean.result())
    trained = time.perf_counter()
    fixed = [Model.of(settings, backbone, model) for model in models]
    f1, loss = np.mean([_validate(model, shard) for model, shard in zip(fixed, shards, strict=True)], axis=0)
    return {"f1": f1, "loss": loss, "train_s": trained - began, "validate_s": time.perf_counter() - trained}


def _validate(model: Model, shard: Shard) -> tuple[float, float]:
    read = model.remembering()
    calibration = calibrate(read, model.settings, Calibration(polar=True), shard.val)
    turns = list(converse(read, model.settings, calibration, shard.val))
    losses = []
    for turn in turns:
        if turn.turn.answer:
            chances = torch.from_numpy(turn.evidence.logits[0]).log_softmax(-1)
            losses.append(-chances[(0, 1), target_outcomes(turn.evidence.passage, turn.turn.answer)].mean())
    return mean_f1(turns), float(np.mean(losses))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_experiment_options(parser)
    parser.add_argument("--try", action="append", dest="trials", required=True, metavar="CHANGES")
    options = parser.parse_args()
    for trial in options.trials:
        changes = changes_from(options) | parse_changes(trial.split()) | {"history": "gold"}
        result = screen(resolve_settings(options.experiment, options.data, changes))
        print(
            *(f"{key} {value:.3f}" for key, value in result.items()),
            trial or "defaults",
            sep="  ",
            flush=True,
        )
