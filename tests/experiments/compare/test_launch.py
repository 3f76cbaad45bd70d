import json
import shutil
from statistics import fmean

import pytest

import fedqa
from experiments.cli import main
from experiments.compare.desk import Desk
from fedqa.data.sources import SAMPLE_CORPUS
from fedqa.errors import InputError, RunError
from fedqa.files import read_json, read_json_lines


@pytest.fixture(scope="module", autouse=True)
def quick_runs_that_differ():
    """The last round is tested, so that variants differ. Plots are slow, and have tests of their own."""
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("strategies.loop.Server._best", lambda server: max(0, len(server.rounds) - 1))
        patched.setattr("fedqa.report.run.write_plots", lambda *_: {"clients": ""})
        patched.setattr("fedqa.report.comparison.report.write_plots", lambda *_: {"scores": ""})
        yield


@pytest.fixture(scope="module")
def changes(tiny_changes):
    return tiny_changes | {"rounds": 1, "data.max_train": 1}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, changes):
    folder = tmp_path_factory.mktemp("comparison")
    return folder, fedqa.compare(out=folder, set=changes, seeds=2, target=[0, 100])


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "copy")


@pytest.fixture
def trained(monkeypatch):
    """The names of the cells that are run."""
    names, run = [], Desk.run
    monkeypatch.setattr(Desk, "run", lambda *given: names.append(given[2].name) or run(*given))
    return names


def command(folder, changes, *more):
    return main(["compare", "--out", str(folder), *(f"--set={k}={v}" for k, v in changes.items()), *more])


def test_the_figures_are_those_of_the_runs(finished):
    folder, result = finished
    assert result == read_json(folder / "comparison.json") and result["format"] == 1
    hyper, local, untrained = result["variants"]
    assert [len(variant["runs"]) for variant in result["variants"]] == [2, 2, 1]
    for variant in result["variants"]:
        runs = [read_json(folder / run / "summary.json") for run in variant["runs"]]
        assert variant["f1_by_seed"] == pytest.approx([run["macro_f1"] for run in runs])
        assert variant["bytes"] == pytest.approx(
            fmean(run["bytes_up"] + run["bytes_down"] for run in runs), abs=1
        )
        for key in ("em", "answered", "floor_f1"):
            assert variant["clients"]["vet"][key] == pytest.approx(
                fmean(run["clients"]["vet"][key] for run in runs)
            )
    for name, verdict in result["verdicts"].items():
        ours = hyper["clients"][name]
        theirs = [local["clients"][name]["f1"], untrained["clients"][name]["f1"], ours["floor_f1"]]
        gains = [verdict["against"][role]["difference"] for role in ("alone", "untrained", "abstaining")]
        assert gains == pytest.approx([ours["f1"] - f1 for f1 in theirs], abs=1e-6)
    assert hyper["targets"][1]["more_than"]["bytes"] == hyper["bytes"]


def test_a_cell_is_what_fedqa_run_gives_by_itself(finished, changes, tmp_path):
    folder, result = finished
    fedqa.run(out=tmp_path, set=changes, method="local", seed=1)
    path = "clients/vet/predictions.jsonl"
    assert read_json_lines(tmp_path / path) == read_json_lines(
        folder / result["variants"][1]["runs"][1] / path
    )


def test_its_own_files_quote_no_data(finished):
    folder, result = finished
    own = "".join(
        path.read_text(encoding="utf-8") for path in (*folder.glob("[!.]*.*"), *folder.glob("tables/*"))
    )
    rows = read_json_lines(folder / result["variants"][0]["runs"][0] / "clients/vet/predictions.jsonl")
    assert "vet" in own and rows
    assert not any(row["question"] in own for row in rows)


def test_another_target_trains_nothing(folder, changes, trained, capsys):
    assert command(folder, changes, "--seeds=2", "--set=target=7", "--json") == 0
    assert json.loads(capsys.readouterr().out)["targets"] == [7]
    assert not trained


def test_only_new_unfinished_and_stale_cells_run_and_stale_ones_are_kept(
    finished, folder, changes, trained, capsys
):
    hyper, local, _ = (variant["runs"] for variant in finished[1]["variants"])
    (folder / hyper[1] / "summary.json").unlink()
    config = folder / local[0] / "config.toml"
    config.write_text(config.read_text().replace('\ncode = "', '\ncode = "older '))
    assert command(folder, changes, "--seeds=2", "--also", "weighting=equal seeds=1") == 0
    [new] = read_json(folder / "comparison.json")["variants"][1]["runs"]
    assert [f"runs/{name}" for name in trained] == [local[0], hyper[1], new]
    [aside] = (folder / "stale").iterdir()
    assert "older" in (aside / "config.toml").read_text()
    said = capsys.readouterr().err
    assert "6 runs: 3 finished, 3 to do, in about" in said
    assert f"another version of the method's code; it is now {aside}" in said


def test_changed_data_makes_a_cell_stale(changes, tmp_path, capsys):
    data, settings = tmp_path / "vet.json", changes | {"method": "zero-shot"}
    for text in ("", " Indeed."):
        corpus = read_json(SAMPLE_CORPUS / "vet.json")
        for dialogue in corpus["data"]:
            dialogue["story"] += text
        data.write_text(json.dumps(corpus))
        result = fedqa.compare(data=data, out=tmp_path / "out", set=settings)
    assert "other data; it is now" in capsys.readouterr().err
    assert result["verdicts"] == {}


def test_other_test_turns_are_not_paired(changes, tmp_path, capsys):
    result = fedqa.compare(out=tmp_path, set=changes, method="zero-shot", vary={"data.split_seed": [0, 1]})
    other = result["variants"][1]
    assert (other["paired"], other["reference_gain"]["interval"]) == (False, None)
    said = capsys.readouterr().err
    assert said.index("cannot be paired") < said.index("[1/2]")


def test_folds_test_every_passage_and_run_in_processes_of_their_own(changes, tmp_path, trained):
    settings = {key: value for key, value in changes.items() if key != "data.max_test"}
    data = SAMPLE_CORPUS / "vet.json"
    result = fedqa.compare(data=data, out=tmp_path, set=settings, method="zero-shot", folds=2, jobs=2)
    [client] = result["variants"][0]["clients"].values()
    assert client["test_passages"] == len(read_json(data)["data"])
    assert not trained


def test_tuning_counts_its_trials(changes, tmp_path):
    result = fedqa.compare(out=tmp_path, set=changes, method="zero-shot", tune={"selection.turns": [0, 1]})
    [variant] = result["variants"]
    best = max(variant["tuning"], key=lambda trial: trial["validation_f1"])
    assert (variant["tuning_budget"], variant["runs"], best["chosen"]) == (2, [best["run"]], True)


def test_a_failed_cell_fails_the_comparison_after_the_others_have_run(folder, changes, monkeypatch):
    tried = []

    def fail(desk, settings, place):
        tried.append(settings.method)
        raise RunError("diverged")

    monkeypatch.setattr(Desk, "run", fail)
    with pytest.raises(RunError, match=r"hyper failed in runs/hyper-\w+-seed2: diverged"):
        fedqa.compare(out=folder, set=changes, seeds=3)
    assert tried == ["hyper", "local"]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--vary=patch.layers=2,9"], "patch.layers=9"),
        (["--folds=50"], "too few passages for 50 folds"),
        (["--vary=rounds=1", "--vary=rounds=2"], "twice"),
        (["--also=fedlora"], "expected KEY=VALUE"),
        (["--jobs=0"], "--jobs"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(changes, tmp_path, capsys, more, cause):
    assert command(tmp_path / "out", changes, *more) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_folder_with_other_files_is_refused(changes, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="other files"):
        fedqa.compare(out=tmp_path, set=changes)
