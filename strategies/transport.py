"""The seam over Flower's grid, where any node serves any client."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import NamedTuple

from flwr.app import ConfigRecord, Message, MessageType, RecordDict
from flwr.serverapp import Grid

from fedqa.envelope import CLIENT, PAYLOAD, RECORD
from fedqa.errors import RunError
from fedqa.report.formats import printable
from fedqa.seam import EVERY_NODE, Lost, WorkerDied

NODE_WAIT_SECONDS = 120
TIME_TO_LIVE = 30 * 24 * 3600
"""A round on large data may outlast Flower's default of 12 hours."""
BACKLOG = 4
"""Replies that may wait behind a slow one, for each request in flight."""


class Sent(NamedTuple):
    node: int
    client: str
    time: float


class Transport:
    """Sends each request to the next node in turn, with at most `in_flight` unanswered."""

    poll_seconds = 0.01
    """Flower's own `send_and_receive` sleeps ten times as long, and takes all messages at once."""

    def __init__(self, grid: Grid, in_flight: int) -> None:
        self._grid, self._in_flight = grid, in_flight
        # Shared between calls of `send`, so that the other requests are still watched during a retry.
        self._unanswered: dict[str, Sent] = {}
        self._arrived: dict[str, bytes | Lost] = {}

    def send(self, requests: Iterable[tuple[str, bytes]]) -> Iterator[bytes | Lost]:
        unsent = self._address(requests)
        awaited: deque[str | Lost] = deque()
        while True:
            while len(awaited) < BACKLOG * self._in_flight and (
                not awaited or len(self._unanswered) < self._in_flight
            ):
                if not (request := next(unsent, None)):
                    break
                awaited.append(self._push(*request))
            if not awaited:
                return
            if isinstance(key := awaited[0], Lost) or key in self._arrived:
                awaited.popleft()
                yield key if isinstance(key, Lost) else self._arrived.pop(key)
            else:
                self._poll()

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
            time.sleep(self.poll_seconds)
        return nodes

    def _push(self, node: int, client: str, content: bytes, **more: str) -> str | Lost:
        records = RecordDict({RECORD: ConfigRecord({CLIENT: client, PAYLOAD: content, **more})})
        message = Message(records, dst_node_id=node, message_type=MessageType.QUERY, ttl=TIME_TO_LIVE)
        if not (key := next(iter(self._grid.push_messages([message])), None)):
            return Lost("Flower did not accept the request", was_sent=False)
        self._unanswered[key] = Sent(node, client, time.monotonic())
        return key

    def _poll(self) -> None:
        replies = list(self._grid.pull_messages(list(self._unanswered))) if self._unanswered else []
        for reply in replies:
            key = reply.metadata.reply_to_message_id
            self._arrived[key] = self._read(self._unanswered.pop(key), reply)
        if not replies:
            time.sleep(self.poll_seconds)

    def _read(self, sent: Sent, reply: Message) -> bytes | Lost:
        if isinstance(content := payload_of(reply), Lost):
            # Flower puts a dead actor back into its pool, so a retry would meet it again.
            who = "the greeting" if sent.client == EVERY_NODE else f"client '{sent.client}'"
            raise WorkerDied(f"{who} got no answer from its worker: {content.cause}")
        return content


def payload_of(reply: Message) -> bytes | Lost:
    if reply.has_error():
        return Lost(printable(_gist(reply.error.reason or ""), 400))
    record = reply.content.config_records.get(RECORD)
    content = record.get(PAYLOAD) if record else None
    return content if isinstance(content, bytes) else Lost("its message holds no payload")


def _gist(reason: str) -> str:
    """Flower wraps the cause as `<class>:<'text'>`. It ends a traceback, and opens any other text."""
    text = reason.partition(":<'")[2].removesuffix("'>") or reason
    lines = text.strip().splitlines() or ["no cause given"]
    return lines[-1 if 'File "' in text else 0].strip()
