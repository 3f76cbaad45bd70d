"""Where a default run's text goes, and which addresses it tries."""

import ipaddress
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from fedqa.config import Settings
from fedqa.errors import RunError

ROOT = Path(__file__).parents[3]
CALLS = "connect,bind,listen,sendto,sendmsg,sendmmsg"
ADDRESS = re.compile(r'inet_addr\("([^"]+)"\)|inet_pton\(AF_INET6, "([^"]+)"')


def beyond_loopback(trace):
    """The calls, failed or not, that name another address. A bind to all interfaces is one."""

    def is_loopback(text):
        return ipaddress.ip_address(text.removeprefix("::ffff:")).is_loopback

    return [
        line
        for line in trace.splitlines()
        if not all(is_loopback(four or six) for four, six in ADDRESS.findall(line))
    ]


def test_the_trace_reader_tells_loopback_from_the_rest():
    lines = [
        'connect(3, {sin_addr=inet_addr("192.0.2.1")}, 16) = -1 ENETUNREACH',
        'bind(3, {sin_addr=inet_addr("0.0.0.0")}, 16) = 0',
        'bind(3, {inet_pton(AF_INET6, "::", &sin6_addr)}, 28) = 0',
        'bind(3, {inet_pton(AF_INET6, "::ffff:127.0.0.1", &sin6_addr)}, 28) = 0',
    ]
    assert beyond_loopback("\n".join(lines)) == lines[:3]


@pytest.mark.skipif(not shutil.which("strace"), reason="it needs strace")
@pytest.mark.usefixtures("loopback_only")
@pytest.mark.parametrize("engine", ["local", pytest.param("ray", marks=pytest.mark.flower)])
def test_a_default_run_stays_on_loopback_and_keeps_its_text(engine, watched, marked, tiny_backbone, tmp_path):
    # A tiny model stands in the hub's cache under the default name, so it is found in the same way.
    model = tmp_path / "home/.cache/huggingface/hub" / f"models--{Settings().backbone.replace('/', '--')}"
    shutil.copytree(tiny_backbone, model / "snapshots" / ("0" * 40))
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text("0" * 40)
    env = {key: os.environ[key] for key in ("PATH", "OMP_NUM_THREADS") if key in os.environ}
    env |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "home"), "PYTHONPATH": str(ROOT)}
    tracer = ["strace", "-f", "--seccomp-bpf", "-s", "0", "-e", f"trace={CALLS}", "-o", "trace.txt"]
    command = [sys.executable, "-m", "experiments.cli", "run", "--out", "out", "--engine", engine]
    run = watched([*tracer, *command, "--data", tmp_path / "private-data"], tmp_path, env)

    assert run.watch() == 0, run.output
    trace = (tmp_path / "trace.txt").read_text()
    assert "exited with 0" in trace and ("listen(" in trace) == (engine == "ray")
    assert not beyond_loopback(trace)
    assert marked.holders(tmp_path) == {tmp_path / "out/clients" / name for name in marked.files}


@pytest.mark.parametrize("changes", [{}, {"method": "fedavg"}, {"topology": "complete"}], ids=str)
def test_no_payload_shows_a_marker(run, marked, changes):
    run(**changes, **{"data.paths": [*map(str, marked.files.values())]})
    assert not any(marked.shows(request + reply) for _, request, reply in run.traffic)


def test_a_failure_that_quotes_the_data_stays_in_its_clients_folder(
    run, marked, tmp_path, monkeypatch, capsys
):
    def quote(read, settings, calibration, dialogues):
        raise ValueError(dialogues[0].passage)

    monkeypatch.setattr("fedqa.tasks.reading.task.calibrate", quote)
    with pytest.raises(RunError) as raised:
        run(**{"data.paths": [*map(str, marked.files.values())]})
    heard = "".join([str(raised.value), *capsys.readouterr()]).encode()
    assert not marked.shows(heard + b"".join(reply for *_, reply in run.traffic))
    assert marked.holders(tmp_path) == {tmp_path / "run/clients/north"}
