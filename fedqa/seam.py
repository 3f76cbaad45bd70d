"""The one thing that the server knows about an engine."""

from collections.abc import Callable, Iterable

EVERY_NODE = "*"
"""The address of the opening greeting, which every node answers with the clients that it serves."""

Send = Callable[[Iterable[tuple[str, bytes]]], Iterable[bytes]]
"""Delivers (client, request) pairs and yields the replies in the order of the requests.

A request to `EVERY_NODE` yields one reply from each node. A node that is lost raises `RunError`.
"""
