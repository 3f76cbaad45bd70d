import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from experiments.engines import local
from experiments.engines.cluster import Machine, check_address, check_machines, cluster_threads
from experiments.engines.survey import look
from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.experiment import load_settings

ROOT = Path(__file__).parents[3]


@pytest.fixture
def cluster(loopback_only, watched, quiet_env, free_port, tmp_path):
    """The address of a head and a second node, with one CPU each. Ray opens them to any network there is."""
    port, sockets = free_port(), tempfile.mkdtemp(dir="/tmp")  # a longer path would not fit a socket's name
    env = quiet_env | {"RAY_TMPDIR": sockets, "TRIPS": "1", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}
    del env["RAY_ADDRESS"]
    start = ["ray", "start", "--block", "--node-ip-address=127.0.0.1", "--num-cpus=1"]
    start += ["--object-store-memory=100000000", "--dashboard-agent-listen-port=0"]
    for name, role in {
        "head": ["--head", f"--port={port}", "--include-dashboard=false"],
        "second": [f"--address=127.0.0.1:{port}", "--min-worker-port=20000", "--max-worker-port=20999"],
    }.items():
        node = watched([*start, *role], tmp_path / name, env | {"PYTHONUNBUFFERED": "1"})
        assert node.watch(until=lambda node=node: "Ray runtime started" in node.output) is None, node.output
    yield f"127.0.0.1:{port}"
    shutil.rmtree(sockets, ignore_errors=True)


@pytest.mark.flower
def test_two_nodes_match_the_local_engine_though_a_worker_dies(
    cluster, watched, quiet_env, tripping, tiny_changes, results_of, tmp_path
):
    changes = tiny_changes | tripping(2, "os.kill(os.getpid(), 9)")
    on_cluster = changes | {"ray.address": cluster, "ray.workers": 2}
    command = [sys.executable, "-m", "experiments.cli", "run", "--out", "out", "--engine", "ray"]
    command += [f"--set={key}={value}" for key, value in on_cluster.items()]
    run = watched(command, tmp_path, quiet_env | {"PYTHONPATH": str(ROOT)})

    assert run.watch() == 0, run.output
    assert "2 machines" in run.output and "starting again from the last finished round" in run.output
    assert not any("raylet" in str(process) for process in run.descendants), "it started a Ray of its own"
    assert len(set((tmp_path / "parents.txt").read_text().split())) == 2, "workers of both nodes trained"
    local.run_experiment(load_settings(changes=changes), tmp_path / "local")
    assert results_of(tmp_path / "out") == results_of(tmp_path / "local")


def test_a_node_that_lacks_the_run_folder_the_data_or_the_code_is_named(tmp_path):
    witness, data = tmp_path / "witness", tmp_path / "data.json"

    def check(**changes):
        view = look([str(witness), str(data)]) | changes
        check_machines([Machine("far", 1, 0, **view)], witness)

    with pytest.raises(InputError, match=r"node at far cannot read and write .* all nodes share"):
        check()
    witness.touch()
    with pytest.raises(InputError, match=r"cannot read .*data\.json"):
        check()
    data.touch()
    with pytest.raises(InputError, match="has another FedQA"):
        check(code="0")
    check()


def test_an_address_without_a_cluster_is_bad_input(free_port):
    with pytest.raises(InputError, match="no Ray cluster answers"):
        check_address(f"127.0.0.1:{free_port()}")


def test_workers_share_the_smallest_machine():
    machines = [Machine("", cpus, 0, "", [], True) for cpus in (8, 16)]
    assert [cluster_threads(Settings(ray={"workers": n}), machines) for n in (1, 2, 3, 40)] == [8, 8, 4, 1]
    with pytest.raises(InputError, match="more than 16"):
        cluster_threads(Settings(threads=17), machines)
