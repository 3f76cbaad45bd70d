"""With no `flwr run` in sight, as when it was given no --stream."""

from pathlib import Path

import pytest

from fedqa.errors import InputError
from fedqa.run_config import RunConfig
from strategies.origin import check_relative_paths

ROOT = Path(__file__).parents[2]


def test_relative_inputs_need_a_checkout_of_this_code_and_a_run_folder_beside_them(tmp_path, monkeypatch):
    beside = RunConfig(data="own-data.json", out="runs/own")
    monkeypatch.chdir(ROOT)
    check_relative_paths(beside)
    with pytest.raises(InputError, match="give absolute paths"):
        check_relative_paths(RunConfig(data="own-data.json", out=str(tmp_path)))

    monkeypatch.chdir(tmp_path)
    check_relative_paths(RunConfig(data=str(tmp_path / "own-data.json"), out=str(tmp_path)))
    with pytest.raises(InputError, match=r"'own-data\.json' is a relative path"):
        check_relative_paths(beside)
