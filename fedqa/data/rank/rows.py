"""A table's rows as pairs of a question and a candidate."""

import shlex
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fedqa.data.columns import SYNONYMS, Columns, field_name
from fedqa.data.containers.record import Record
from fedqa.data.formats.rows import columns_present, plain_rows
from fedqa.data.formats.shapes import as_text, plain_fields
from fedqa.data.limits import PASSAGE_CHARACTERS, TURN_CHARACTERS
from fedqa.data.names import domain_key
from fedqa.data.notes import Note
from fedqa.data.rank.labels import USUAL, could_be_labels, is_label, read_label
from fedqa.data.rank.question import tidy
from fedqa.data.wording import wording
from fedqa.errors import InputError


class RankColumns(Columns):
    synonyms = {
        "question": ("query questions question_text qtext", "prompt"),
        "candidate": ("candidates candidate_answer sentence atext", "passage document text"),
        "answer": ("answers answer_text", "response reply"),
        "label": (
            "labels relevant relevance is_correct correct",
            "is_relevant is_right is_answer relevance_label judgment judgement",
        ),
        **{plain: SYNONYMS[plain] for plain in ("domain", "id")},
    }
    usual = "question and answer, or question, candidate and label"
    labels = ("label",)

    def implied_header(self, first_row: Sequence[str]) -> Sequence[str]:
        """WikiQA's training file has none."""
        fits = len(first_row) == 3 and first_row[2].strip() in ("0", "1")
        return ("question", "candidate", "label") if fits else ()


@dataclass(frozen=True, slots=True)
class Row:
    id: str
    place: str
    question: str
    candidate: str
    label: bool | None
    fields: dict[str, str]


def read_rows(
    records: Sequence[Record], columns: RankColumns, need_answers: bool, notes: list[Note]
) -> tuple[list[Row], bool]:
    """The usable rows, and whether they are a FAQ: questions and answers without labels."""
    present = columns_present(records, columns)
    is_faq = "answer" in present and "label" not in present
    if not is_faq and {"answer", "candidate"} <= present.keys():
        raise InputError("beside the labels there is a candidate and an answer column; rename the idle one")
    second = _second_column(present)
    required = ["question", second, *["label"] * (need_answers and not is_faq)]
    cells = list(plain_rows(records, columns, required))
    if "label" in present:
        _check_labels([plain.get("label") for _, plain in cells], present["label"], need_answers)
    rows = []
    for number, (record, plain) in enumerate(cells, 1):
        try:
            if record.fault:
                raise ValueError(record.fault)
            question = _text(plain.get("question"), "question", TURN_CHARACTERS)
            candidate = _text(plain.get(second), second, PASSAGE_CHARACTERS)
            label = is_faq or read_label(plain.get("label"))
            if label is None and need_answers:
                raise ValueError("the label is empty")
        except ValueError as error:
            notes.append(Note("dropped", record.place, str(error)))
            continue
        fields = plain_fields(record.values | plain)
        rows.append(Row(fields.get("id", str(number)), record.place, question, candidate, label, fields))
    if not is_faq:
        return rows, False
    questions = by_question(rows)
    several = [own for own in questions if len({row.candidate for row in own}) > 1]
    names = dict.fromkeys(name for record in records for name in record.values)
    _refuse_unread_labels(rows, several, [name for name in names if name not in present.values()])
    if not need_answers and 2 * len(several) > len(questions):  # candidates that wait to be ranked
        return [replace(row, label=None) for row in rows], False
    return rows, True


def read_candidates(records: Sequence[Record], columns: RankColumns, notes: list[Note]) -> list[str]:
    """Every row's answer, whatever its other cells hold."""
    column, texts = _second_column(columns_present(records, columns)), []
    for record, plain in plain_rows(records, columns, [column]):
        try:
            if record.fault:
                raise ValueError(record.fault)
            texts.append(_text(plain.get(column), column, PASSAGE_CHARACTERS))
        except ValueError as error:
            notes.append(Note("dropped", record.place, str(error)))
    return texts


def by_question(rows: Iterable[Row]) -> list[list[Row]]:
    """The rows of each question of each domain."""
    questions = defaultdict(list)
    for row in rows:
        questions[domain_key(row.fields), wording(row.question)].append(row)
    return list(questions.values())


def _second_column(present: Container[str]) -> str:
    return (
        "answer" if "answer" in present or not ("candidate" in present or "label" in present) else "candidate"
    )


def _check_labels(column: Sequence[Any], name: str, need_answers: bool) -> None:
    filled = [value for value in column if plain_fields({name: value}) or (isinstance(value, list) and value)]
    if (filled or need_answers) and 2 * sum(map(is_label, filled)) <= len(filled):
        raise InputError(
            f"the column '{name}' is taken for the labels, but does not hold {USUAL}; "
            "if the table is a FAQ, rename or remove that column, "
            "and if another one holds the labels, say so with --column label=NAME"
        )


def _refuse_unread_labels(rows: Sequence[Row], several: Sequence[Sequence[Row]], idle: Iterable[str]) -> None:
    """Read as a FAQ, a table of labelled candidates would have all its wrong ones correct."""
    for name in idle:
        field = field_name(name)
        differs = any(len({row.fields.get(field) for row in own}) > 1 for own in several)
        if differs and could_be_labels(row.fields.get(field, "") for row in rows):
            raise InputError(
                f"questions repeat with different answers, and the column '{name}' looks like their labels; "
                f"if it is, add --column {shlex.quote(f'label={name}')}, "
                "and if the table is a FAQ whose answers are all correct, remove that column"
            )


def _text(value: object, column: str, limit: int) -> str:
    text = tidy(as_text(value))
    if not text:
        raise ValueError(f"the {column} is empty")
    if len(text) > limit:
        raise ValueError(f"the {column} is over the limit of {limit:,} characters")
    return text
