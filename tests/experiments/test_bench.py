"""That the benchmarks measure the right things. No test here asserts a time."""

import json

import pytest

from experiments.bench.passes import Passes
from experiments.bench.scale import many_clients
from experiments.bench.selection import selection_costs
from experiments.bench.stock import Stock
from experiments.cli import main
from experiments.leave_out import leave_out
from experiments.paired import paired_differences
from experiments.screen import screen
from fedqa.config import Settings
from fedqa.data.shards import load_shards
from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.files import read_json
from fedqa.payload import read_payload


def test_the_stock_job_is_its_training_validation_and_test_passes():
    jobs = [Settings(rounds=4), Settings(rounds=4, client_share=0.5), Settings(method="zero-shot")]
    assert [Passes(train=100, val=10, test=1).job(settings) for settings in jobs] == [451, 251, 11]


@pytest.mark.parametrize("family", ["roberta", "distilbert", "modernbert"])
def test_the_stock_baseline_learns_from_the_gold_spans(tiny_changes, backbone_of, family):
    settings = load_settings(changes=tiny_changes | {"backbone": backbone_of(family)})
    stock, (dialogue, _) = Stock(settings), load_shards(settings.data)[0].train
    features = stock.features([dialogue])
    for feature, turn in zip(features, dialogue.turns, strict=True):
        ids = feature["input_ids"][feature["start_positions"] : feature["end_positions"] + 1]
        expected = (
            stock._tokenizer.ids(" " + turn.answer.text).tolist() if turn.answer.kind == "span" else [0]
        )
        assert ids == expected
    before = stock.evaluate(features)
    stock.train(features * 10)
    assert stock.evaluate(features) < before


def test_the_command_measures_both_sides_of_each_usual_part(tiny_changes, capsys):
    assert main(["bench", "--json", *(f"--set={k}={v}" for k, v in tiny_changes.items())]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert {"ratio", "stock_seconds", "peak_gigabytes", "stock_peak_gigabytes"} <= figures["job"].keys()
    assert {"evaluation_ratio", "training_ratio_cold", "share_of_product_rate"} <= figures["passes"].keys()
    assert {"predict_ratio", "ask_ratio"} <= figures["answering"].keys()


def test_a_threshold_sweep_reads_no_input_twice(tiny_changes):
    settings = load_settings(changes=tiny_changes | {"selection.turns": 1})
    figures, turns = selection_costs(settings), load_shards(settings.data)[0].count_turns()["val"]
    assert figures["sweep_turns"] == 6 * turns
    assert turns <= figures["sweep_passes"] < figures["sweep_turns"] / 2


def test_the_scale_benchmark_runs_as_many_clients_as_it_says(tmp_path):
    many_clients(tmp_path, clients=20, rounds=2)
    summary = read_json(tmp_path / "run" / "summary.json")
    assert (len(summary["clients"]), summary["rounds"][-1]["models"]) == (20, 2 * 2 * 2 + 20)


def test_screening_shows_the_loss_that_training_removes(tiny_changes):
    untrained, trained = (
        screen(load_settings(changes=tiny_changes | {"method": m})) for m in ("zero-shot", "hyper")
    )
    assert trained["loss"] < untrained["loss"]


def test_a_paired_difference_is_the_first_run_less_the_second(finish, tiny_changes, tmp_path):
    runs = [finish(tmp_path / name, tiny_changes) for name in ("usual", "never silent")]
    for path in runs[1].glob("clients/*/model.bin"):
        packed = read_payload(path)
        packed.fields["calibration"] |= {"no_answer_bias": -99, "polar": False}
        path.write_bytes(packed.encode())
    paired = paired_differences([str(tmp_path / "us*"), str(runs[1])], {})
    (first,), (second,) = paired["macro_f1"].values()
    lead = paired["lead"][str(runs[1])]
    assert first == pytest.approx(read_json(runs[0] / "summary.json")["macro_f1"]) and first != second
    assert lead["interval"][0] < lead["difference"] == pytest.approx(first - second)
    other = finish(tmp_path / "other", tiny_changes | {"data.split_seed": 1, "method": "zero-shot"})
    with pytest.raises(InputError, match="tested on other turns"):
        paired_differences([str(runs[0]), str(other)], {})


def test_the_client_left_out_takes_no_part_in_the_federation(tiny_changes, tmp_path, monkeypatch):
    monkeypatch.setattr("strategies.loop.Server._best", lambda server: max(0, len(server.rounds) - 1))
    figures = leave_out(load_settings(changes=tiny_changes), "vet", {"data.max_train": 1}, tmp_path)
    assert list(read_json(tmp_path / "others" / "summary.json")["clients"]) == ["helpdesk", "tales"]
    assert figures["turns"] == {"train": 6, "val": 6, "test": 12}
    assert figures["alone_f1"] == pytest.approx(read_json(tmp_path / "alone" / "summary.json")["macro_f1"])
