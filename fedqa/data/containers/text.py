"""Bytes as text."""

import math

import charset_normalizer

from fedqa.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(content: bytes) -> str:
    """A UTF-8, UTF-16 or Windows-1252 file's text, with every line ending as a line feed."""
    # Ranked by validity and not by how the text looks, which takes a UTF-8 "€5" for Windows-1252.
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise InputError("not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    text = str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding)))
    return text.replace("\r\n", "\n").replace("\r", "\n")
