"""The server's end of the seam: it encodes requests, and checks replies before anyone uses them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fedqa.compression import apply_change, layout
from fedqa.config import OWNER_ONLY, SERVER_ONLY, Settings
from fedqa.errors import InputError, RunError
from fedqa.fingerprints import code_fingerprint
from fedqa.payload import Payload, PayloadError, Weights
from fedqa.seam import EVERY_NODE, Send


@dataclass(frozen=True)
class Exchange:
    client: str
    reply: Payload
    bytes_down: int
    bytes_up: int


class Link:
    def __init__(self, send: Send, settings: Settings) -> None:
        self._send = send
        told = settings.model_dump(mode="json", exclude=OWNER_ONLY | SERVER_ONLY)
        self._preamble = {"settings": told, "code": code_fingerprint()}

    def greet(self) -> list[Payload]:
        replies = self._send([(EVERY_NODE, self._encode(Payload({"kind": "greet"})))])
        return [_check(EVERY_NODE, reply) for reply in replies]

    def exchange(self, requests: Iterable[tuple[str, Payload]]) -> Iterator[Exchange]:
        sent: list[tuple[str, int]] = []

        def encoded() -> Iterator[tuple[str, bytes]]:
            for client, request in requests:
                content = self._encode(request)
                sent.append((client, len(content)))
                yield client, content

        for place, reply in enumerate(self._send(encoded())):
            client, size = sent[place]
            yield Exchange(client, _check(client, reply), size, len(reply))

    def _encode(self, request: Payload) -> bytes:
        return Payload(request.fields | self._preamble, request.weights).encode()


def read_upload(exchange: Exchange, origin: Weights, settings: Settings) -> Weights:
    """The client's weights. `origin` holds those from which a compressed upload is the change."""
    upload, bits = exchange.reply.weights, settings.compression.bits
    if layout(upload) != layout(origin, bits):
        raise RunError(f"client '{exchange.client}' sent other tensors than the method shares")
    with np.errstate(all="ignore"):
        weights = apply_change(origin, upload, bits) if settings.compression.on else upload
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise RunError(f"client '{exchange.client}' sent weights that are not finite")
    return weights


def _check(client: str, content: bytes) -> Payload:
    who = "a node" if client == EVERY_NODE else f"client '{client}'"
    try:
        reply = Payload.decode(content)
    except PayloadError as error:
        raise RunError(f"the reply of {who} is {error}") from error
    if reply.fields.get("code") != code_fingerprint():
        raise RunError(
            f"{who} runs other FedQA code than the server. A Flower SuperLink left over from another "
            "checkout or version does this: stop that flower-superlink process and run again"
        )
    if reply.fields.get("bad_input"):
        raise InputError(reply.fields["error"])
    if "error" in reply.fields:
        raise RunError(f"{who} failed: {reply.fields['error']}")
    if reply.fields.get("client") != client:
        raise RunError(f"the reply for {who} came from another client")
    return reply
