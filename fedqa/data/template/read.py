"""One file as questions with their templates: LC-QuAD, QALD, or a table of questions and queries."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fedqa.data.columns import SYNONYMS, Columns
from fedqa.data.containers.dispatch import open_records
from fedqa.data.containers.record import Record
from fedqa.data.formats.rows import plain_rows
from fedqa.data.formats.shapes import as_text, plain_fields
from fedqa.data.limits import TURN_CHARACTERS
from fedqa.data.notes import Note
from fedqa.data.read import DataFile
from fedqa.data.refusal import refuse_if_many_dropped
from fedqa.data.template.question import QUESTION_CHARACTERS, Question
from fedqa.errors import InputError
from fedqa.graph.parsing import is_query, parse_query
from fedqa.graph.templates import Template, merged_template, template_of


class TemplateColumns(Columns):
    synonyms = {
        "question": ("corrected_question questions question_text", "text prompt"),
        "query": ("sparql sparql_query gold_query",),
        "template_id": ("sparql_template_id",),
        "domain": SYNONYMS["domain"],
        "id": SYNONYMS["id"],
    }
    usual = "question and query"
    labels = ("query", "template_id")


def read_questions(
    path: str | Path, columns: Mapping[str, str] | None = None, need_answers: bool = True
) -> DataFile[Question]:
    """Without `need_answers`, a question needs no query."""
    named = TemplateColumns(columns or {})
    notes: list[Note] = []
    try:
        if not (records := list(_unnested(open_records(Path(path), named, notes)))):
            raise InputError("the file holds no questions")
        questions = tuple(_questions(records, named, need_answers, notes))
        refuse_if_many_dropped(notes, len(records), "questions")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return DataFile(Path(path), questions, tuple(notes))


def _unnested(records: Iterable[Record]) -> Iterator[Record]:
    """QALD's questions as rows, in English."""
    for record in records:
        if not isinstance(entries := record.values.get("questions"), list):
            yield record
            continue
        for number, entry in enumerate(entries, 1):
            place = f"question {number}"
            if not isinstance(entry, dict):
                raise InputError(f"{place}: expected a JSON object with a question and its query")
            question, query = entry.get("question"), entry.get("query")
            if isinstance(question, list):
                question = next((one.get("string") for one in filter(_is_english, question)), None)
            query = query.get("sparql") if isinstance(query, dict) else query
            yield Record(place, entry | {"question": question, "query": query})


def _is_english(wording: Any) -> bool:
    return isinstance(wording, dict) and wording.get("language") == "en"


def _questions(
    records: list[Record], columns: Columns, need_answers: bool, notes: list[Note]
) -> Iterator[Question]:
    required, seen_ids = ("question", "query") if need_answers else ("question",), set()
    for number, (record, plain) in enumerate(plain_rows(records, columns, required), 1):
        try:
            question = _question(record, plain, number, need_answers)
        except InputError as error:
            raise InputError(f"{record.place}: {error}") from None
        except ValueError as error:
            notes.append(Note("dropped", record.place, str(error)))
            continue
        if question.id in seen_ids:
            notes.append(Note("repeated", record.place, "an earlier question has the same id", question))
        if question.query and not question.template:
            notes.append(Note("weak", record.place, "the query fits no template or does not parse", question))
        seen_ids.add(question.id)
        yield question


def _question(record: Record, plain: dict[str, Any], number: int, need_answers: bool) -> Question:
    """A ValueError says why the row is dropped."""
    if record.fault:
        raise ValueError(record.fault)
    text, query = " ".join(as_text(plain.get("question")).split()), as_text(plain.get("query")).strip()
    for what, size, limit in (
        ("question", len(text), QUESTION_CHARACTERS),
        ("query", len(query), TURN_CHARACTERS),
    ):
        if size > limit:
            raise InputError(f"the {what} has {size:,} characters, over the limit of {limit:,}")
    if not text:
        raise ValueError("there is no question")
    if not is_query(query):
        if need_answers:
            raise ValueError("there is no SPARQL query")
        query = ""
    template = _template(query, as_text(plain.get("template_id")).strip()) if query else None
    fields = plain_fields(record.values | plain) | {"template": str(template.number if template else "none")}
    return Question(fields.get("id", str(number)), text, query, template, fields)


def _template(query: str, stated: str) -> Template | None:
    if not stated:
        parsed = parse_query(query)
        return template_of(parsed) if parsed else None
    digits = stated.removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 9):
        raise ValueError("the template's id is not one of LC-QuAD's numbers")
    return merged_template(int(digits))
