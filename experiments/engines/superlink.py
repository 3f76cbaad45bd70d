"""A Flower SuperLink of our own: on loopback, in an empty folder, and gone when the block ends."""

import json
import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from experiments.engines import supervisor
from fedqa.errors import RunError

LOOPBACK = "127.0.0.1"
POLL_SECONDS = 0.05
START_SECONDS = 120


class SuperLink:
    def __init__(self, process: subprocess.Popen[bytes], scratch: Path, log: Path) -> None:
        self._supervisor, self.scratch, self.log = process, scratch, log

    def run_first(self, *command: str) -> None:
        """Runs a command in Flower's environment, before the SuperLink listens."""
        self._start(*command)
        deadline = time.monotonic() + START_SECONDS
        while not self.has_ended() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        (self.scratch / supervisor.ENDED).unlink(missing_ok=True)

    def listen(self) -> None:
        with _held_port() as port:
            connection = {"address": f"{LOOPBACK}:{port}", "insecure": True}
        config = {"superlink": {"default": "private", "private": connection}}
        (self.scratch / "config.toml").write_text(tomli_w.dumps(config), encoding="utf-8")
        self._start("flower-superlink", "--insecure", "--simulation", "--host", LOOPBACK, "--port", str(port))
        deadline = time.monotonic() + START_SECONDS
        while not _is_listening(port):
            if self.has_ended() or time.monotonic() > deadline:
                raise RunError(f"Flower's SuperLink did not start; its log is {self.log}")
            time.sleep(POLL_SECONDS)

    def submit(self, app: Path, run_config: Mapping[str, object], federation: Mapping[str, float]) -> None:
        """Starts `flwr run`, and does not wait for it."""
        overrides = self.scratch / "run-config.toml"
        overrides.write_text(tomli_w.dumps(run_config), encoding="utf-8")
        resources = " ".join(f"{key}={value}" for key, value in federation.items())
        self._start(
            "flwr", "run", str(app), "--stream", "-c", str(overrides), "--federation-config", resources
        )

    def has_ended(self) -> bool:
        """Whether the run is over, or the SuperLink has died."""
        return (self.scratch / supervisor.ENDED).exists() or self._supervisor.poll() is not None

    def _start(self, *command: str) -> None:
        assert self._supervisor.stdin
        self._supervisor.stdin.write(json.dumps(command).encode() + b"\n")


@contextmanager
def private_superlink(log: Path, ray_address: str | None = None) -> Iterator[SuperLink]:
    """All that Flower and Ray print is added to `log`. It serves once `listen` has been called."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as output, _held_port() as closed_port:
        # Ray's sockets lie in here, and a longer TMPDIR would take their paths beyond the system's limit.
        scratch = Path(tempfile.mkdtemp(prefix="fedqa-", dir="/tmp" if os.name == "posix" else None))
        process = subprocess.Popen(
            [sys.executable, "-P", supervisor.__file__, str(scratch)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=scratch,  # Ray's workers import from it first, so a user's clients.py must not be there
            env=_environment(scratch, closed_port, ray_address),
            start_new_session=True,  # beyond the reach of Ctrl-C, so that it lives to clean up
        )
        try:
            yield SuperLink(process, scratch, log)
        finally:
            process.communicate()  # closes its input, and waits until all is gone


def quiet_environment() -> dict[str, str]:
    lines = Path(__file__).with_name("quiet.env").read_text(encoding="utf-8").splitlines()
    return dict(line.removeprefix("export ").split("=") for line in lines if line.startswith("export "))


def _environment(scratch: Path, closed_port: int, ray_address: str | None) -> dict[str, str]:
    own = {
        "FLWR_HOME": str(scratch),
        "RAY_TMPDIR": str(scratch),
        "FLWR_SUPEREXEC_TASK_POLL_INTERVAL": "0.2",
        "PYTHONUNBUFFERED": "1",
        # Flower starts its parts by name, and the environment may not be activated.
        "PATH": _prepend("PATH", sysconfig.get_path("scripts")),
        # Ray asks cloud metadata addresses even with usage reports off. This proxy refuses them all.
        "http_proxy": f"http://{LOOPBACK}:{closed_port}",
        "no_proxy": f"{LOOPBACK},localhost",
    }
    root = Path(__file__).parents[2]
    if (root / "pyproject.toml").exists():  # a checkout, which need not be the one that is installed
        own["PYTHONPATH"] = _prepend("PYTHONPATH", str(root))
    if ray_address:
        # The cluster's other machines must reach this one's driver, so Ray is not held to loopback.
        own |= {"RAY_ADDRESS": ray_address, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}
        del own["RAY_TMPDIR"]
    return dict(os.environ) | quiet_environment() | own


def _prepend(variable: str, folder: str) -> str:
    return os.pathsep.join(filter(None, [folder, os.environ.get(variable)]))


@contextmanager
def _held_port() -> Iterator[int]:
    """A free port, on which nobody can listen until the block ends."""
    with socket.socket() as holder:
        holder.bind((LOOPBACK, 0))
        yield holder.getsockname()[1]


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
