import os

import pytest

from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.run_config import RunConfig


def test_empty_keys_leave_the_defaults(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings, folder = RunConfig.of({"rounds": "", "set": "", "relay": "not a setting"}).resolve()
    assert settings.model_dump() == load_settings().model_dump()
    assert folder.parent == tmp_path / "runs"


def test_keys_go_on_top_of_the_experiment_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.toml").write_text("rounds = 9\nseed = 5\nhistory = 'all'")
    values = {"experiment": "study.toml", "data": f"a.json{os.pathsep}/b.json", "out": "out", "rounds": 3}
    config = RunConfig.of(values | {"set": "seed=1 cache.folder='my cache' backbone=owner/name"})
    settings, folder = config.resolve()

    assert (settings.rounds, settings.seed, settings.history) == (3, 1, "all")
    assert settings.data.paths == (str(tmp_path / "a.json"), "/b.json")
    assert folder == tmp_path / "out"
    assert config.relative_paths() == ["study.toml", "a.json", "my cache", "out"]


@pytest.mark.parametrize(
    "values",
    [
        {"rounds": 0},
        {"set": "seed"},
        {"set": "seed='1"},
        {"set": "sede=1"},
        {"sites": 0},
        {"sites": 2, "data": "/a.json"},
    ],
)
def test_bad_values_are_bad_input(values):
    with pytest.raises(InputError):
        RunConfig.of(values).resolve()
