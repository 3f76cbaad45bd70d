"""Numbers and names as every report shows them. What was not measured is a dash, never 0."""

from rich.filesize import decimal

from fedqa.report.results import Interval

ABSENT = "–"
WHOLE = 4096
"""A length to which no name or path needs shortening."""


def number(value: float | None, pattern: str = ".1f") -> str:
    return ABSENT if value is None else format(value, pattern)


def figure(value: float | None) -> str:
    """A number of unknown kind: a count, a rate or a score."""
    if value is None:
        return ABSENT
    return format(value, ",.0f" if value == round(value) else ".2f" if abs(value) < 1 else ",.1f")


def interval(bounds: Interval | None, pattern: str = ".1f") -> str:
    return ABSENT if bounds is None else f"{bounds[0]:{pattern}} to {bounds[1]:{pattern}}"


def size(byte_count: float | None) -> str:
    return ABSENT if byte_count is None else decimal(round(byte_count))


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ABSENT
    if seconds < 10:
        return f"{seconds:.2g} s"
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capital(label: str) -> str:
    """Unlike `str.capitalize`, it leaves "MAP" alone."""
    return label[:1].upper() + label[1:]


def uncapital(subject: str) -> str:
    """The start of a sentence, for use inside one."""
    return subject[:1].lower() + subject[1:]


def printable(name: str, longest: int = 28) -> str:
    """A user's name on one short line, with no character that a terminal would obey."""
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)
    # The end stays, since names in a series differ there.
    return shown if len(shown) <= longest else f"{shown[: longest - 9]}…{shown[-8:]}"
