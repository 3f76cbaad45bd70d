"""The bytes of a request, a reply or a checkpoint: JSON fields and named tensors, never pickle.

Layout: the lengths of the two parts (4 and 8 bytes), the JSON, then the tensors as safetensors, if any.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from fedqa.errors import RunError
from fedqa.files import write_atomically

Weights = dict[str, np.ndarray]

Value = TypeVar("Value")


def nested(prefix: str, named: Mapping[str, Value]) -> dict[str, Value]:
    """Lets several sets of tensors share one payload."""
    return {f"{prefix}.{name}": value for name, value in named.items()}


def unnested(prefix: str, named: Mapping[str, Value]) -> dict[str, Value]:
    start = f"{prefix}."
    return {name.removeprefix(start): value for name, value in named.items() if name.startswith(start)}


class PayloadError(ValueError):
    """Bytes that are not a whole payload."""


@dataclass(frozen=True)
class Payload:
    fields: dict[str, Any]
    weights: Weights = field(default_factory=dict)

    def encode(self) -> bytes:
        head = json.dumps(self.fields, separators=(",", ":"), sort_keys=True, allow_nan=False).encode()
        weights = {name: np.asarray(array, order="C") for name, array in self.weights.items()}
        body = save(weights) if weights else b""
        return len(head).to_bytes(4) + len(body).to_bytes(8) + head + body

    @classmethod
    def decode(cls, content: bytes) -> "Payload":
        end = 12 + int.from_bytes(content[:4])
        if len(content) != end + int.from_bytes(content[4:12]):
            raise PayloadError("cut short or overlong")
        try:
            fields = json.loads(content[12:end], parse_float=_finite, parse_constant=_finite)
            weights = load(content[end:]) if len(content) > end else {}
        except PayloadError:
            raise
        except (ValueError, TypeError, KeyError, RecursionError, SafetensorError) as error:
            raise PayloadError(f"damaged ({type(error).__name__})") from error
        if not isinstance(fields, dict):
            raise PayloadError("without named fields")
        return cls(fields, weights)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise PayloadError("spoilt by a number that is not finite")
    return number


def write_payload(path: Path, payload: Payload) -> None:
    write_atomically(path, payload.encode())


def read_payload(path: Path) -> Payload:
    try:
        return Payload.decode(path.read_bytes())
    except PayloadError as error:
        raise RunError(f"{path} is {error}") from error
