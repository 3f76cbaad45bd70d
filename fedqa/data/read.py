"""One data file as dialogues, with notes on what was repaired or dropped."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fedqa.data.assemble import assemble
from fedqa.data.dialogue import Dialogue
from fedqa.data.formats.coqa import coqa_draft
from fedqa.data.formats.squad import article_drafts
from fedqa.data.notes import Note
from fedqa.errors import InputError
from fedqa.files import read_json


@dataclass(frozen=True, slots=True)
class DataFile:
    path: Path
    dialogues: tuple[Dialogue, ...]
    notes: tuple[Note, ...]


def read_dialogues(
    path: str | Path, columns: Mapping[str, str] | None = None, need_answers: bool = True
) -> DataFile:
    """Without `need_answers`, every turn is kept, in file order, whether or not its answer is usable."""
    path = Path(path)
    try:
        records = read_json(path)["data"]
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error
    dialogues, notes = [], []
    for record in records:
        for draft in [coqa_draft(record)] if "story" in record else article_drafts(record):
            dialogue, its_notes = assemble(draft, need_answers)
            dialogues += [dialogue] if dialogue.turns else []
            notes += its_notes
    return DataFile(path, tuple(dialogues), tuple(notes))
