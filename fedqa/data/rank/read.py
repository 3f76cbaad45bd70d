"""One file as questions with their candidates, with notes on the rows that were merged or dropped."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from fedqa.data.containers.dispatch import open_records
from fedqa.data.containers.record import Record
from fedqa.data.names import domain_key
from fedqa.data.notes import Note
from fedqa.data.rank.question import Question, in_tie_order
from fedqa.data.rank.rows import RankColumns, Row, by_question, read_candidates, read_rows
from fedqa.data.read import DataFile
from fedqa.data.refusal import refuse_if_many_dropped
from fedqa.data.wording import wording
from fedqa.errors import InputError


def read_questions(
    path: str | Path, columns: Mapping[str, str] | None = None, need_answers: bool = True
) -> DataFile[Question]:
    """Without `need_answers`, candidates may come without labels."""
    named = RankColumns(columns or {})
    notes: list[Note] = []
    with _opened(path, named, notes) as records:
        rows, is_faq = read_rows(records, named, need_answers, notes)
        refuse_if_many_dropped(notes, len(records), "rows")
        domains = defaultdict(list)
        for row in rows:
            domains[domain_key(row.fields)].append(row)
        questions = [one for own in domains.values() for one in _questions(own, is_faq, notes)]
        if need_answers and not any(question.counts for question in questions):
            advice = "; if the table is a FAQ, rename or remove its label column" * (not is_faq)
            raise InputError(f"no question has {Question.countable}, so nothing can be ranked{advice}")
    return DataFile(Path(path), tuple(questions), tuple(notes))


def read_answers(path: str | Path, columns: Mapping[str, str] | None = None) -> tuple[list[str], list[Note]]:
    """All of a table's answers, which need no questions, and notes on what was left out."""
    named = RankColumns(columns or {})
    notes: list[Note] = []
    with _opened(path, named, notes) as records:
        answers = read_candidates(records, named, notes)
        refuse_if_many_dropped(notes, len(records), "rows")
    return answers, notes


@contextmanager
def _opened(path: str | Path, columns: RankColumns, notes: list[Note]) -> Iterator[list[Record]]:
    """The file's records. Any refusal within names the file."""
    try:
        if not (records := list(open_records(Path(path), columns, notes))):
            raise InputError("the file holds no questions")
        yield records
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _questions(rows: Sequence[Row], is_faq: bool, notes: list[Note]) -> Iterator[Question]:
    faq = in_tie_order(row.candidate for row in rows) if is_faq else ()
    for own in by_question(rows):
        first = own[0]
        try:
            candidates = faq or in_tie_order(row.candidate for row in own)
        except InputError as error:
            raise InputError(f"{first.place}: {error}") from None
        is_labelled = {row.candidate for row in own} == {
            row.candidate for row in own if row.label is not None
        }
        right = in_tie_order(row.candidate for row in own if row.label) if is_labelled else None
        text = min(row.question for row in own)
        question = Question(first.id, text, candidates, right, wording(text), is_faq, first.fields)
        notes.extend(Note("merged", place, cause, question) for place, cause in _repeats(own, is_faq))
        yield question


def _repeats(rows: Sequence[Row], is_faq: bool) -> Iterator[tuple[str, str]]:
    seen: dict[str, bool | None] = {}
    for row in rows:
        if row.candidate in seen:
            differs = "; the labels disagree, and it counts as correct" * (seen[row.candidate] != row.label)
            yield row.place, f"the row repeats an earlier question and candidate{differs}"
        elif is_faq and seen:
            yield row.place, "the row repeats an earlier question; both answers count as correct"
        seen.setdefault(row.candidate, row.label)
