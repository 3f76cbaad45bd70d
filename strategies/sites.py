"""The seam over a Flower deployment, where a node serves only its own clients, and may go and come back."""

import re
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from flwr.app import Message
from flwr.serverapp import Grid

from fedqa.config import FaultSettings
from fedqa.envelope import RUN
from fedqa.errors import InputError, RunError
from fedqa.files import write_atomically
from fedqa.payload import Payload, PayloadError
from fedqa.report.formats import printable
from fedqa.seam import EVERY_NODE, Lost
from strategies.handshake import read_config
from strategies.lock import locked
from strategies.transport import Sent, Transport, payload_of

IN_FLIGHT_PER_SITE = 4
"""A site may hold several clients, whose requests must not keep the other sites idle."""


class SiteTransport(Transport):
    poll_seconds = 0.25

    def __init__(self, grid: Grid, sites: int, run: str, faults: FaultSettings) -> None:
        super().__init__(grid, IN_FLIGHT_PER_SITE * sites)
        self._sites, self._run, self._faults = sites, run, faults
        self._homes: dict[str, int] = {}
        """Each client's node. Only that node is asked, so no other can answer for the client."""
        self._online: dict[int, str] = {}
        """Since when, as the SuperLink has it."""
        self._last_online: dict[int, float] = {}

    def _address(self, requests: Iterable[tuple[str, bytes]]) -> Iterator[tuple[int, str, bytes]]:
        for client, content in requests:
            for node in self._nodes() if client == EVERY_NODE else [self._homes[client]]:
                yield node, client, content

    def _nodes(self) -> list[int]:
        deadline = time.monotonic() + self._faults.wait
        while len(self._look()) < self._sites:
            if time.monotonic() > deadline:
                raise RunError(
                    f"only {len(self._online)} of {self._sites} sites came online within faults.wait"
                    f"={self._faults.wait:g} seconds; a run starts and resumes with all of them"
                )
            time.sleep(self.poll_seconds)
        if len(self._online) > self._sites:
            raise InputError(f"sites={self._sites}, but {len(self._online)} SuperNodes are online")
        return sorted(self._online)

    def _push(self, node: int, client: str, content: bytes, **more: str) -> str | Lost:
        # Counted from when it went, so that a site that stays away is waited for once and not in each round.
        while node not in self._look():
            if time.monotonic() > self._last_online[node] + self._faults.wait:
                return Lost("its site is offline", was_sent=False)
            super()._poll()
        return super()._push(node, client, content, **{RUN: self._run})

    def _poll(self) -> None:
        super()._poll()
        self._look()

    def _look(self) -> dict[int, str]:
        """Gives up the requests that are overdue, or that a site lost when it went or started anew."""
        before, now = self._online, time.monotonic()
        self._online = {node.node_id: node.last_activated_at for node in self._grid.get_nodes()}
        self._last_online |= dict.fromkeys(before | self._online, now)
        for key, sent in list(self._unanswered.items()):
            if self._online.get(sent.node) != before.get(sent.node):
                self._give_up(key, "its site went offline")
            elif self._faults.timeout and now > sent.time + self._faults.timeout:
                self._give_up(key, f"faults.timeout={self._faults.timeout:g} seconds passed")
        return self._online

    def _give_up(self, key: str, cause: str) -> None:
        del self._unanswered[key]
        self._arrived[key] = Lost(cause)

    def _read(self, sent: Sent, reply: Message) -> bytes | Lost:
        content = payload_of(reply)
        if sent.client == EVERY_NODE and isinstance(content, bytes):
            with suppress(PayloadError, TypeError):  # the link rejects such a greeting
                for name in Payload.decode(content).fields.get("clients", ()):
                    if self._homes.setdefault(name, sent.node) != sent.node:
                        raise InputError(f"two sites have a client named '{printable(name)}'; rename one")
        return content


def run_name(folder: Path) -> str:
    """Stays with the run folder, and differs between any two, so that a site never mixes their states."""
    read_config(folder)  # refuses a folder of other files
    with locked(folder):
        if not (path := folder / ".name").exists():
            words = re.findall("[a-z0-9]+", folder.name.lower()[:40])
            write_atomically(path, "-".join([*words, secrets.token_hex(4)]))
        return path.read_text(encoding="utf-8")
