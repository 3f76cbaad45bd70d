from pathlib import Path

import pytest

from experiments.bench import flower
from fedqa.experiment import load_settings
from fedqa.files import read_json


@pytest.mark.flower
def test_both_apps_finish_the_job_and_ours_starts_cold(tiny_changes, tmp_path, monkeypatch):
    time_run, finished = flower._time_run, {}

    def keeping_results(app, run_config, *rest):
        seconds = time_run(app, run_config, *rest)
        path = run_config.get("result") or f"{run_config['out']}/summary.json"
        finished["peer" if app == flower.PEER else "fedqa"] = read_json(Path(path))
        return seconds

    monkeypatch.setattr(flower, "_time_run", keeping_results)
    warm = tmp_path / "cache"
    figures = flower.compare_flower_apps(
        load_settings(changes=tiny_changes | {"cache.folder": warm, "rounds": 1})
    )

    assert figures["ratio"] == figures["peer_seconds"] / figures["fedqa_seconds"]
    assert not warm.exists()
    assert len(finished["fedqa"]["rounds"]) == len(finished["peer"]["val"]) == 2
    assert finished["peer"]["val"][-1]["loss"] != finished["peer"]["val"][0]["loss"]
    assert finished["peer"]["test"]["loss"] > 0
