"""A Ray cluster that is already running: whether it can serve a run, and with what."""

import math
import socket
import sys
from pathlib import Path
from typing import NamedTuple

from experiments.engines import survey
from experiments.engines.superlink import SuperLink
from fedqa.config import Settings
from fedqa.errors import InputError, RunError
from fedqa.files import read_json
from fedqa.fingerprints import code_fingerprint

CONNECT_SECONDS = 10


class Machine(NamedTuple):
    host: str
    cpus: int
    gpus: int
    code: str | None
    unseen: list[str]
    writes: bool


def check_address(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"no Ray cluster answers at ray.address={address}: {error}") from error


def survey_machines(superlink: SuperLink, settings: Settings, folder: Path) -> list[Machine]:
    """Those with CPUs, any of which may serve any client."""
    # An older file could lie in a folder of the same name on a machine's own disk.
    witness, result = folder / f".{superlink.scratch.name}", superlink.scratch / "survey.json"
    witness.touch()
    try:
        arguments = [str(settings.ray.address), str(result), str(witness), *_inputs(settings)]
        superlink.run_first(sys.executable, "-P", survey.__file__, *arguments)
        machines = [Machine(**fields) for fields in read_json(result)]
    except (FileNotFoundError, ValueError):
        raise RunError(
            f"the cluster at ray.address={settings.ray.address} ran no task. This machine must be one of "
            f"its nodes, with the same Python and Ray; the log is {superlink.log}"
        ) from None
    finally:
        witness.unlink()
    check_machines(machines, witness)
    return machines


def check_machines(machines: list[Machine], witness: Path) -> None:
    if not machines:
        raise InputError("the Ray cluster has no CPUs")
    for machine in machines:
        who = f"the Ray node at {machine.host}"
        if str(witness) in machine.unseen or not machine.writes:
            raise InputError(
                f"{who} cannot read and write {witness.parent}. Any worker may serve any client, whose "
                "private state lies there, so --out must be on storage that all nodes share under one path"
            )
        if machine.unseen:
            raise InputError(f"{who} cannot read {machine.unseen[0]}; all nodes need it under that path")
        if machine.code != code_fingerprint():
            raise InputError(f"{who} has {'another' if machine.code else 'no'} FedQA; install this one there")


def cluster_threads(settings: Settings, machines: list[Machine]) -> int:
    """Of one worker, which reserves as many CPUs. They are the same on all machines, as results are then."""
    workers_each = math.ceil(settings.ray.workers / len(machines))
    threads = settings.threads or max(1, min(machine.cpus for machine in machines) // workers_each)
    if threads > (most := max(machine.cpus for machine in machines)):
        raise InputError(f"threads={threads}, but no node of the Ray cluster has more than {most} CPUs")
    return threads


def _inputs(settings: Settings) -> list[str]:
    files = [path for own in settings.data.clients.values() for path in own.model_dump().values() if path]
    backbone = [settings.backbone] if Path(settings.backbone).is_dir() else []
    return [*settings.data.paths, *files, *settings.plugins, *backbone]
