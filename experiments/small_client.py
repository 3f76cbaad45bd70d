"""How well a client could calibrate a finished run's model on only a few validation turns.

    python -m experiments.small_client runs/first --turns 20

Each client fits its temperature and calibrator on the first turns of its validation dialogues, in seeded
orders. Every fit is scored on the client's test answers, which stay as the run gave them.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from experiments.commands.options import add_setting_options, changes_from
from experiments.export import finished_run
from experiments.reading_only import require_reading
from fedqa.config import Settings
from fedqa.data.shards import load_shards
from fedqa.experiment import load_settings
from fedqa.model.encoder import load_encoder
from fedqa.model.finished import replaced_parts, unpack_model
from fedqa.model.hardware import use_threads
from fedqa.payload import read_payload
from fedqa.selection.calibration import CORRECT_F1, calibration_figures
from fedqa.selection.policies import answering_policy
from fedqa.tasks.reading.conversation import Answered, converse
from fedqa.tasks.reading.decoding import Calibration, predict
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.fitting import counted, fit_confidence, score

DRAWS = 20
ERRORS = ("ece", "perfect_ece", "brier", "constant_brier")


def calibrate_on_few(run: Path, settings: Settings, turns: int) -> dict[str, Any]:
    require_reading(settings.task, "experiments.small_client")
    use_threads(settings)
    policy, backbone, clients = answering_policy(settings), None, {}
    for shard in load_shards(settings.data):
        packed = read_payload(run / "clients" / shard.name / "model.bin")
        backbone = backbone or load_encoder(settings, packed.fields["revision"], replaced_parts(packed))
        read = Model.of(unpack_model(packed, settings, backbone)).read
        own = Calibration(**packed.fields["calibration"])
        val = [list(converse(read, settings, own, [dialogue])) for dialogue in shard.val]
        few = [fit_confidence(_draw(val, turns, seed), own, settings.selection) for seed in range(DRAWS)]
        fits = {
            "uncalibrated": [replace(own, confidence_temperature=1, calibrator=())],
            "few_turns_temperature_alone": [replace(fit, calibrator=()) for fit in few],
            "few_turns": few,
            "all_turns": [fit_confidence(list(chain(*val)), own, settings.selection)],
        }
        test = counted(list(converse(read, settings, own, shard.test)))
        confidences = {
            way: np.array(
                [[predict(turn.evidence, fit, policy).confidence for turn in test] for fit in draws]
            )
            for way, draws in fits.items()
        }
        clients[shard.name] = confidences, np.array([score(turn).f1 >= CORRECT_F1 for turn in test])
    by_client, correct = zip(*clients.values(), strict=True)
    pooled = {way: np.hstack([own[way] for own in by_client]) for way in by_client[0]}
    return {
        "clients": {name: _errors(*own) for name, own in clients.items()},
        "pooled": _errors(pooled, np.hstack(correct)),
    }


def _draw(dialogues: Sequence[Sequence[Answered]], turns: int, seed: int) -> list[Answered]:
    """Whole dialogues, as a small client has them: their turns are more alike than others."""
    order = np.random.default_rng(seed).permutation(len(dialogues))
    return list(islice(chain.from_iterable(dialogues[place] for place in order), turns))


def _errors(confidences: Mapping[str, np.ndarray], correct: np.ndarray) -> dict[str, dict[str, float]]:
    """For each way to calibrate, the means over its [draws, turns]."""
    figures = {way: [calibration_figures(one, correct) for one in own] for way, own in confidences.items()}
    return {way: {key: fmean(one[key] for one in own) for key in ERRORS} for way, own in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", type=finished_run, metavar="DIR")
    parser.add_argument("--turns", type=int, default=20)
    add_setting_options(parser)
    options = parser.parse_args()
    given = load_settings(options.run / "config.toml", changes=changes_from(options))
    print(json.dumps(calibrate_on_few(options.run, given, options.turns), indent=1))
