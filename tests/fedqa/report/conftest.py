import json
import re

import pytest

from fedqa.systems import SYSTEMS


@pytest.fixture
def client_scores():
    empty = [{"count": 0, "predicted": None, "observed": None}] * 8
    bins = [
        {"count": 10, "predicted": 0.05, "observed": 0.2},
        *empty,
        {"count": 30, "predicted": 0.95, "observed": 0.8},
    ]
    return {
        "f1": 55.0,
        "em": 41.0,
        "precision": 58.0,
        "recall": 57.0,
        "f1_interval": [48.0, 62.0],
        "untrained_f1": 40.0,
        "floor_f1": 5.0,
        "gain_interval": [9.0, 21.0],
        "answered": 0.9,
        "kept": 0.6,
        "ece": 0.15,
        "uce": 0.15,
        "reliability": {"confidence": bins, "uncertainty": bins},
        "turns": {"train": 120, "val": 40, "test": 40},
        "scored_turns": 40,
        "test_passages": 8,
    }


@pytest.fixture
def summary(client_scores):
    """A made-up run of two rounds that gains clearly and reaches its target."""
    return {
        "format": 1,
        "method": "hyper",
        "history": "combined",
        "backbone": "some/encoder",
        "precision": "fp32",
        "best_round": 2,
        "macro_f1": 50.0,
        "macro_f1_interval": [45.0, 55.0],
        "macro_untrained_f1": 40.0,
        "macro_floor_f1": 5.0,
        "macro_gain_interval": [6.0, 14.0],
        "bytes_up": 600_000,
        "bytes_down": 900_000,
        "target": {"value": 45, "round": 1, "bytes": 900_000, "models": 6},
        "rounds": [
            {
                "round": number,
                "score": score,
                "bytes": cost,
                "clients": {"news": score + 2, "tales": score - 2},
            }
            for number, (score, cost) in enumerate([(39.0, 0), (46.0, 900_000), (49.0, 1_500_000)])
        ],
        "clients": {
            "news": client_scores,
            "tales": client_scores | {"f1": 45.0, "f1_interval": [38.0, 52.0], "gain_interval": [-1.0, 11.0]},
        },
    }


@pytest.fixture
def for_task():
    """Respells reading's results as another task's."""

    def respell(results, task):
        first, second, *rest = SYSTEMS[task].scores
        text = re.sub(r'(?<=["_])f1(?=["_])', first, json.dumps(results | {"task": task}))
        further = "".join(f'"{key}": 33.0, ' for key in rest)
        return json.loads(text.replace('"em"', f'"notes": {{"fit no template": 26}}, {further}"{second}"'))

    return respell


@pytest.fixture
def zero_shot(summary):
    unreached = {"value": 45, "round": None, "bytes": None, "models": None}
    changes = {"method": "zero-shot", "best_round": 0, "bytes_up": 0, "bytes_down": 0, "target": unreached}
    return summary | changes | {"rounds": summary["rounds"][:1]}
