"""Flower's own launcher, on a checkout."""

import contextlib
import io
import os
import shlex
import tomllib
import zipfile
from dataclasses import asdict

import psutil
import pytest
from flwr.cli.build import build_fab_from_disk

from experiments.engines.ray import COMPONENTS
from fedqa.fingerprints import code_fingerprint
from fedqa.run_config import RunConfig


@pytest.fixture
def flwr_run(watched, quiet_env, free_port, tiny_changes, tmp_path):
    """Runs `flwr run .` in a folder and returns its output. The first call leaves the SuperLink."""
    env = quiet_env | {"FLWR_HOME": str(tmp_path / "flower")}
    env["FLWR_LOCAL_SUPERLINK_HTTP_API_PORT"] = str(free_port())
    changes = shlex.join(f"{key}={value}" for key, value in tiny_changes.items() if key != "rounds")

    def run(folder, out):
        config = f'out="{out}" rounds={tiny_changes["rounds"]} set="{changes}"'
        # Flower's default asks for two CPUs, which a machine may not have.
        resources = ["--federation-config", "client-resources-num-cpus=1"]
        command = watched(["flwr", "run", ".", "--stream", "-c", config, *resources], folder, env)
        command.watch()
        return command.output

    yield run
    for process in psutil.process_iter(["cwd"]):
        if (process.info["cwd"] or "").startswith(f"{tmp_path}{os.sep}"):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.mark.flower
def test_it_matches_the_local_engine_and_a_leftover_superlink_misleads_nobody(
    checkout, flwr_run, local_results, results_of
):
    first, second = checkout("first"), checkout("second")
    output = flwr_run(first, "runs/a")
    assert "round 2 of 2" in output
    assert results_of(first / "runs/a") == local_results

    assert f"would look for it in {first}, not in {second}" in flwr_run(second, "runs/b")
    assert not (first / "runs/b").exists()

    with (second / "clients" / "training.py").open("a") as source:
        source.write("# changed\n")
    assert "runs other FedQA code than the server" in flwr_run(second, second / "runs/c")
    assert not (second / "runs/c/config.toml").exists()


def test_the_bundle_holds_code_and_the_sample_corpus_only(checkout, tmp_path):
    project = checkout("project")
    for private in ("answers.json", "results/predictions.jsonl", "clients/vet.json", "fedqa/data/own.json"):
        (project / private).parent.mkdir(exist_ok=True)
        (project / private).write_text("{}")
    bundle = zipfile.ZipFile(io.BytesIO(build_fab_from_disk(project)))

    sample = {str(path.relative_to(project)) for path in project.glob("fedqa/data/**/sample/*")}
    others = {name for name in bundle.namelist() if not name.endswith(".py")}
    assert others == sample | {"pyproject.toml", ".info/CONTENT"}
    assert not any(name.startswith("experiments/") for name in bundle.namelist())
    bundle.extractall(tmp_path / "bundle")
    assert code_fingerprint(tmp_path / "bundle") == code_fingerprint(project)


def test_the_checkout_and_the_ray_engine_declare_the_same_app(checkout):
    app = tomllib.loads((checkout("project") / "pyproject.toml").read_text())["tool"]["flwr"]["app"]
    assert (app["components"], app["config"]) == (COMPONENTS, asdict(RunConfig()))
