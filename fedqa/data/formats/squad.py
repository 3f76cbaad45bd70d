"""A passage with its `qas`: SQuAD, annotation tools' exports, QuAC, DoQA and MRQA."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from fedqa.data.containers.record import Record
from fedqa.data.drafts import Draft, DraftTurn, StatedAnswer
from fedqa.data.formats.shapes import Offset, Text, parse, plain_fields
from fedqa.scores.overlap import words


class _Answer(BaseModel):
    text: Text
    answer_start: Offset = None


class _Detected(BaseModel):
    text: Text
    char_spans: list[tuple[int, int]] = []


_AnswerOrText = Annotated[
    _Answer, BeforeValidator(lambda value: value if isinstance(value, dict) else {"text": value})
]


class _Question(BaseModel, extra="allow"):
    id: Text = ""
    qid: Text = ""
    question: Text = ""
    rewrite: Text = ""
    answers: list[_AnswerOrText] | None = None
    is_impossible: bool | None = None
    orig_answer: _Answer | None = None
    yesno: Text = ""
    followup: Text = ""
    detected_answers: list[_Detected] | None = None


class _Paragraph(BaseModel, extra="allow"):
    id: Text = ""
    context: Text
    qas: list[_Question]


class _Article(BaseModel, extra="allow"):
    paragraphs: list[_Paragraph]


def squad_drafts(record: Record, number: int) -> Iterator[Draft]:
    """`record` is an article, or as in MRQA one paragraph."""
    if "paragraphs" in record.values:
        article = parse(_Article, record.values, record.place)
    else:
        article = _Article(paragraphs=[parse(_Paragraph, record.values, record.place)])
    about_article = plain_fields(article.model_extra)
    for position, paragraph in enumerate(article.paragraphs, 1):
        fields = about_article | plain_fields(paragraph.model_extra)
        fields.setdefault("article", fields.get("title") or fields.get("document_id", ""))
        name = paragraph.id or f"{number}-{position}"
        if _is_dialogue(paragraph):
            turns = [
                _quac_turn(question, f"{name}_q#{index}") for index, question in enumerate(paragraph.qas)
            ]
            yield Draft(name, paragraph.context, turns, "quac", fields)
            continue
        for index, question in enumerate(paragraph.qas, 1):
            turn = _squad_turn(question, f"{name}-{index}", paragraph.context)
            yield Draft(
                turn.id, paragraph.context, [turn], "squad", fields | plain_fields(question.model_extra)
            )


def _is_dialogue(paragraph: _Paragraph) -> bool:
    return paragraph.context.rstrip().endswith("CANNOTANSWER") or any(
        question.orig_answer or "_q#" in question.id for question in paragraph.qas
    )


def _quac_turn(question: _Question, default_id: str) -> DraftTurn:
    original = [question.orig_answer] if question.orig_answer else []
    references = tuple(answer.text for answer in question.answers or original)
    turn = _turn(question, default_id, _stated(original or question.answers or []), references)
    turn.acts = (question.yesno, question.followup) if question.yesno and question.followup else None
    return turn


def _squad_turn(question: _Question, default_id: str, passage: str) -> DraftTurn:
    if question.is_impossible or (question.answers == [] and question.is_impossible is None):
        return _turn(question, default_id, [StatedAnswer("")])
    stated = _stated(question.answers or [])
    if not question.detected_answers:
        return _turn(question, default_id, stated)
    detected = [_detected(answer, passage) for answer in question.detected_answers]
    return _turn(question, default_id, detected, tuple(answer.text for answer in stated or detected))


def _detected(answer: _Detected, passage: str) -> StatedAnswer:
    """MRQA's spans include their last character, and may differ from their text in hyphens and articles."""
    if not answer.char_spans:
        return StatedAnswer(answer.text)
    start, last = (max(0, offset) for offset in answer.char_spans[0])
    spanned = passage[start : last + 1]
    matches = _letters(spanned) and _letters(spanned) == _letters(answer.text)
    return StatedAnswer(spanned if matches else answer.text, start)


def _letters(text: str) -> str:
    return "".join(words(re.sub(r"\W", " ", text)))


def _stated(answers: list[_Answer]) -> list[StatedAnswer]:
    return [StatedAnswer(answer.text, answer.answer_start) for answer in answers]


def _turn(
    question: _Question,
    default_id: str,
    answers: list[StatedAnswer],
    references: tuple[str, ...] | None = None,
) -> DraftTurn:
    name = question.qid or question.id or default_id
    return DraftTurn(
        name, f"question {name}", question.question, answers, references, rewrite=question.rewrite
    )
