"""A deployment on loopback, set up with the commands of docs/sites.md."""

import shlex
import shutil
import socket
import subprocess

import pytest

import fedqa
from experiments.engines import local
from fedqa.experiment import load_settings
from fedqa.files import read_json

KEYS = """
openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=ca \
  -addext keyUsage=critical,keyCertSign -keyout ca.key -out ca.crt
openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=link -CA ca.crt -CAkey ca.key \
  -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -keyout link.key -out link.crt
for name in north south stranger; do ssh-keygen -t ecdsa -b 384 -N "" -f $name; done
"""


def words(changes):
    return shlex.join(f"{key}={value}" for key, value in changes.items())


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.flower
@pytest.mark.skipif(not all(map(shutil.which, ("openssl", "ssh-keygen"))), reason="it makes keys")
def test_two_sites_match_the_local_engine_though_one_restarts(
    watched, quiet_env, free_port, checkout, marked, tripping, tiny_backbone, results, tmp_path
):
    keys, server, port = tmp_path / "keys", tmp_path / "server", free_port()
    for folder in (keys, server):
        folder.mkdir()
    subprocess.run(KEYS, shell=True, cwd=keys, check=True, capture_output=True)
    (server / "config.toml").write_text(
        f'[superlink.sites]\naddress = "127.0.0.1:{port}"\nroot-certificates = "{keys}/ca.crt"\n'
    )
    shared = {"backbone": tiny_backbone, "rounds": 1, "target": 0} | tripping(1, "time.sleep(600)")

    def start(line, folder, **more):
        own = {"FLWR_HOME": str(folder), "FLWR_SUPEREXEC_TASK_POLL_INTERVAL": "0.5"}
        return watched(shlex.split(line), folder, quiet_env | own | more)

    def start_site(name, **more):
        own = words({"backbone": tiny_backbone, "plugins": shared["plugins"], "threads": 1})
        config = f'data="{marked.files.get(name)}" state="{tmp_path / name}/state" set="{own}"'
        return start(
            f"flower-supernode --superlink 127.0.0.1:{port} --root-certificates {keys}/ca.crt "
            f"--auth-supernode-private-key {keys / name} --port {free_port()} --node-config '{config}'",
            tmp_path / name,
            **more,
        )

    link = start(
        f"flower-superlink --host 127.0.0.1 --port {port} --enable-supernode-auth --ssl-ca-certfile "
        f"{keys}/ca.crt --ssl-certfile {keys}/link.crt --ssl-keyfile {keys}/link.key "
        "--database state.db",
        server / "link",
    )
    assert link.watch(until=lambda: is_listening(port)) is None, link.output
    for name in marked.files:
        register = start(f"flwr supernode register {keys / name}.pub sites", server)
        assert register.watch() == 0, register.output
    stranger, _, south = start_site("stranger"), start_site("north"), start_site("south", TRIPS="1")
    assert stranger.watch() != 0 and "Failed to activate SuperNode" in stranger.output

    config = f'sites=2 out="{server}/run" set="{words(shared)}"'
    run = start(f"flwr run {checkout('project')} sites --stream --run-config '{config}'", server)
    assert run.watch(until=lambda: not (tmp_path / "armed").exists()) is None, run.output + south.output
    south.watch(until=lambda: south.descendants)
    south.process.terminate()
    south.watch()
    start_site("south")
    run.watch()
    assert "client 'south' did not answer" in run.output and "Report:" in run.output, run.output

    own = {"threads": 1, "cache.gigabytes": 0}
    assert marked.holders(tmp_path) == {*tmp_path.glob("*/state/run-*/clients/*")}
    assert not any(b"private-data" in path.read_bytes() for path in server.rglob("*") if path.is_file())
    assert not (server / "run/clients").exists()

    expected = local.run_experiment(
        load_settings(None, [*marked.files.values()], shared | own), tmp_path / "local"
    )
    summary, files = read_json(server / "run/summary.json"), results(server / "run")
    assert summary["bytes_wasted"] > 0
    assert summary | {"seconds": 0, "bytes_wasted": 0} == expected | {"seconds": 0}
    for name in marked.files:
        (folder,) = (tmp_path / name / "state").glob("run-*")
        files |= results(folder)
        assert "zqxquestion" in (folder / "clients" / name / "report.html").read_text()
        assert (fedqa.export(folder, name, tmp_path / name / "model") / "model.json").exists()
    assert files == results(tmp_path / "local")
