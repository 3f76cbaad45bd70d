"""Runs that are killed, that fill the disk, or whose files are cut short."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fedqa.errors import RunError
from fedqa.files import read_json

SMALL = {"rounds": 3, "data.max_train": 1, "data.max_test": 1, "selection.masks": 2}


@pytest.mark.skipif(sys.platform != "linux", reason="it forks a process that has loaded torch")
def test_thirty_killed_runs_end_as_the_unbroken_one(tiny_changes, results, tmp_path):
    changes = tiny_changes | SMALL | {"client_share": 0.67, "simulate.stragglers": 0.2, "target": 0}
    command = [sys.executable, Path(__file__).with_name("killing.py"), tmp_path, "30", json.dumps(changes)]
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "TOKENIZERS_PARALLELISM": "false"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-3000:]
    kills = [json.loads(line) for line in done.stdout.splitlines()]
    assert [kill["codes"] for kill in kills] == [[-signal.SIGKILL, 0]] * 30, done.stderr[-3000:]
    torn = {kill["at"].partition("-")[0] for kill in kills if not kill["delay"]}
    assert {"os.rename server/weights", "os.rename server/round"} <= torn

    whole, waste = read_json(tmp_path / "whole/summary.json"), []
    assert len(results(tmp_path / "whole")) > 8
    for number, kill in enumerate(kills):
        folder = tmp_path / str(number)
        summary = read_json(folder / "summary.json")
        waste.append(summary["bytes_wasted"] - whole["bytes_wasted"])
        assert summary | {key: whole[key] for key in ("seconds", "bytes_wasted")} == whole, kill
        assert results(folder) == results(tmp_path / "whole"), kill
        assert not list(folder.rglob("*.partial")), kill
    assert min(waste) >= 0 and max(waste) > 0


@pytest.fixture
def whole(run, results, tmp_path):
    return run("whole", **SMALL), results(tmp_path / "whole")


def interrupt(run, number):
    """Once every client has taken round `number`, which the server does not finish."""

    def breaking(client, request, reply):
        if (client, request.fields.get("round")) == ("vet", number):
            raise KeyboardInterrupt
        return reply

    with pytest.raises(KeyboardInterrupt):
        run(tamper=breaking, **SMALL)


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


def test_a_full_disk_stops_a_client_or_the_server_and_loses_nothing(
    run, whole, results, tmp_path, monkeypatch
):
    def fill_at(name):
        def replace(partial, path, real=Path.replace):
            if path.match(name):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return real(partial, path)

        return replace

    for name, raised in [("tales/state/wire-1.bin", RunError), ("server/weights-3.bin", OSError)]:
        with monkeypatch.context() as patched, pytest.raises(raised, match="No space left"):
            patched.setattr(Path, "replace", fill_at(name))
            run(**SMALL)
    assert (run(**SMALL), results(tmp_path / "run")) == whole


def test_a_truncated_checkpoint_gives_way_to_the_one_before(run, whole, results, tmp_path, capsys):
    for number, name in [(0, "weights-0.bin"), (1, "setup.json"), (2, "round-1.json"), (3, "weights-3.bin")]:
        interrupt(run, number)
        cut(tmp_path / "run/server" / name)
    assert (run(**SMALL), results(tmp_path / "run")) == whole
    said = capsys.readouterr().err
    assert "round-1.json is damaged or missing; taking round 1 again" in said
    assert "weights-3.bin is damaged or missing; taking round 2 again" in said


def test_what_cannot_be_made_again_is_named(run, whole, results, tmp_path):
    interrupt(run, 2)
    losses = {
        ("server/weights-1.bin", "server/weights-2.bin"): "shared weights of round 2 are lost",
        ("server/round-0.json",): "scores and traffic of round 0 are lost",
        ("clients/vet/state/weights-2.bin",): "'vet' failed: state/weights-2.bin is damaged.*round-1.json",
    }
    for names, loss in losses.items():
        backup = {tmp_path / "run" / name: (tmp_path / "run" / name).read_bytes() for name in names}
        for path in backup:
            cut(path)
        with pytest.raises(RunError, match=loss):
            run(**SMALL)
        for path, content in backup.items():
            if "clients" not in path.parts:
                path.write_bytes(content)
    (tmp_path / "run/server/round-1.json").unlink()  # as the last message advises
    assert (run(**SMALL), results(tmp_path / "run")) == whole


def test_old_checkpoints_are_pruned(run, tmp_path, monkeypatch):
    monkeypatch.setattr("strategies.loop.Server._best", lambda server: min(1, max(0, len(server.rounds) - 1)))
    run(**SMALL | {"rounds": 6})

    def kept(pattern):
        return sorted(int(path.stem.partition("-")[2]) for path in (tmp_path / "run").glob(pattern))

    assert kept("server/weights-*") == kept("clients/vet/state/weights-*") == [1, 5, 6]
    assert kept("clients/vet/state/calibration-*") == [0, 1, 4, 5, 6]
    assert kept("clients/vet/state/wire-*") == [4, 5]
