"""Tables with one row for each turn."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fedqa.data.answers import answer_text, without_marker
from fedqa.data.columns import Columns
from fedqa.data.containers.record import Record
from fedqa.data.drafts import Draft, DraftTurn
from fedqa.data.formats.answer_cell import stated_answers
from fedqa.data.formats.shapes import as_text, plain_fields
from fedqa.data.names import domain_key
from fedqa.data.notes import Note
from fedqa.data.splits import passage_key


@dataclass(slots=True)
class _Row:
    passage: str
    turn: DraftTurn
    fields: dict[str, str]


def row_drafts(records: Sequence[Record], columns: Columns, need_answers: bool) -> Iterator[Draft]:
    """Rows are merged only with `need_answers`; otherwise each stays, with the references of them all."""
    dialogues: dict[object, list[_Row]] = defaultdict(list)
    repeats: dict[object, list[DraftTurn]] = defaultdict(list)
    latest: dict[object, _Row] = {}
    rows = list(_rows(records, columns, need_answers))
    if not need_answers and not any(stated.text.strip() for row in rows for stated in row.turn.answers):
        for row in rows:  # a column that waits to be filled in, not one of unanswerable questions
            row.turn.answers = []
    for row in rows:
        if name := row.fields.get("dialogue"):
            _fill_down(row, latest.get(name, row))
            latest[name] = row
        topic = (domain_key(row.fields), passage_key(without_marker(row.passage)))
        if name:
            dialogues[*topic, name].append(row)
            continue
        usable = row.passage.strip() and row.turn.question.strip() and not row.turn.fault
        same = repeats[(*topic, *row.turn.question.split()) if usable else id(row)]
        same.append(row.turn)
        if len(same) == 1 or not need_answers:
            dialogues[id(row)].append(row)
    for same in repeats.values():
        if len(same) > 1:
            _merge(same, need_answers)
    for members in dialogues.values():
        first = members[0]
        turns = [row.turn for row in _in_turn_order(members)]
        yield Draft(first.fields.get("dialogue", first.turn.id), first.passage, turns, fields=first.fields)


def columns_present(records: Sequence[Record], columns: Columns) -> dict[str, str]:
    """Each plain column that some record has, with its name there."""
    return {plain: name for layout in _layouts(records, columns).values() for plain, name in layout.items()}


def plain_rows(
    records: Sequence[Record], columns: Columns, required: Sequence[str]
) -> Iterator[tuple[Record, dict[str, Any]]]:
    """Each record, with its values by plain column."""
    layouts = _layouts(records, columns)
    names = list(dict.fromkeys(name for own in layouts for name in own))
    columns.require({plain for layout in layouts.values() for plain in layout}, required, names)
    for record in records:
        yield record, {column: record.values[name] for column, name in layouts[tuple(record.values)].items()}


def _layouts(records: Sequence[Record], columns: Columns) -> dict[tuple[str, ...], dict[str, str]]:
    """JSON records may leave keys out, and sheets may spell them differently."""
    return {names: columns.match(names) for names in dict.fromkeys(tuple(r.values) for r in records)}


def _rows(records: Sequence[Record], columns: Columns, need_answers: bool) -> Iterator[_Row]:
    required = ("passage", "question", "answer") if need_answers else ("passage", "question")
    for number, (record, plain) in enumerate(plain_rows(records, columns, required), 1):
        fields = plain_fields(record.values | plain)
        numbered = "dialogue" in fields and "turn" in fields
        name = fields.get("id") or (f"{fields['dialogue']}-{fields['turn']}" if numbered else str(number))
        row = _Row("", DraftTurn(name, record.place, "", [], fault=record.fault), fields)
        try:
            row.passage, row.turn.question = as_text(plain.get("passage")), as_text(plain.get("question"))
            row.turn.rewrite = as_text(plain.get("rewrite"))
            if "answer" in plain:
                row.turn.answers = stated_answers(plain["answer"], plain.get("answer_start"))
        except ValueError as error:
            row.turn.fault = str(error)
        yield row


def _fill_down(row: _Row, earlier: _Row) -> None:
    """Often only a dialogue's first row has its passage and domain."""
    if not row.passage.strip():
        row.passage = earlier.passage
    if "domain" in earlier.fields:
        row.fields.setdefault("domain", earlier.fields["domain"])


def _merge(same: list[DraftTurn], listed: bool) -> None:
    """Most rows decide whether there is an answer; in a tie there is one, since someone found it."""
    answered = [turn for turn in same if any(map(answer_text, turn.answers))]
    unanswered = [turn for turn in same if turn.answers and not any(map(answer_text, turn.answers))]
    winners = answered if len(answered) >= len(unanswered) else unanswered
    answers = [stated for turn in winners for stated in turn.answers]
    cause = "the row repeats an earlier passage and question"
    if answered and unanswered:
        cause += f"; the rows disagree, and the turn {'has an' if winners is answered else 'has no'} answer"
    for turn in same:
        turn.answers = answers
    if listed:
        same[0].notes = tuple(Note("merged", turn.place, cause) for turn in same[1:])


def _in_turn_order(rows: list[_Row]) -> list[_Row]:
    """By the numbers in `turn` ("2", "Q2") if every row has one, and otherwise as in the file."""
    numbers = [[int(digits) for digits in re.findall(r"\d{1,9}", row.fields.get("turn", ""))] for row in rows]
    if not all(numbers):
        return rows
    return [row for _, row in sorted(zip(numbers, rows, strict=True), key=lambda pair: pair[0])]
