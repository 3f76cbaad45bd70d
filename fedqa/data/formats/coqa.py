"""CoQA: a story, its questions, and free-text answers with rationales."""

from pydantic import BaseModel

from fedqa.data.containers.record import Record
from fedqa.data.drafts import Draft, DraftTurn, StatedAnswer
from fedqa.data.formats.shapes import Offset, Text, parse, plain_fields
from fedqa.errors import InputError


class _Question(BaseModel):
    input_text: Text
    turn_id: Text = ""
    rewrite: Text = ""


class _Answer(_Question):
    span_start: Offset = None
    span_end: Offset = None


class _Story(BaseModel, extra="allow"):
    id: Text = ""
    story: Text
    questions: list[_Question]
    answers: list[_Answer] | None = None
    additional_answers: dict[str, list[_Answer]] | None = None


def coqa_draft(record: Record, number: int) -> Draft:
    story = parse(_Story, record.values, record.place)
    name = story.id or str(number)
    answer_sets = [
        {answer.turn_id or str(position): answer for position, answer in enumerate(answers, 1)}
        for answers in (story.answers or [], *(story.additional_answers or {}).values())
    ]
    turns: dict[str, DraftTurn] = {}
    for position, question in enumerate(story.questions, 1):
        turn_id = question.turn_id or str(position)
        place = f"story {name} turn {turn_id}"
        if turn_id in turns:
            raise InputError(
                f"{place}: two questions have this turn_id, so their answers cannot be told apart"
            )
        answers = [answer_set[turn_id] for answer_set in answer_sets if turn_id in answer_set]
        stated = [
            StatedAnswer(answer.input_text, rationale=(answer.span_start or 0, answer.span_end or 0))
            for answer in answers[:1]
        ]
        references = tuple(answer.input_text for answer in answers)
        turns[turn_id] = DraftTurn(
            turn_id, place, question.input_text, stated, references, rewrite=question.rewrite
        )
    fields = plain_fields(story.model_extra)
    for plain, own in (("domain", "source"), ("article", "filename")):
        if own in fields:
            fields.setdefault(plain, fields[own])
    return Draft(name, story.story, list(turns.values()), "coqa", fields)
