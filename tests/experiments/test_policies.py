import json

import pytest

import fedqa
from experiments.policies import compare_branches, main
from experiments.small_client import ERRORS, calibrate_on_few
from fedqa.experiment import load_settings
from fedqa.files import read_json, write_json, write_json_lines


def branch(out, changes, *policies):
    arguments = [f"--set={key}={value}" for key, value in changes.items()]
    main([*arguments, "--out", str(out), *(f"--policy={policy}" for policy in policies)])


def test_a_branch_ends_as_an_unbroken_run(tiny_changes, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("strategies.loop.Server._best", lambda server: max(0, len(server.rounds) - 1))
    changes = tiny_changes | {"data.max_train": 1, "test_untrained": False}
    branch(tmp_path, changes, "soft", "combined")
    assert json.loads(capsys.readouterr().out)["lead"].keys() == {"combined"}

    for policy in ("soft", "combined"):
        fedqa.run(out=tmp_path / f"whole-{policy}", set=changes | {"history": policy})
        for file in ("server/weights-2.bin", "clients/vet/predictions.jsonl"):
            assert (tmp_path / f"whole-{policy}" / file).read_bytes() == (
                tmp_path / policy / file
            ).read_bytes()

    few = calibrate_on_few(tmp_path / "soft", load_settings(tmp_path / "soft/config.toml"), 3)["clients"][
        "vet"
    ]
    scores = read_json(tmp_path / "soft/summary.json")["clients"]["vet"]
    assert few["all_turns"] == pytest.approx({key: scores[key] for key in ERRORS})


def test_a_round_that_only_the_trunk_validated_is_not_reported(tiny_changes, tmp_path, monkeypatch):
    monkeypatch.setattr("strategies.loop.Server._best", lambda server: 0)
    with pytest.raises(fedqa.InputError, match="none is best in round 0"):
        branch(tmp_path, tiny_changes | {"data.max_train": 1, "data.max_test": 1}, "none")


def test_the_goal_lies_six_tenths_of_the_way_from_all_to_gold(tmp_path):
    f1s = {"soft": 57, "all": 50, "gold": 60}
    for policy, f1 in f1s.items():
        row = {"f1": f1, "counted": True, "confidence": 0.75, "kept": True}
        write_json_lines(
            tmp_path / policy / "clients/a/predictions.jsonl", [row | {"passage": n} for n in range(4)]
        )
        write_json(
            tmp_path / policy / "summary.json", {"best_round": 0, "rounds": [{"score": 1}], "macro_f1": f1}
        )
    figures = compare_branches({policy: tmp_path / policy for policy in f1s})
    assert figures["lead"]["gold"]["difference"] == pytest.approx(-3)
    assert figures["lead_over_goal"]["all to gold"]["difference"] == pytest.approx(1)
    assert figures["policies"]["soft"]["ece"] == pytest.approx(0.25)
