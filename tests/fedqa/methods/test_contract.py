"""What every method owes, in a star and among peers: it learns, resumes, exports and sends only its own."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fedqa
from fedqa.data.shards import load_shards
from fedqa.experiment import load_settings
from fedqa.methods import METHODS
from fedqa.model.patch import Patch
from fedqa.payload import Payload
from fedqa.tasks.reading.conversation import gold_query
from fedqa.tasks.reading.loss import target_outcomes

PLUGINS = sorted(map(str, (Path(__file__).parents[3] / "examples").glob("*.py")))
SENT = {
    "hyper": {"hyper"},
    "zero-shot": set(),
    "local": set(),
    "central": {"hyper", "head"},
    "fedavg": {"backbone", "norm", "head"},
    "fedmatch": {"backbone"},
    "fedadapter": {"patch"},
    "fedlora": {"lora_A", "lora_B"},
    "ffa-lora": {"lora_B"},
    "fedsa-lora": {"lora_A"},
    "ditto": {"hyper"},
    "kin": {"hyper"},
}
QUICK = {
    "data.max_train": 1,
    "data.max_test": 1,
    "history": "all",
    "test_untrained": False,
    "precision": "fp32",
}


def training_loss(model, dialogues):
    losses = []
    for dialogue in dialogues:
        for number, turn in enumerate(dialogue.turns):
            (evidence,) = model.read([gold_query(model.settings, dialogue, number)])
            logits, targets = evidence.logits[0], target_outcomes(evidence.passage, turn.answer)
            losses.append(np.mean(np.logaddexp.reduce(logits, axis=1) - logits[(0, 1), targets]))
    return np.mean(losses)


def test_every_built_in_method_is_under_contract():
    assert METHODS.keys() < SENT.keys()


@pytest.mark.parametrize("topology", ["star", "ring"])
@pytest.mark.parametrize("method", SENT)
def test_contract(run, results, tiny_changes, tmp_path, monkeypatch, method, topology):
    # The last round is tested, as a random backbone's validation score says nothing.
    monkeypatch.setattr("strategies.loop.Server._best", lambda server: max(0, len(server.rounds) - 1))
    changes = QUICK | {
        "method": method,
        "topology": topology,
        "plugins": PLUGINS,
        "train.learning_rate": 3e-3,
    }
    summary = run("whole", **changes)

    replies = [Payload.decode(reply) for *_, reply in run.traffic]
    assert {name.partition(".")[0] for reply in replies for name in reply.weights} == SENT[method]
    travels = bool(SENT[method]) and method != "central"
    formula = {"star": lambda r: 2 * r * 3 + 3, "ring": lambda r: r * 2 * 3}[topology]
    assert [point["models"] for point in summary["rounds"]] == [
        formula(point["round"]) * travels for point in summary["rounds"]
    ]

    stop = len(run.traffic) * 2 // 3 - 1

    def breaking(client, request, reply):
        if len(run.traffic) > stop:
            raise KeyboardInterrupt
        return reply

    with pytest.raises(KeyboardInterrupt):
        run("broken", tamper=breaking, **changes)
    assert run("broken", **changes) == summary
    assert results(tmp_path / "broken") == results(tmp_path / "whole")

    shard = load_shards(load_settings(changes=tiny_changes | changes).data)[-1]
    reader = fedqa.Reader.load(fedqa.export(tmp_path / "whole", shard.name, tmp_path / "model"))
    lines = (tmp_path / "whole/clients" / shard.name / "predictions.jsonl").read_text().splitlines()
    assert list(reader.answer_all(shard.test)) == list(map(json.loads, lines))

    unpatched = replace(reader.model, patch=Patch(reader.model.patch.kind))
    gain = training_loss(unpatched, shard.train) - training_loss(reader.model, shard.train)
    assert gain == 0 if method == "zero-shot" else gain > 1e-3
