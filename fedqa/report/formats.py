"""Numbers and names as every report shows them. What was not measured is a dash, never 0."""

from rich.filesize import decimal

from fedqa.report.results import Interval

ABSENT = "–"


def number(value: float | None, pattern: str = ".1f") -> str:
    return ABSENT if value is None else format(value, pattern)


def interval(bounds: Interval | None, pattern: str = ".1f") -> str:
    return ABSENT if bounds is None else f"{bounds[0]:{pattern}} to {bounds[1]:{pattern}}"


def size(byte_count: float | None) -> str:
    return ABSENT if byte_count is None else decimal(round(byte_count))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(name: str, longest: int = 28) -> str:
    """A user's name on one short line, with no character that a terminal would obey."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)
    # The end stays, since names in a series differ there.
    return shown if len(shown) <= longest else f"{shown[: longest - 9]}…{shown[-8:]}"
