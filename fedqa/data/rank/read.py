"""One file as questions with their candidates, with notes on the rows that were merged or dropped."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from fedqa.data.containers.dispatch import open_records
from fedqa.data.notes import Note, count, describe
from fedqa.data.rank.question import Question, in_tie_order
from fedqa.data.rank.rows import RankColumns, Row, read_rows
from fedqa.data.read import DataFile
from fedqa.data.wording import wording
from fedqa.errors import InputError


def read_questions(
    path: str | Path, columns: Mapping[str, str] | None = None, need_answers: bool = True
) -> DataFile[Question]:
    """Without `need_answers`, candidates may come without labels."""
    named = RankColumns(columns or {})
    notes: list[Note] = []
    try:
        if not (records := list(open_records(Path(path), named, notes))):
            raise InputError("the file holds no questions")
        rows, is_faq = read_rows(records, named, need_answers, notes)
        if 5 * (dropped := count(notes, "dropped")) > len(records):
            causes = "; ".join(describe(notes, "dropped", most_places=5))
            raise InputError(
                f"{dropped:,} of {len(records):,} rows cannot be used, which is over a fifth: {causes}"
            )
        domains = defaultdict(list)
        for row in rows:
            domains[row.fields.get("domain")].append(row)
        questions = [one for own in domains.values() for one in _questions(own, is_faq, notes)]
        if need_answers and not any(question.is_clean for question in questions):
            raise InputError("no question has both a correct and a wrong candidate, so nothing can be ranked")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return DataFile(Path(path), tuple(questions), tuple(notes))


def _questions(rows: Sequence[Row], is_faq: bool, notes: list[Note]) -> Iterator[Question]:
    duplicates: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        duplicates[wording(row.question)].append(row)
    faq = in_tie_order(row.candidate for row in rows) if is_faq else ()
    for key, own in duplicates.items():
        first = own[0]
        try:
            candidates = faq or in_tie_order(row.candidate for row in own)
        except InputError as error:
            raise InputError(f"{first.place}: {error}") from None
        right = None if first.label is None else in_tie_order(row.candidate for row in own if row.label)
        text = min(row.question for row in own)
        question = Question(first.id, text, candidates, right, key, is_faq, first.fields)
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
