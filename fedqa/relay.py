"""How a ServerApp tells the launcher that started it about its progress and its end.

Flower's log mixes a run's lines with its own and with Ray's, and its status has no room for a cause.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from fedqa.errors import InputError, RunError
from fedqa.files import read_json, write_json
from fedqa.seam import WorkerDied

KINDS = {kind.__name__: kind for kind in (InputError, WorkerDied)}


class Relay:
    def __init__(self, folder: Path) -> None:
        self._progress, self._outcome = folder / "progress.txt", folder / "outcome.json"
        self._heard = 0

    @contextmanager
    def reporting(self) -> Iterator[TextIO]:
        """The server's side: a stream for progress. How the block ends is the run's outcome."""
        try:
            with self._progress.open("w", buffering=1, encoding="utf-8") as progress:
                yield progress
        except (InputError, RunError, OSError) as error:
            write_json(self._outcome, {"error": str(error), "kind": type(error).__name__})
            raise
        write_json(self._outcome, {})

    def new_lines(self) -> str:
        content = self._progress.read_bytes() if self._progress.exists() else b""
        lines = content[self._heard : content.rfind(b"\n") + 1]
        self._heard += len(lines)
        return lines.decode()

    def has_outcome(self) -> bool:
        return self._outcome.exists()

    def raise_failure(self) -> None:
        if outcome := read_json(self._outcome):
            raise KINDS.get(outcome["kind"], RunError)(outcome["error"])
