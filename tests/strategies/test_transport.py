from itertools import count
from types import SimpleNamespace

import pytest
from flwr.app import ConfigRecord, RecordDict

from fedqa.config import FaultSettings
from fedqa.envelope import PAYLOAD, RECORD
from fedqa.errors import InputError, RunError
from fedqa.payload import Payload
from fedqa.seam import EVERY_NODE, Lost, WorkerDied
from strategies import transport
from strategies.sites import SiteTransport, run_name
from strategies.transport import Transport


@pytest.fixture(autouse=True)
def plain_messages(monkeypatch):
    """Flower's own can only be made inside a run."""
    monkeypatch.setattr(transport, "Message", lambda content, **to: SimpleNamespace(content=content, **to))


class BackwardGrid:
    """Echoes one request for each pull, the newest first. Its nodes come online late."""

    def __init__(self, failure=None):
        self.pushed, self.open, self.most_open, self.failure = [], {}, 0, failure
        self._listings = iter([[], []])

    def get_node_ids(self):
        return next(self._listings, [9, 7])

    def push_messages(self, messages):
        (message,) = messages
        self.pushed.append(message)
        self.open[key := str(len(self.pushed))] = message
        self.most_open = max(self.most_open, len(self.open))
        return [key]

    def pull_messages(self, keys):
        key, request = self.open.popitem()
        assert key in keys
        reply = SimpleNamespace(
            metadata=SimpleNamespace(reply_to_message_id=key),
            content=RecordDict({RECORD: ConfigRecord({PAYLOAD: request.content[RECORD][PAYLOAD]})}),
            error=SimpleNamespace(reason=self.failure),
            has_error=lambda: self.failure is not None,
        )
        return [reply]


def test_replies_keep_the_order_of_requests_and_few_are_held():
    grid, contents = BackwardGrid(), [bytes([number]) for number in range(50)]
    replies = Transport(grid, in_flight=3).send(("a", content) for content in contents)

    assert next(replies) == contents[0]
    assert len(grid.pushed) <= 3 * transport.BACKLOG
    assert list(replies) == contents[1:]
    assert grid.most_open == 3
    assert [message.dst_node_id for message in grid.pushed[:4]] == [7, 9, 7, 9]


def test_every_node_is_greeted():
    grid = BackwardGrid()
    assert list(Transport(grid, in_flight=1).send([(EVERY_NODE, b"hello")])) == [b"hello", b"hello"]
    assert [message.dst_node_id for message in grid.pushed] == [7, 9]


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("<class 'ActorDiedError'>:<'The actor died.\n\tpid: 3'>", "The actor died."),
        ("<class 'RayTaskError'>:<'ray::run()\n  File \"a.py\", line 1\nMemoryError'>", "MemoryError"),
        ("Node unavailable", "Node unavailable"),
    ],
)
def test_a_lost_worker_is_an_error_that_names_the_client(reason, cause):
    with pytest.raises(WorkerDied) as raised:
        list(Transport(BackwardGrid(reason), in_flight=1).send([("vet", b"")]))
    assert str(raised.value) == f"client 'vet' got no answer from its worker: {cause}"


class SiteGrid:
    """Nodes that greet with their clients, and otherwise answer with their number unless they are mute."""

    def __init__(self, clients):
        self.clients, self.since, self.open, self.mute = clients, dict.fromkeys(clients, "dawn"), {}, set()
        self.on_pull, self._keys = lambda: None, map(str, count())

    def get_nodes(self):
        return [SimpleNamespace(node_id=node, last_activated_at=since) for node, since in self.since.items()]

    def push_messages(self, messages):
        self.open[key := next(self._keys)] = messages[0].dst_node_id
        return [key]

    def pull_messages(self, keys):
        self.on_pull()
        for key in keys:
            if (node := self.open[key]) not in self.mute:
                content = Payload({"clients": self.clients[node], "node": node}).encode()
                yield SimpleNamespace(
                    metadata=SimpleNamespace(reply_to_message_id=key),
                    content=RecordDict({RECORD: ConfigRecord({PAYLOAD: content})}),
                    has_error=lambda: False,
                )


def greeted(grid, sites=2, **faults):
    transport = SiteTransport(grid, sites, "run", FaultSettings(**{"wait": 0} | faults))
    transport.poll_seconds = 0
    list(transport.send([(EVERY_NODE, b"")]))
    return lambda *names: [
        reply if isinstance(reply, Lost) else Payload.decode(reply).fields["node"]
        for reply in transport.send((name, b"") for name in names)
    ]


def test_a_request_goes_to_its_clients_site_and_is_lost_with_it():
    grid = SiteGrid({7: ["b"], 9: ["a", "c"]})
    ask = greeted(grid)
    assert ask("a", "b", "c") == [9, 7, 9]

    # Flower reports nothing if a node is back before anyone has asked for its reply.
    grid.mute, grid.on_pull = {7}, lambda: grid.since.update({7: "noon"})
    assert ask("a", "b") == [9, Lost("its site went offline")]
    grid.mute, grid.on_pull = set(), lambda: None
    assert ask("b") == [7]

    del grid.since[7]
    assert ask("b", "c") == [Lost("its site is offline", was_sent=False), 9]


def test_a_site_that_hangs_is_given_up_after_the_timeout():
    ask = greeted(grid := SiteGrid({7: ["a"], 9: ["b"]}), timeout=0.01)
    grid.mute = {7}
    assert ask("a") == [Lost("faults.timeout=0.01 seconds passed")]


@pytest.mark.parametrize(
    ("sites", "raised", "cause"),
    [
        (2, InputError, "two sites have a client named 'a'"),
        (1, InputError, "2 SuperNodes"),
        (3, RunError, "2 of 3"),
    ],
)
def test_the_sites_must_be_those_that_were_announced(sites, raised, cause):
    with pytest.raises(raised, match=cause):
        greeted(SiteGrid({7: ["a"], 9: ["a"]}), sites)


def test_a_run_keeps_its_name_and_shares_it_with_no_other(tmp_path):
    first, second = tmp_path / "a" / "My Run", tmp_path / "b" / "My Run"
    assert run_name(first) == run_name(first) != run_name(second)
    assert run_name(first).startswith("my-run-")
