import json

import pytest

import fedqa
from experiments.policies import main
from experiments.small_client import calibrate_on_few
from fedqa.experiment import load_settings
from fedqa.files import read_json


def test_a_branch_ends_as_an_unbroken_run_and_the_goal_lies_between_all_and_gold(
    tiny_changes, tmp_path, capsys
):
    changes = tiny_changes | {"data.max_train": 1, "test_untrained": False}
    arguments = [part for key, value in changes.items() for part in ("--set", f"{key}={value}")]
    main([*arguments, "--out", str(tmp_path), "--policy", "soft", "--policy", "all", "--policy", "gold"])
    figures = json.loads(capsys.readouterr().out)
    soft, every, gold = (figures["policies"][name]["f1"] for name in ("soft", "all", "gold"))
    margin = figures["lead_over_goal"]["all to gold"]["difference"]
    assert margin == pytest.approx(soft - every - 0.6 * (gold - every), abs=1e-6)

    fedqa.run(out=tmp_path / "whole", set=changes)
    for file in ("server/weights-2.bin", "clients/vet/predictions.jsonl"):
        assert (tmp_path / "whole" / file).read_bytes() == (tmp_path / "soft" / file).read_bytes()

    few = calibrate_on_few(tmp_path / "soft", load_settings(tmp_path / "soft/config.toml"), 3)["vet"]
    scores = read_json(tmp_path / "soft/summary.json")["clients"]["vet"]
    assert few["ece_and_brier"]["all_turns"] == pytest.approx([scores["ece"], scores["brier"]])
