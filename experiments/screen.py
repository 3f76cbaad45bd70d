"""Screens settings cheaply: the rounds' training on gold history, then one validation pass.

    python -m experiments.screen --data FILE --set data.max_train=8 --try train.learning_rate=0.01 --try ""

Each --try holds changes separated by blanks. It is a run like any other, but for what its clients skip:
the earlier rounds' validation, and the test split, which is never read.
"""

import argparse
import io
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from clients.client import Client
from clients.node import Node
from experiments.commands.options import add_experiment_options, changes_from
from experiments.engines.local import send_to
from experiments.presets import resolve_settings
from fedqa.config import Settings
from fedqa.experiment import parse_changes
from fedqa.methods import find_method
from fedqa.model.trainable import Fixed
from fedqa.systems import SYSTEMS
from fedqa.tasks.reading.condition import has_polar_answers
from fedqa.tasks.reading.conversation import converse
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.fitting import calibrate, mean_f1
from fedqa.tasks.reading.loss import target_outcomes
from fedqa.tasks.reading.task import Reading
from fedqa.tasks.task import Fitted, Task
from strategies.handshake import shake_hands
from strategies.loop import Server


def screen(settings: Settings) -> dict[str, float]:
    last, results = settings.rounds * bool(find_method(settings).trains), []

    class Hasty(Client):
        def validate(self, model: Fixed, number: int) -> tuple[Fitted, float]:
            if number == last:
                results.append(_validate(self.task, model, number))
            return {}, 0

    began, settings = time.perf_counter(), settings.model_copy(update={"history": "gold"})
    with tempfile.TemporaryDirectory() as scratch:
        send = send_to(Node(settings, Path(scratch), Hasty))
        Server(send, shake_hands(send, settings, Path(scratch)), Path(scratch), io.StringIO()).take_rounds()
    means = {key: float(np.mean([result[key] for result in results])) for key in results[0]}
    return means | {"seconds": time.perf_counter() - began}


def _validate(task: Task[Any], fixed: Fixed, number: int) -> dict[str, float]:
    if not isinstance(task, Reading):
        return {SYSTEMS[task.settings.task].key: task.validate(fixed, number, None)[1]}
    model, shard = Model.of(fixed), task.shard
    read = model.remembering()
    calibration = calibrate(read, model.settings, Calibration(has_polar_answers(shard.train)), shard.val)
    turns = list(converse(read, model.settings, calibration, shard.val))
    losses = []
    for turn in turns:
        if turn.turn.answer:
            chances = torch.from_numpy(turn.evidence.logits[0]).log_softmax(-1)
            losses.append(-chances[(0, 1), target_outcomes(turn.evidence.passage, turn.turn.answer)].mean())
    return {"f1": mean_f1(turns), "loss": float(np.mean(losses))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_experiment_options(parser)
    parser.add_argument("--try", action="append", dest="trials", required=True, metavar="CHANGES")
    options = parser.parse_args()
    for trial in options.trials:
        changes = changes_from(options) | parse_changes(trial.split())
        result = screen(resolve_settings(options.experiment, options.data, changes))
        print(
            *(f"{key} {value:.3f}" for key, value in result.items()),
            trial or "defaults",
            sep="  ",
            flush=True,
        )
