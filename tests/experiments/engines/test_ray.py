import os
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import psutil
import pytest

from experiments.cli import main
from experiments.engines import ray

ROOT = Path(__file__).parents[3]


@pytest.fixture
def arguments(tiny_changes):
    return ["run", "--out", "out", *(f"--set={key}={value}" for key, value in tiny_changes.items())]


@pytest.fixture
def on_ray(arguments, watched, tmp_path):
    def start(*more):
        command = [sys.executable, "-m", "experiments.cli", *arguments, "--engine", "ray", *more]
        return watched(command, tmp_path, os.environ | {"PYTHONPATH": str(ROOT)})

    return start


@pytest.fixture
def installed_fedqa(checkout, tmp_path):
    """The command of a new environment that has FedQA from a wheel, and borrows its dependencies."""
    home = tmp_path / "environment"
    venv.create(home, symlinks=True)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, checkout("source")], check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "--python", home / "bin" / "python", "install", "--no-deps"]
    subprocess.run([*install, "--no-index", *tmp_path.glob("*.whl")], check=True, capture_output=True)
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for script in Path(sysconfig.get_path("scripts")).glob("fl[wo]*"):
        body = script.read_text().partition("\n")[2]
        (home / "bin" / script.name).write_text(f"#!{home / 'bin' / 'python'}\n{body}")
        (home / "bin" / script.name).chmod(0o755)
    return home / "bin" / "fedqa"


@pytest.mark.flower
def test_a_wheel_gives_the_local_engines_results_beside_a_users_clients_py(
    installed_fedqa, arguments, watched, local_results, results_of, tmp_path
):
    desk = tmp_path / "desk"
    desk.mkdir()
    (desk / "clients.py").write_text("raise SystemExit('the wrong clients')")
    # Joining a cluster at this address would fail.
    run = watched(
        [installed_fedqa, *arguments, "--engine", "ray"], desk, os.environ | {"RAY_ADDRESS": "auto"}
    )

    assert run.watch() == 0, run.output
    assert results_of(desk / "out") == local_results
    assert "round 2 of 2: validation F1" in run.output
    assert "SuperLink" in (desk / "out" / "flower.log").read_text()
    assert "SuperLink" not in run.output and "INFO" not in run.output
    assert run.hosts and run.hosts <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert run.descendants and not run.alive()


@pytest.mark.flower
def test_a_failing_client_stops_the_run_with_its_name_and_cause(on_ray, tmp_path):
    (tmp_path / "out/clients/vet/predictions.jsonl/in-the-way").mkdir(parents=True)
    run = on_ray("--set", "ray.workers=2")

    assert run.watch() == 1
    assert run.output.splitlines()[-1].startswith("fedqa: client 'vet' failed: [Errno 21] Is a directory")
    assert "Traceback" not in run.output
    assert (tmp_path / "out/server/round-0.json").exists()
    assert run.descendants and not run.alive()


@pytest.mark.flower
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_launcher(on_ray, ending):
    run = on_ray()
    assert run.watch(until=lambda: run.alive("raylet")) is None, run.output
    scratch = Path(run.alive("raylet")[0].cwd())

    os.killpg(run.process.pid, ending)
    assert run.watch() != 0
    psutil.wait_procs(run.alive(), timeout=5)
    assert not run.alive()
    assert not scratch.exists()
    assert "Traceback" not in run.output


@pytest.mark.parametrize(
    ("more", "named"),
    [
        (["--data", "absent.json"], "absent.json"),
        (["--data", "malformed.json"], "malformed.json"),
        (["--set", "round=2"], "'rounds'"),
        (["--set", "backbone=no/such/backbone"], "no/such/backbone"),
        (["--out", "."], "holds other files"),
        (["--set", "ray.address=auto"], "ray.address"),
        (["--set", "ray.address=127.0.0.1:1", "--engine", "local"], "needs --engine ray"),
    ],
)
def test_bad_input_is_refused_before_flower_starts(more, named, arguments, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ray, "private_superlink", lambda *_: pytest.fail("Flower was started"))
    Path("malformed.json").write_text('{"data": [')

    assert main([*arguments, "--engine", "ray", *more]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert named in message


@pytest.mark.parametrize(
    ("gpus", "workers", "share"), [(0, 2, 0), (1, 1, 1), (1, 3, 0.333), (2, 3, 0.5), (4, 2, 1)]
)
def test_workers_share_the_gpus(gpus, workers, share):
    assert ray.gpu_share(gpus, workers) == share
