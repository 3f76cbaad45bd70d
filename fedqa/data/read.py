"""One data file as dialogues, with notes on what was repaired or dropped."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from fedqa.data.assemble import assemble
from fedqa.data.columns import Columns
from fedqa.data.containers.dispatch import open_records
from fedqa.data.containers.record import Record
from fedqa.data.dialogue import Dialogue
from fedqa.data.drafts import Draft
from fedqa.data.formats.chat import chat_drafts, is_chat
from fedqa.data.formats.coqa import coqa_draft
from fedqa.data.formats.rows import row_drafts
from fedqa.data.formats.squad import squad_drafts
from fedqa.data.item import AnyItem
from fedqa.data.notes import Note
from fedqa.data.refusal import refuse_if_unusable
from fedqa.errors import InputError


@dataclass(frozen=True)
class DataFile(Generic[AnyItem]):
    path: Path
    dialogues: tuple[AnyItem, ...]
    notes: tuple[Note, ...]


def read_dialogues(
    path: str | Path, columns: Mapping[str, str] | None = None, need_answers: bool = True
) -> DataFile[Dialogue]:
    """Without `need_answers`, every turn that can be asked is kept, in file order, whatever its answer."""
    named = Columns(columns or {})
    skipped: list[Note] = []
    try:
        records = open_records(Path(path), named, skipped)
        dialogues, notes = assemble(_drafts(records, named, need_answers), need_answers)
        refuse_if_unusable(dialogues, notes, need_answers)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return DataFile(Path(path), tuple(dialogues), (*skipped, *notes))


def _drafts(records: Iterable[Record], columns: Columns, need_answers: bool) -> Iterator[Draft]:
    rows = []
    for number, record in enumerate(records, 1):
        values = record.values
        if "paragraphs" in values or "qas" in values:
            yield from squad_drafts(record, number)
        elif isinstance(values.get("questions"), list):
            yield coqa_draft(record, number)
        elif is_chat(record):
            yield from chat_drafts(record, number, columns)
        elif list(values) != ["header"]:  # MRQA's first line
            rows.append(record)
    if rows:
        yield from row_drafts(rows, columns, need_answers)
