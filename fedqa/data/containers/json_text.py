"""JSON and JSON Lines, told apart by their content: either is a series of JSON values."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fedqa.data.containers.record import Record
from fedqa.data.containers.text import decode
from fedqa.errors import InputError

# Decimals stay text, so that 1.10 is not 1.1; NaN is how pandas writes an empty cell.
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)
_NOT_BLANK = re.compile(r"[^\s\ufeff]")
_LONE_SURROGATE = re.compile(r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..))")
_LIST_KEYS = ("data", "rows", "records", "items", "examples")


def json_records(content: bytes) -> Iterator[Record]:
    for line, value in _values(decode(content)):
        if isinstance(value, dict):
            value = next((value[key] for key in _LIST_KEYS if isinstance(value.get(key), list)), value)
        if isinstance(value, list):
            yield from (_record(f"record {number}", item) for number, item in enumerate(value, 1))
        else:
            yield _record(f"line {line}", value)


def _record(place: str, value: Any) -> Record:
    if not isinstance(value, dict):
        raise InputError(f"{place}: expected a JSON object with a passage and its questions")
    return Record(place, value)


def _values(text: str) -> Iterator[tuple[int, Any]]:
    line, counted, end = 1, 0, 0
    while start := _NOT_BLANK.search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = _DECODER.raw_decode(text, counted)
            for escape in _LONE_SURROGATE.finditer(text, counted, end):
                if escape[1]:  # Python lets it through, but no tokeniser or UTF-8 file takes it
                    raise json.JSONDecodeError("Half of a surrogate pair", text, escape.start())
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            raise InputError(f"line {error.lineno}, column {error.colno}: invalid JSON: {cause}") from None
        except RecursionError:
            raise InputError(f"line {line}: nested more deeply than the JSON parser can follow") from None
        except ValueError:
            raise InputError(f"line {line}: a number has too many digits") from None
        yield line, value
