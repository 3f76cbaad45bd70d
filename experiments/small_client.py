"""How well a client could calibrate a finished run's model on only a few validation turns.

    python -m experiments.small_client runs/first --turns 20

Each client fits its temperature and calibrator on the first turns of its validation dialogues, in seeded
orders. Every fit is scored on the client's test answers, which stay as the run gave them.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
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
from fedqa.selection import scores
from fedqa.selection.calibration import CORRECT_F1, calibration_figures
from fedqa.selection.calibrator import corrected
from fedqa.tasks.reading.conversation import Answered, converse
from fedqa.tasks.reading.decoding import Calibration, choose
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.fitting import counted, fit_confidence, score

DRAWS = 20


def calibrate_on_few(run: Path, settings: Settings, turns: int) -> dict[str, Any]:
    require_reading(settings.task, "experiments.small_client")
    use_threads(settings)
    results, backbone = {}, None
    for shard in load_shards(settings.data):
        packed = read_payload(run / "clients" / shard.name / "model.bin")
        backbone = backbone or load_encoder(settings, packed.fields["revision"], replaced_parts(packed))
        model, own = (
            Model.of(unpack_model(packed, settings, backbone)),
            Calibration(**packed.fields["calibration"]),
        )
        val = [list(converse(model.read, settings, own, [dialogue])) for dialogue in shard.val]
        fits = [fit_confidence(_draw(val, turns, seed), own, settings.selection) for seed in range(DRAWS)]
        test = counted(list(converse(model.read, settings, own, shard.test)))
        raw = _errors(test, replace(own, confidence_temperature=1, calibrator=()))
        few = np.array([_errors(test, fit) for fit in fits])
        scaled = np.array([_errors(test, replace(fit, calibrator=())) for fit in fits])
        results[shard.name] = {
            "ece_and_brier": {
                "uncalibrated": raw,
                "few_turns_temperature_alone": scaled.mean(0).tolist(),
                "few_turns": few.mean(0).tolist(),
                "all_turns": _errors(test, own),
            },
            "share_of_draws_worse_than_uncalibrated": (few > raw).mean(0).tolist(),
        }
    return results


def _draw(dialogues: Sequence[Sequence[Answered]], turns: int, seed: int) -> list[Answered]:
    """Whole dialogues, as a small client has them: their turns are more alike than others."""
    order = np.random.default_rng(seed).permutation(len(dialogues))
    return list(islice(chain.from_iterable(dialogues[place] for place in order), turns))


def _errors(turns: Sequence[Answered], calibration: Calibration) -> list[float]:
    confidence = []
    for turn in turns:
        chosen, logits = choose(turn.evidence, calibration)
        scaled = scores.confidence(logits[0], chosen, np.array([calibration.confidence_temperature])).item()
        confidence.append(corrected(calibration.calibrator, scaled, turn.prediction.kind))
    correct = np.array([score(turn).f1 >= CORRECT_F1 for turn in turns])
    figures = calibration_figures(np.array(confidence), correct)
    return [figures["ece"], figures["brier"]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", type=finished_run, metavar="DIR")
    parser.add_argument("--turns", type=int, default=20)
    add_setting_options(parser)
    options = parser.parse_args()
    given = load_settings(options.run / "config.toml", changes=changes_from(options))
    print(json.dumps(calibrate_on_few(options.run, given, options.turns), indent=1))
