"""A table's rows as pairs of a question and a candidate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fedqa.data.columns import SYNONYMS, Columns
from fedqa.data.containers.record import Record
from fedqa.data.formats.shapes import as_text, plain_fields
from fedqa.data.limits import PASSAGE_CHARACTERS, TURN_CHARACTERS
from fedqa.data.notes import Note
from fedqa.data.rank.question import tidy
from fedqa.errors import InputError

_WORDS = {"true": True, "yes": True, "correct": True, "false": False, "no": False, "wrong": False}
_GRADE = re.compile(r"[+-]?\d{1,3}([.,]0+)?(e[+-]?0+)?")


class RankColumns(Columns):
    synonyms = {
        "question": ("query questions question_text qtext", "prompt"),
        "candidate": ("candidates candidate_answer sentence atext", "passage document text"),
        "answer": ("answers answer_text", "response reply"),
        "label": ("labels relevant relevance is_correct correct",),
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
    layouts = {names: columns.match(names) for names in dict.fromkeys(tuple(r.values) for r in records)}
    present = {plain for layout in layouts.values() for plain in layout}
    is_faq = "answer" in present and "label" not in present
    if not is_faq and {"answer", "candidate"} <= present:
        raise InputError("beside the labels there is a candidate and an answer column; rename the idle one")
    second = "answer" if "answer" in present or not present & {"candidate", "label"} else "candidate"
    required = ["question", second, *["label"] * (need_answers and not is_faq)]
    columns.require(present, required, list(dict.fromkeys(name for names in layouts for name in names)))
    cells = [{plain: r.values[name] for plain, name in layouts[tuple(r.values)].items()} for r in records]
    has_labels = not is_faq and (need_answers or any("label" in plain_fields(plain) for plain in cells))
    rows = []
    for number, (record, plain) in enumerate(zip(records, cells, strict=True), 1):
        try:
            if record.fault:
                raise ValueError(record.fault)
            question = _text(plain.get("question"), "question", TURN_CHARACTERS)
            candidate = _text(plain.get(second), second, PASSAGE_CHARACTERS)
            label = _label(plain.get("label")) if has_labels else (is_faq or None)
        except ValueError as error:
            notes.append(Note("dropped", record.place, str(error)))
            continue
        fields = plain_fields(record.values | plain)
        rows.append(Row(fields.get("id", str(number)), record.place, question, candidate, label, fields))
    return rows, is_faq


def _text(value: object, column: str, limit: int) -> str:
    text = tidy(as_text(value))
    if not text:
        raise ValueError(f"the {column} is empty")
    if len(text) > limit:
        raise ValueError(f"the {column} is over the limit of {limit:,} characters")
    return text


def _label(value: object) -> bool:
    """Of grades, those from 1 are correct, as for trec_eval."""
    text = as_text(value).strip().casefold()
    if _GRADE.fullmatch(text):
        return float(text.replace(",", ".")) >= 1
    if text not in _WORDS:
        raise ValueError("the label is not 1 or 0, true or false, or yes or no")
    return _WORDS[text]
