"""Clients' names that are spelt one way, and are safe as folders on Linux, macOS and Windows."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from fedqa.printing import without_controls

_LONGEST = 60
_FORBIDDEN = re.compile(r'[<>:"/\\|?*]+')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?", re.IGNORECASE)


def domain_key(fields: Mapping[str, str]) -> str:
    """The same for all rows of one domain, however they spell it."""
    return _key(fields.get("domain", ""))


def spellings(domains: Iterable[str], fixed: Iterable[str] = ()) -> dict[str, str]:
    """One spelling for each of `domains`: that of a client in `fixed`, or else the first when sorted."""
    distinct = set(domains)
    chosen: dict[str, str] = {}
    for label in (*sorted(fixed), *sorted(distinct)):
        chosen.setdefault(_key(label), label)
    return {domain: chosen[_key(domain)] for domain in distinct}


def safe_names(labels: Iterable[str]) -> dict[str, str]:
    """A name for each label, distinct even where case is ignored. A label that is safe has first claim."""
    names: dict[str, str] = {}
    taken = set()
    for label in sorted(labels, key=lambda label: (_safe(label) != label, label)):
        name, number = _safe(label), 1
        while name.casefold() in taken:
            number += 1
            name = f"{_safe(label)}-{number}"
        taken.add(name.casefold())
        names[label] = name
    return names


def _key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def _safe(label: str) -> str:
    printable = without_controls(unicodedata.normalize("NFC", label))
    # A name that starts with one of these would be hidden, an option or a spreadsheet's formula.
    name = _FORBIDDEN.sub("-", printable).lstrip(" .-=+@~")[:_LONGEST].rstrip(" .-") or "client"
    return f"_{name}" if _WINDOWS_DEVICE.fullmatch(name) else name
