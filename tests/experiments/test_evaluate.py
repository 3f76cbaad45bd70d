import json

import pytest

import fedqa
from experiments.cli import main
from fedqa.files import read_json, read_json_lines

POLICY = """
import numpy
from fedqa.selection import Policy
class Doubter(Policy):
    name = "doubter"
    def trust(self, confidence, uncertainty):
        return numpy.float32(0)
"""


@pytest.fixture(scope="module")
def finished(finish, tiny_changes, tmp_path_factory):
    return finish(tmp_path_factory.mktemp("run"), tiny_changes | {"data.max_test": 1})


def rows(run, summary, key):
    return [
        row[key]
        for row in read_json_lines(run / "clients/vet/evaluations" / summary["name"] / "predictions.jsonl")
    ]


def test_unchanged_it_gives_the_runs_answers_and_changed_it_leaves_them(finished, results):
    before, summary = results(finished), (finished / "summary.json").read_bytes()
    same = fedqa.evaluate(finished)
    assert rows(finished, same, "confidence") == [
        row["confidence"] for row in read_json_lines(finished / "clients/vet/predictions.jsonl")
    ]
    assert same["macro_f1"] == json.loads(summary)["macro_f1"]
    assert fedqa.evaluate(finished, {"data.max_test": 2})["clients"]["vet"]["turns"]["test"] == 12
    assert (results(finished), (finished / "summary.json").read_bytes()) == (before, summary)


@pytest.mark.parametrize(
    "changes, kept",
    [
        ({"history": "none"}, False),
        ({"history": "attentive"}, True),
        ({"history": "combined", "selection.threshold": 0}, True),
        ({"history": "combined", "selection.threshold": 1}, False),
    ],
)
def test_another_policy_or_threshold(finished, changes, kept):
    assert set(rows(finished, fedqa.evaluate(finished, changes), "kept")) == {kept}


def test_temperature_and_masks(finished):
    fixed = {"history": "none", "selection.temperature": 1}
    plain, few, deep = (
        fedqa.evaluate(finished, fixed | more)
        for more in ({}, {"selection.masks": 2}, {"selection.masks": 2, "selection.encoder_dropout": True})
    )
    assert rows(finished, plain, "confidence") == rows(finished, plain, "raw_confidence")
    assert rows(finished, plain, "confidence") == pytest.approx(rows(finished, deep, "confidence"), rel=1e-4)
    assert len({tuple(rows(finished, one, "uncertainty")) for one in (plain, few, deep)}) == 3


def test_a_precision_is_kept_with_the_exported_model(finished, tmp_path):
    summary = fedqa.evaluate(finished, {"selection.precision": 0.99})
    assert summary["clients"]["vet"]["selective"] == {
        "asked": 0.99,
        "precision": None,
        "coverage": 0,
        "answers": 0,
    }
    assert (
        main(["export", str(finished), "vet", "--out", str(tmp_path / "m"), "--evaluation", summary["name"]])
        == 0
    )
    assert read_json(tmp_path / "m/model.json")["calibration"]["least_confidence"] > 1
    reader = fedqa.Reader.load(tmp_path / "m")
    reader.calibration = type(reader.calibration)(polar=False, no_answer_bias=-99, least_confidence=2)
    answer = reader.conversation("The cat sat.").ask("Who?")
    assert (answer.withheld, answer.text, answer.start) == (True, "", None)


def test_a_policy_of_ones_own_evaluates_and_exports(finished, tmp_path):
    (tmp_path / "doubt.py").write_text(POLICY)
    summary = fedqa.evaluate(finished, history="doubter", plugins=str(tmp_path / "doubt.py"))
    assert set(rows(finished, summary, "kept")) == {False}
    model = fedqa.export(finished, "vet", tmp_path / "m", evaluation=summary["name"])
    with pytest.raises(fedqa.InputError, match="unknown history 'doubter'"):
        fedqa.Reader.load(model)
    assert (
        not fedqa.Reader.load(model, plugins=[tmp_path / "doubt.py"]).conversation("A cat.").ask("Who?").kept
    )


@pytest.mark.parametrize(
    "change, cause",
    [
        ("seed=1", "seed cannot change"),
        ("history=al", "did you mean 'all'"),
        ("selection.threshold=0.5", "soft has no threshold"),
        ("selection.mark=false", "without marks it is history=all"),
    ],
)
def test_what_needs_training_or_does_not_exist_is_refused(finished, capsys, change, cause):
    assert main(["evaluate", str(finished), "--set", change]) == 2
    assert cause in capsys.readouterr().err


def test_a_policy_of_ones_own_may_not_hear_the_gold(finished, tmp_path):
    (tmp_path / "oracle.py").write_text(POLICY + "    uses_gold = True\n")
    with pytest.raises(fedqa.InputError, match="only history=gold may"):
        fedqa.evaluate(finished, history="doubter", plugins=str(tmp_path / "oracle.py"))


@pytest.mark.parametrize("command", ["evaluate {}", "evaluate {} --analyses", "join {} --data a.csv --out m"])
def test_a_sites_folder_is_refused(tmp_path, capsys, command):
    (tmp_path / "summary.json").write_text('{"clients": {}}')
    assert main([part.format(tmp_path) for part in command.split()]) == 2
    assert "a site's side of a run" in capsys.readouterr().err


@pytest.mark.parametrize("more", [{"history": "all"}, {"selection.masks": 5}])
def test_the_analyses_leave_none_lacking(finish, tiny_changes, tmp_path, more):
    run = finish(tmp_path, tiny_changes | {"data.max_train": 1, "data.max_test": 1, "rounds": 1} | more)
    assert main(["evaluate", str(run), "--analyses"]) == 0
    assert "--analyses" not in (run / "clients/vet/report.html").read_text()


def test_other_data_is_refused(finished, tmp_path):
    lines = [{"passage": f"Cat {n} sat.", "question": "Who sat?", "answer": f"Cat {n}"} for n in range(9)]
    (tmp_path / "vet.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(fedqa.InputError, match="no longer that of"):
        fedqa.evaluate(finished, {"data.paths": str(tmp_path / "vet.jsonl")})


def test_an_evaluation_from_before_an_extension_is_not_exported(finish, tiny_changes, tmp_path):
    changes = tiny_changes | {"data.max_train": 1, "data.max_test": 1, "rounds": 1, "history": "all"}
    name = fedqa.evaluate(finish(tmp_path / "run", changes), history="none")["name"]
    finish(tmp_path / "run", changes | {"rounds": 2})
    with pytest.raises(fedqa.InputError, match="of its present model"):
        fedqa.export(tmp_path / "run", "vet", tmp_path / "m", evaluation=name)
