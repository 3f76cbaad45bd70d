import json

import pytest
from safetensors.numpy import load_file

import fedqa

QUICK = {"data.max_train": 1, "data.max_test": 1, "rounds": 1}


@pytest.fixture
def single_turns(tmp_path):
    rows = [{"passage": f"Cat {n} sat.", "question": "Who sat?", "answer": f"Cat {n}"} for n in range(9)]
    (tmp_path / "cats.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "cats.jsonl"


def test_after_fedsa_lora_a_newcomer_trains_its_own_b(
    finish, tiny_changes, single_turns, tmp_path, monkeypatch
):
    run = finish(tmp_path / "run", tiny_changes | QUICK | {"method": "fedsa-lora", "topology": "complete"})
    rising = iter(range(99))
    monkeypatch.setattr("fedqa.tasks.reading.task.mean_f1", lambda turns: next(rising))
    fedqa.join(run, single_turns, tmp_path / "model", set={"cache.gigabytes": 0})
    weights = load_file(tmp_path / "model/model.safetensors")
    assert all(array.any() for name, array in weights.items() if "lora_B" in name)


def test_a_client_without_history_fits_a_shared_head_that_attends(
    finish, tiny_changes, single_turns, tmp_path
):
    run = finish(tmp_path / "run", tiny_changes | QUICK | {"history": "attentive", "train.share_head": True})
    assert fedqa.join(run, single_turns, tmp_path / "model", set={"cache.gigabytes": 0})["history"] == "none"
