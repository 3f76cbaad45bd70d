"""Bytes as text."""

import charset_normalizer

from fedqa.errors import InputError


def decode(content: bytes) -> str:
    """A UTF-8, UTF-16 or Windows-1252 file's text, with every line ending as a line feed."""
    match = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError("not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
