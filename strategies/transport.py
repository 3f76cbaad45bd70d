"""The seam over Flower's grid."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import cast

from flwr.app import ConfigRecord, Message, MessageType, RecordDict
from flwr.serverapp import Grid

from fedqa.envelope import CLIENT, PAYLOAD, RECORD
from fedqa.errors import RunError
from fedqa.seam import EVERY_NODE

POLL_SECONDS = 0.01
"""Flower's own `send_and_receive` sleeps ten times as long, and takes all messages at once."""
NODE_WAIT_SECONDS = 120
TIME_TO_LIVE = 30 * 24 * 3600
"""A round on large data may outlast Flower's default of 12 hours."""
BACKLOG = 4
"""Replies that may wait behind a slow one, for each request in flight."""


class Transport:
    """Sends each request to the next node in turn, with at most `in_flight` unanswered."""

    def __init__(self, grid: Grid, in_flight: int) -> None:
        self._grid, self._in_flight = grid, in_flight

    def send(self, requests: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
        unsent = self._address(requests)
        awaited: deque[tuple[str, str]] = deque()
        arrived: dict[str, Message] = {}
        while True:
            while len(awaited) - len(arrived) < self._in_flight and len(awaited) < BACKLOG * self._in_flight:
                if not (request := next(unsent, None)):
                    break
                awaited.append(self._push(*request))
            if not awaited:
                return
            key, client = awaited[0]
            if key in arrived:
                awaited.popleft()
                yield _payload(client, arrived.pop(key))
            elif replies := list(self._grid.pull_messages([key for key, _ in awaited if key not in arrived])):
                arrived |= {reply.metadata.reply_to_message_id: reply for reply in replies}
            else:
                time.sleep(POLL_SECONDS)

    def _address(self, requests: Iterable[tuple[str, bytes]]) -> Iterator[tuple[int, str, bytes]]:
        nodes = self._nodes()
        turns = cycle(nodes)
        for client, content in requests:
            for node in nodes if client == EVERY_NODE else [next(turns)]:
                yield node, client, content

    def _nodes(self) -> list[int]:
        """Flower registers its simulated nodes while the ServerApp is already running."""
        deadline = time.monotonic() + NODE_WAIT_SECONDS
        while not (nodes := sorted(self._grid.get_node_ids())):
            if time.monotonic() > deadline:
                raise RunError(f"no Flower node came online within {NODE_WAIT_SECONDS} seconds")
            time.sleep(POLL_SECONDS)
        return nodes

    def _push(self, node: int, client: str, content: bytes) -> tuple[str, str]:
        records = RecordDict({RECORD: ConfigRecord({CLIENT: client, PAYLOAD: content})})
        message = Message(records, dst_node_id=node, message_type=MessageType.QUERY, ttl=TIME_TO_LIVE)
        if not (key := next(iter(self._grid.push_messages([message])), None)):
            raise RunError(f"Flower did not accept the request for {_who(client)}")
        return key, client


def _payload(client: str, reply: Message) -> bytes:
    if reply.has_error():
        raise RunError(f"{_who(client)} got no answer from its worker: {_gist(reply.error.reason or '')}")
    return cast(bytes, reply.content.config_records[RECORD][PAYLOAD])


def _gist(reason: str) -> str:
    """Flower wraps the cause as `<class>:<'text'>`. It ends a traceback, and opens any other text."""
    text = reason.partition(":<'")[2].removesuffix("'>") or reason
    lines = text.strip().splitlines() or ["no cause given"]
    return lines[-1 if 'File "' in text else 0].strip()


def _who(client: str) -> str:
    return "the greeting" if client == EVERY_NODE else f"client '{client}'"
