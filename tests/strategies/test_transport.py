from types import SimpleNamespace

import pytest
from flwr.app import ConfigRecord, RecordDict

from fedqa.envelope import PAYLOAD, RECORD
from fedqa.errors import RunError
from fedqa.seam import EVERY_NODE
from strategies import transport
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
    with pytest.raises(RunError) as raised:
        list(Transport(BackwardGrid(reason), in_flight=1).send([("vet", b"")]))
    assert str(raised.value) == f"client 'vet' got no answer from its worker: {cause}"
