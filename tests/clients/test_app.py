"""A site, faced with a server that asks for more than it may."""

import shlex
from types import SimpleNamespace

import pytest
from flwr.app import ConfigRecord, Context, RecordDict

from clients import app
from fedqa.config import OWNER_ONLY, Settings
from fedqa.envelope import CLIENT, PAYLOAD, RECORD, RUN
from fedqa.errors import RunError
from fedqa.fingerprints import code_fingerprint
from fedqa.payload import Payload


@pytest.fixture
def ask(marked, tiny_backbone, tmp_path, monkeypatch):
    """Sends one request to north's site, checks what must hold for any, and returns the reply's fields."""
    monkeypatch.setattr(app, "Message", lambda content, reply_to: content[RECORD][PAYLOAD])
    own = {"data": str(marked.files["north"]), "state": str(tmp_path / "state")}
    own["set"] = shlex.join([f"backbone={tiny_backbone}", "threads=1", "train.share_head=false"])
    told = Settings(backbone=str(tiny_backbone), train={"share_head": False}).model_dump(exclude=OWNER_ONLY)
    servers_wishes = {"data": str(marked.files["south"]), "out": str(tmp_path / "elsewhere")}

    def send(kind="greet", client="north", run="first", settings=None, node_config=None, **fields):
        fields |= {"kind": kind, "code": code_fingerprint(), "settings": told | (settings or {})}
        record = ConfigRecord({CLIENT: client, PAYLOAD: Payload(fields).encode(), RUN: run})
        context = Context(1, 2, node_config or own, RecordDict(), servers_wishes)
        reply = app.serve(SimpleNamespace(content=RecordDict({RECORD: record})), context)
        assert not marked.shows(reply) and b"private-data" not in reply and b"/state/" not in reply
        assert {path.name for path in tmp_path.iterdir()} <= {"private-data", "state"}
        return Payload.decode(reply).fields

    return send


def test_a_request_chooses_no_path_and_no_module(ask, marked, tmp_path):
    plugin = tmp_path / "private-data" / "planted.py"
    plugin.write_text("raise SystemExit('it was loaded')")
    wishes = {"data": {"paths": [str(marked.files["south"])]}, "plugins": [str(plugin)]}
    wishes["cache"] = {"folder": str(tmp_path / "elsewhere")}
    assert list(ask(settings=wishes)["clients"]) == ["north"]
    assert "error" not in ask("open", settings=wishes)
    assert "no such client" in ask("open", client="../../../outside")["error"]
    assert "ValidationError" in ask("round", client="../../../outside", round="0/../../../../../x")["error"]
    for run in ("../outside", str(tmp_path / "outside"), "", "first\n"):
        with pytest.raises(RunError, match="not set up"):
            ask(run=run)
    assert {path.name for path in (tmp_path / "state").iterdir()} == {"first", ".cache"}
    assert (tmp_path / "state").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"backbone": "./another"}, "not allowed backbone=./another"),
        ({"train": {"share_head": True}}, "not allowed train.share_head=True"),
        ({"method": "central"}, "simulation only"),
        ({"method": "os.system"}, "no plugin with method=os.system"),
    ],
)
def test_what_its_owner_has_not_allowed_is_refused(ask, settings, cause):
    assert cause in ask(settings=settings)["error"]


def test_a_failure_tells_the_server_no_path_and_no_text(ask, marked, tmp_path):
    ask("open")
    data = marked.files["north"]
    data.write_text(data.read_text().replace("says", "said"))
    assert "data has changed" in ask("round")["error"]
    data.write_text('{"zqxpassage": "zqxquestion"}')
    assert ask()["bad_input"]
    assert str(data) in (tmp_path / "state/first/clients/error.txt").read_text()


def test_a_real_node_is_not_taken_for_a_simulated_one(ask, tmp_path):
    with pytest.raises(RunError, match="not set up"):
        ask(node_config={"partition-id": 0, "num-partitions": 2})
    assert not (tmp_path / "elsewhere").exists()


def test_only_the_greeting_may_leave_open_what_the_owner_has_set(ask):
    unsettled = {"train": {"share_head": None}}
    assert "error" not in ask(settings=unsettled)
    assert "not allowed train.share_head=None" in ask("open", settings=unsettled)["error"]
