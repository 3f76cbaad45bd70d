"""Every message as it happens. Those that the finished run did not use were wasted."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fedqa.files import write_atomically


class Entry(NamedTuple):
    request: str
    round: int
    client: str
    direction: str
    bytes: int


class Journal:
    """Each line holds an entry, and whether it is already known to be wasted."""

    def __init__(self, run_folder: Path) -> None:
        self._path = run_folder / "server" / "journal.jsonl"

    def note(self, entries: Iterable[Entry]) -> None:
        self._path.parent.mkdir(exist_ok=True)
        with self._path.open("a", encoding="utf-8") as file:
            file.write(_lines(entries, wasted=False))

    def wasted(self, used: Iterable[Entry]) -> list[Entry]:
        unmatched, wasted = Counter(used), []
        for entry, is_wasted in self._read():
            if is_wasted or not unmatched[entry]:
                wasted.append(entry)
            else:
                unmatched[entry] -= 1
        return wasted

    def settle(self, wasted: Iterable[Entry]) -> None:
        """At a run's end, so that an extension does not waste the test and the last round that it repeats."""
        write_atomically(self._path, _lines(wasted, wasted=True))

    def _read(self) -> Iterator[tuple[Entry, bool]]:
        for line in self._path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # a kill or a full disk can tear a line
                *entry, is_wasted = json.loads(line)
                yield Entry(*entry), is_wasted


def _lines(entries: Iterable[Entry], wasted: bool) -> str:
    """A line starts with its break, so that a torn one does not spoil the next."""
    return "".join("\n" + json.dumps([*entry, wasted]) for entry in entries)
