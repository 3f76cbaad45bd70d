"""Flower's simulation: the ServerApp in one process, and the ClientApp in Ray's workers."""

import math
import shutil
import sys
import time
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tomli_w
from huggingface_hub import try_to_load_from_cache

from experiments.engines.cluster import Machine, check_address, cluster_threads, survey_machines
from experiments.engines.superlink import POLL_SECONDS, private_superlink
from fedqa.config import Settings
from fedqa.data.shards import load_shards
from fedqa.errors import InputError, RunError
from fedqa.files import read_json, write_atomically
from fedqa.relay import Relay
from fedqa.report.formats import counted
from fedqa.run_config import RunConfig
from fedqa.seam import WorkerDied
from fedqa.systems import SCRATCH
from strategies.handshake import FLOWER_LOG, read_config
from strategies.lock import locked

COMPONENTS = {"serverapp": "strategies.app:app", "clientapp": "clients.app:app"}
ENGINE_FOLDER = ".engine"
"""In the run folder, as that is the one place that every worker can read."""
NODES_PER_WORKER = 3
"""Flower takes one message from each node every 0.1 s, so a worker needs several to stay busy."""


def run_experiment(settings: Settings, folder: Path) -> dict[str, Any]:
    if not find_spec("ray"):
        raise InputError("Ray is not installed, as Flower has none for this system; use --engine local")
    refuse_bad_input(settings, folder)
    with locked(folder):
        pass  # refuses a second process early. The ServerApp takes this lock, so the launcher has another
    with locked(folder / ENGINE_FOLDER):
        for _ in range(settings.faults.retries):
            try:
                return _run_once(settings, folder)
            except WorkerDied as error:
                print(f"{error}; starting again from the last finished round", file=sys.stderr)
        return _run_once(settings, folder)


def _run_once(settings: Settings, folder: Path) -> dict[str, Any]:
    workers, log = settings.ray.workers, folder / FLOWER_LOG
    print(f"starting Flower and {workers} Ray worker{'s' * (workers > 1)}", file=sys.stderr)
    with private_superlink(log, settings.ray.address) as superlink:
        scratch, relay = superlink.scratch, Relay(superlink.scratch)
        if settings.ray.address:
            settings, resources = _fit_to_cluster(settings, survey_machines(superlink, settings, folder))
            in_flight = workers  # Flower fills the cluster with actors, and each request would wake one
        else:
            in_flight = NODES_PER_WORKER * workers  # there are `workers` actors, so the rest queue
            resources = federation(settings, in_flight)
        superlink.listen()
        app = write_app(scratch, {"relay": str(scratch), "in-flight": in_flight})
        experiment = write_experiment(folder / ENGINE_FOLDER, settings)
        superlink.submit(app, {"experiment": str(experiment), "out": str(folder)}, resources)
        over = False
        while not over:
            time.sleep(POLL_SECONDS)
            over = relay.has_outcome() or superlink.has_ended()
            print(relay.new_lines(), end="", file=sys.stderr, flush=True)
        if not relay.has_outcome():
            raise RunError(f"Flower stopped before the run was over; its log is {log}")
        relay.raise_failure()
    return read_json(folder / "summary.json")


def write_app(scratch: Path, extra_config: Mapping[str, object]) -> Path:
    """A Flower app that only names the installed modules, as a wheel has no project folder."""
    app = {"publisher": "fedqa", "components": COMPONENTS, "config": {**asdict(RunConfig()), **extra_config}}
    project = {"project": {"name": "fedqa", "version": version("fedqa")}, "tool": {"flwr": {"app": app}}}
    write_atomically(scratch / "app" / "pyproject.toml", tomli_w.dumps(project))
    return scratch / "app"


def write_experiment(scratch: Path, settings: Settings) -> Path:
    path = scratch / "experiment.toml"
    write_atomically(path, tomli_w.dumps(settings.model_dump(mode="json", exclude_none=True)))
    return path


def federation(settings: Settings, nodes: int) -> dict[str, float]:
    """Flower makes as many actors as fit, so Ray is told of one CPU for each. Nodes set their threads."""
    return {
        "num-supernodes": nodes,
        "init-args-num-cpus": settings.ray.workers,
        "client-resources-num-cpus": 1,
        "client-resources-num-gpus": gpu_share(_count_gpus(settings), settings.ray.workers),
    }


def _fit_to_cluster(settings: Settings, machines: list[Machine]) -> tuple[Settings, dict[str, float]]:
    threads = cluster_threads(settings, machines)
    gpus = 0 if settings.device == "cpu" else sum(machine.gpus for machine in machines)
    where = f"{counted(len(machines), 'machine')} at {settings.ray.address}"
    print(f"{where}, with the run folder and the data on shared storage", file=sys.stderr)
    return settings.model_copy(update={"threads": threads}), {
        "num-supernodes": NODES_PER_WORKER * settings.ray.workers,
        "client-resources-num-cpus": threads,
        "client-resources-num-gpus": gpu_share(gpus, settings.ray.workers),
    }


def gpu_share(gpus: int, workers: int) -> float:
    """A share cannot span two GPUs, and is rounded down so that the last worker still fits."""
    return 1000 // math.ceil(workers / gpus) / 1000 if gpus else 0.0


def _count_gpus(settings: Settings) -> int:
    if settings.device == "cpu" or not shutil.which("nvidia-smi"):
        return 0  # known without the seconds that importing torch takes
    import torch

    return torch.cuda.device_count()


def refuse_bad_input(settings: Settings, folder: Path) -> None:
    """Finds what it cheaply can before Ray starts. The rest comes back through the relay."""
    read_config(folder)
    load_shards(settings.data, settings.task)
    if settings.ray.address:
        check_address(settings.ray.address)
    if settings.backbone not in SCRATCH and not _is_on_this_machine(settings.backbone):
        from fedqa.model.source import load_pretrained

        # Here the download happens once, with the user's own proxy settings.
        load_pretrained(settings.backbone)


def _is_on_this_machine(backbone: str) -> bool:
    try:
        return Path(backbone).is_dir() or isinstance(try_to_load_from_cache(backbone, "config.json"), str)
    except ValueError:  # not a name that the hub allows
        return False
