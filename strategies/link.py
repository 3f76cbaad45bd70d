"""The server's end of the seam: it encodes requests, checks replies, and asks again where one fails."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fedqa.config import OWNER_ONLY, SERVER_ONLY, Settings
from fedqa.errors import InputError, RunError
from fedqa.fingerprints import code_fingerprint
from fedqa.payload import Payload, Weights
from fedqa.seam import EVERY_NODE, Lost, Send
from strategies.journal import Entry, Journal
from strategies.replies import BadInput, Rejected, read_reply


class Request(NamedTuple):
    client: str
    payload: Payload
    origin: Weights | None
    """What the reply's weights must be like, as `read_reply` takes it."""


class Exchange(NamedTuple):
    client: str
    reply: Payload
    """Checked, and with whole weights."""
    bytes_down: int
    bytes_up: int


class Failure(NamedTuple):
    client: str
    cause: str

    def __str__(self) -> str:
        return f"client '{self.client}' {self.cause}"


def greet(send: Send, settings: Settings) -> list[Payload]:
    request = Payload({"kind": "greet"})
    try:
        return [
            read_reply(reply, EVERY_NODE, request.fields, {}, settings)
            for reply in send([(EVERY_NODE, _encode(request, settings))])
        ]
    except BadInput as error:
        raise InputError(str(error)) from None
    except Rejected as error:
        raise RunError(f"a node {error}") from None


class Link:
    def __init__(self, send: Send, settings: Settings, journal: Journal, say: Callable[[str], None]) -> None:
        self._send, self._settings, self._journal, self._say = send, settings, journal, say

    def exchange(self, requests: Iterable[Request]) -> Iterator[Exchange | Failure]:
        """One outcome for each request, in their order."""
        unanswered: deque[tuple[Request, bytes]] = deque()

        def encoded() -> Iterator[tuple[str, bytes]]:
            for request in requests:
                unanswered.append((request, _encode(request.payload, self._settings)))
                yield request.client, unanswered[-1][1]

        for reply in self._send(encoded()):
            request, content = unanswered.popleft()
            outcome = self._receive(request, content, reply)
            for _ in range(self._settings.faults.retries):
                if isinstance(outcome, Failure):
                    self._say(f"{outcome}; trying again")
                    (reply,) = self._send([(request.client, content)])
                    outcome = self._receive(request, content, reply)
            yield outcome

    def _receive(self, request: Request, content: bytes, reply: bytes | Lost) -> Exchange | Failure:
        client, fields = request.client, request.payload.fields
        sizes = {"down": len(content) * reply.was_sent} if isinstance(reply, Lost) else {}
        sizes = sizes or {"down": len(content), "up": len(reply)}
        self._journal.note(
            Entry(fields["kind"], fields.get("round", 0), client, *size) for size in sizes.items() if size[1]
        )
        try:
            checked = read_reply(reply, client, fields, request.origin, self._settings)
        except BadInput as error:
            if fields["kind"] == "open":
                raise InputError(str(error)) from None
            return Failure(client, f"failed: {error}")
        except Rejected as error:
            return Failure(client, str(error))
        return Exchange(client, checked, len(content), len(reply))


def _encode(request: Payload, settings: Settings) -> bytes:
    told = settings.model_dump(mode="json", exclude=OWNER_ONLY | SERVER_ONLY)
    return Payload(request.fields | {"settings": told, "code": code_fingerprint()}, request.weights).encode()
