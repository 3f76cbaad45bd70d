"""The comparison's folder: which cells it holds, and whether they still count."""

from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from experiments.compare.cells import Cell
from experiments.compare.desk import Desk
from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.report.results import Summary, read_result
from strategies.handshake import Federation, forbidden_change, read_config


class State(NamedTuple):
    finished: bool = False
    stale: str | None = None
    """What the folder holds in place of the cell's run."""


class Store:
    def __init__(self, folder: Path, desk: Desk) -> None:
        self.folder, self._desk = folder, desk
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, not a comparison's folder")
        used = (folder / "comparison.json").exists() or any(folder.glob("runs/*-seed*"))
        if not used and any(folder.glob("[!.]*")):
            raise InputError(
                f"{folder} holds other files than a comparison; give an empty or new folder as --out"
            )

    def place(self, cell: Cell) -> Path:
        return self.folder / cell.path

    def has_head(self, settings: Settings) -> bool:
        return self._rehearse_afresh(settings).record["has_head"]

    def state(self, cell: Cell) -> State:
        """Raises `InputError` for a cell that could not run."""
        place = self.place(cell)
        try:
            stored = read_config(place)
        except InputError:
            self._rehearse_afresh(cell.settings)
            return State(stale="no readable record of a run")
        federation = self._desk.rehearse(cell.settings, place)
        if stored and (change := _change(stored, federation)):
            return State(stale=f"a run with {change}")
        results = [place / "clients" / name / "predictions.jsonl" for name in federation.turns]
        return State(finished=all(path.exists() for path in (place / "summary.json", *results)))

    def summary(self, cell: Cell) -> Summary:
        return read_result(self.place(cell) / "summary.json", Summary)

    def set_aside(self, cell: Cell) -> Path:
        places = (self.folder / "stale" / f"{cell.name}-{number}" for number in count(1))
        aside = next(place for place in places if not place.exists())
        aside.parent.mkdir(exist_ok=True)
        return self.place(cell).rename(aside)

    def _rehearse_afresh(self, settings: Settings) -> Federation:
        return self._desk.rehearse(settings, self.folder / ".rehearsal")


def _change(stored: dict[str, Any], federation: Federation) -> str | None:
    config = federation.settings.model_dump(mode="json", exclude_none=True)
    if stored.get("rounds") != config["rounds"]:
        return f"rounds={stored.get('rounds')}, not {config['rounds']}"
    try:
        return forbidden_change(stored, config, federation.record)
    except ValidationError:
        return "settings that this version of FedQA does not know"
