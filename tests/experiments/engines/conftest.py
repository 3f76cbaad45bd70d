import contextlib
import os
import shutil
import socket
import subprocess
import sysconfig
import time
from pathlib import Path

import psutil
import pytest

from experiments.engines import local
from experiments.engines.superlink import quiet_environment
from fedqa.experiment import load_settings
from fedqa.files import read_json

ROOT = Path(__file__).parents[3]
PROJECT = ("fedqa", "clients", "strategies", "experiments", "pyproject.toml", "README.md", ".gitignore")


@pytest.fixture
def checkout(tmp_path):
    """Makes a copy of the project."""

    def copy(name):
        folder = tmp_path / name
        folder.mkdir()
        for entry in PROJECT:
            if (ROOT / entry).is_dir():
                shutil.copytree(ROOT / entry, folder / entry, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / entry, folder)
        return folder

    return copy


@pytest.fixture(scope="session")
def results_of():
    """What must not depend on the engine."""

    def results(folder):
        files = [folder / "ledger.csv", *folder.glob("clients/*/predictions.jsonl")]
        files += [*folder.glob("clients/*/model.bin"), *folder.glob("server/weights-*.bin")]
        summary = read_json(folder / "summary.json") | {"seconds": 0, "bytes_wasted": 0}
        return summary, {path.relative_to(folder): path.read_bytes() for path in files}

    return results


@pytest.fixture(scope="session")
def local_results(tiny_changes, results_of, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    local.run_experiment(load_settings(changes=tiny_changes), folder)
    results = results_of(folder)
    assert sum(path.name == "predictions.jsonl" for path in results[1]) == 3
    return results


@pytest.fixture
def loopback_only():
    if len(socket.if_nameindex()) > 1:
        pytest.skip("it runs only in a network namespace that has nothing but loopback")


@pytest.fixture
def free_port():
    def find():
        with socket.socket() as holder:
            holder.bind(("127.0.0.1", 0))
            return holder.getsockname()[1]

    return find


@pytest.fixture
def quiet_env():
    """For Flower's and Ray's own commands, as the manual has it."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        own = {
            "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            "http_proxy": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "no_proxy": "127.0.0.1,localhost",
        }
        yield os.environ | quiet_environment() | own


@pytest.fixture
def tripping(tmp_path):
    """Settings for `hyper` with a trap: the first training of a round runs some code, if `armed` exists."""

    def changes(number, code):
        plugin = tmp_path / "tripping.py"
        plugin.write_text(f"""
import contextlib, os, time
from fedqa.methods import Hyper

class Tripping(Hyper):
    name = "tripping"

    def train(self, client):
        with open({str(tmp_path / "parents.txt")!r}, "a") as file:
            print(os.getppid(), file=file)
        if client.number == {number} and "TRIPS" in os.environ:
            with contextlib.suppress(FileNotFoundError):
                os.remove({str(tmp_path / "armed")!r})
                {code}
        return super().train(client)
""")
        (tmp_path / "armed").touch()
        return {"method": "tripping", "plugins": str(plugin)}

    return changes


class Watched:
    """A command, with every process that it was seen to start and every address they listened on."""

    def __init__(self, command, folder, env=None):
        folder.mkdir(exist_ok=True)
        self._output = folder / "output.txt"
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                command, cwd=folder, env=env, stdout=output, stderr=output, start_new_session=True
            )
        self.descendants, self.hosts = set(), set()

    def watch(self, until=lambda: False):
        deadline = time.monotonic() + 300
        while self.process.poll() is None and not until():
            assert time.monotonic() < deadline, self.output
            with contextlib.suppress(psutil.Error):
                self.descendants.update(children := psutil.Process(self.process.pid).children(recursive=True))
                sockets = [one for child in children for one in child.net_connections("tcp")]
                self.hosts.update(s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN)
            time.sleep(0.5)
        return self.process.returncode

    @property
    def output(self):
        return self._output.read_text()

    def alive(self, name=""):
        found = []
        for process in self.descendants:
            with contextlib.suppress(psutil.NoSuchProcess):
                running = process.is_running() and process.status() != psutil.STATUS_ZOMBIE
                found += [process] if running and name in process.name() else []
        return found


@pytest.fixture
def watched():
    started = []

    def start(command, folder, env=None):
        started.append(Watched(command, folder, env))
        return started[-1]

    yield start
    for command in started:
        with contextlib.suppress(psutil.Error):
            if command.process.poll() is None:
                command.descendants.update(psutil.Process(command.process.pid).children(recursive=True))
        for process in [command.process, *command.alive()]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        command.process.wait()
