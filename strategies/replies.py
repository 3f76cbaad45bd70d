"""What a reply must be before any of it is used."""

from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationError, create_model

from fedqa.compression import apply_change, layout
from fedqa.config import CompressionSettings, Settings
from fedqa.fingerprints import code_fingerprint
from fedqa.payload import Payload, PayloadError, Weights
from fedqa.report.formats import printable
from fedqa.report.results import Record, Scores, Turns
from fedqa.seam import Lost
from fedqa.systems import SYSTEMS

FIELD_BYTES = {"greet": 2**24, "open": 2**10, "round": 2**10, "finish": 2**14}
"""By kind of request, the room for a reply's JSON. A greeting lists all of a node's clients."""
LONGEST_CAUSE = 4000
TENSOR_HEADER_BYTES = 200
FIRST_WEIGHTS_BYTES = 2**32
"""The server holds no model, so it knows the size of the weights only once it has the first."""

Score = Annotated[float, Field(ge=0, le=100, strict=True)]
Count = Annotated[int, Field(ge=1, strict=True)]


class Rejected(Exception):
    """Says why, as the rest of a sentence that starts with the sender."""


class BadInput(Rejected):
    """The sender's own message about its data or the settings."""


class _TurnCounts(Turns):
    train: Count
    val: Count
    test: Count


class _Introduction(Record):
    turns: _TurnCounts
    digest: str
    has_history: bool


class _Backbone(Record):
    revision: str
    has_head: bool
    precision: str
    patched_layers: Count


class _Machine(Record, extra="allow"):
    __pydantic_extra__: dict[str, str]
    device: str
    threads: Count


class _Greeting(Record):
    clients: dict[str, _Introduction] = Field(min_length=1)
    method_code: str
    backbone: _Backbone
    machine: _Machine


class _Validation(Record):
    score: Score


class _Test(Record):
    scores: Scores
    trainable: int


SHAPES: dict[str, type[Record]] = {"greet": _Greeting, "open": Record, "round": _Validation}


@cache
def _summed_scores(task: str) -> type[Record]:
    """What the summary computes with, by the task's keys."""
    key = SYSTEMS[task].key
    needed: dict[str, Any] = dict.fromkeys([*SYSTEMS[task].scores, f"floor_{key}"], Score)
    needed |= dict.fromkeys([f"untrained_{key}", f"{key}_error", "gain_error"], Score | None)
    needed |= dict.fromkeys(["scored_turns", "test_passages"], Count)
    return create_model("Test", __base__=Record, scores=create_model("Sums", __base__=Record, **needed))


def read_reply(
    content: bytes | Lost,
    client: str,
    request: dict[str, Any],
    origin: Weights | None,
    settings: Settings,
) -> Payload:
    """The reply with whole weights, like `origin`, from which a compressed upload is the change.

    Without an `origin` they are the first weights, and may have any names and shapes.
    """
    if isinstance(content, Lost):
        raise Rejected(f"did not answer: {content.cause}")
    most = FIELD_BYTES[request["kind"]] + 4 * LONGEST_CAUSE + _tensor_bytes(origin, settings.compression.bits)
    if len(content) > most:
        raise Rejected(f"sent an outsize reply: {len(content):,} bytes, where {most:,} are the most")
    try:
        reply = Payload.decode(content)
    except PayloadError as error:
        raise Rejected(f"sent a reply that is {error}") from error
    _check_fields(reply.fields, client, request, settings.task)
    return Payload(reply.fields, _whole_weights(reply.weights, origin, settings.compression))


def _tensor_bytes(origin: Weights | None, bits: int) -> int:
    if origin is None:
        return FIRST_WEIGHTS_BYTES
    return sum(
        TENSOR_HEADER_BYTES + len(name) + int(np.prod(shape)) * kind.itemsize
        for name, (shape, kind) in layout(origin, bits).items()
    )


def _check_fields(fields: dict[str, Any], client: str, request: dict[str, Any], task: str) -> None:
    if fields.get("code") != code_fingerprint():
        raise Rejected(
            "runs other FedQA code than the server. A Flower SuperLink left over from another "
            "checkout or version does this: stop that flower-superlink process and run again"
        )
    if "error" in fields:
        cause = printable(str(fields["error"]), LONGEST_CAUSE)
        raise BadInput(cause) if fields.get("bad_input") else Rejected(f"failed: {cause}")
    if fields.get("client") != client:
        raise Rejected(f"sent a reply in the name of another client, {printable(repr(fields.get('client')))}")
    if fields.get("round") != request.get("round"):
        answered = printable(repr(fields.get("round")))
        raise Rejected(f"sent a stale reply: for round {answered}, not {request.get('round')}")
    try:
        if request["kind"] == "finish":
            _summed_scores(task).model_validate(fields)
            _Test.model_validate(fields | {"scores": fields["scores"] | {"task": task}})
        else:
            SHAPES[request["kind"]].model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        place = printable(".".join(map(str, fault["loc"])), 80)
        raise Rejected(f"sent a reply with a bad {place}: {fault['msg']}") from error


def _whole_weights(upload: Weights, origin: Weights | None, compression: CompressionSettings) -> Weights:
    if origin is None:
        expected = {name: (array.shape, np.dtype(np.float32)) for name, array in upload.items()}
    else:
        expected = layout(origin, compression.bits)
    if (got := layout(upload)) != expected:
        name = min(name for name in got.keys() | expected.keys() if got.get(name) != expected.get(name))
        fault = "the shape or type of" if name in got and name in expected else "the name"
        raise Rejected(f"sent other tensors than the method shares, in {fault} '{printable(name, 80)}'")
    with np.errstate(all="ignore"):
        weights = apply_change(origin, upload, compression.bits) if origin and compression.on else upload
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise Rejected("sent weights that are not finite")
    return weights
