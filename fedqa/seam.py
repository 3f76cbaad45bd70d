"""The one thing that the server knows about an engine."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

EVERY_NODE = "*"
"""The address of the opening greeting, which every node answers with the clients that it serves."""

Send = Callable[[Iterable[tuple[str, bytes]]], Iterable[bytes]]
"""Delivers (client, request) pairs and yields the replies in the order of the requests.

A request to `EVERY_NODE` yields one reply from each node. A node that is lost raises `RunError`.
"""


@cache
def code_fingerprint(root: Path = Path(__file__).parents[1]) -> str:
    """A hash of the source that both sides run, to tell a node that imported other code."""
    digest = hashlib.sha256()
    for package in ("fedqa", "clients", "strategies"):
        for path in sorted((root / package).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


# Taken at import: a long-lived worker must report the code it runs, not what is on disk later.
code_fingerprint()
