"""The one thing that the server knows about an engine."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from fedqa.errors import RunError

EVERY_NODE = "*"
"""The address of the opening greeting, which every node answers with the clients that it serves."""


class Lost(NamedTuple):
    """In place of a reply that did not come."""

    cause: str
    was_sent: bool = True


class WorkerDied(RunError):
    """A fault of the engine and not of a client: only a new start of the engine helps."""


Send = Callable[[Iterable[tuple[str, bytes]]], Iterable[bytes | Lost]]
"""Delivers (client, request) pairs and yields the replies in the order of the requests.

A request to `EVERY_NODE` yields one reply from each node. A retry calls it again between two replies.
"""
