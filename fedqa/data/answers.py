"""From the answer that a file states to the one that the model trains on."""

import re
from dataclasses import dataclass

from fedqa.data.dialogue import Answer, Benchmark, Kind
from fedqa.data.drafts import StatedAnswer
from fedqa.data.spans import Span, best_span, find_quotation, trim

WEAK_F1 = 0.5
UNANSWERABLE = Answer("unanswerable", "")

_MARKERS = ("CANNOTANSWER", "ANSWERNOTFOUND")
_YES_OR_NO = re.compile(r"\W*(?:(yes)|no)\W*", re.IGNORECASE)
_UNKNOWN = re.compile(r"\W*unknown\W*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Grounding:
    """`cause` is why there is no answer, or else the repair that it needed. `f1` is against the stated text."""

    answer: Answer | None
    cause: str | None = None
    f1: float = 1.0


def without_marker(text: str) -> str:
    """`text` without a no-answer marker at its end. Its start is untouched, so that offsets hold."""
    for marker in _MARKERS:
        if (trimmed := text.rstrip()).endswith(marker):
            return trimmed.removesuffix(marker).rstrip()
    return text


def ground(passage: str, stated: StatedAnswer, benchmark: Benchmark) -> Grounding:
    if benchmark == "coqa":
        return _ground_in_rationale(passage, stated)
    text = without_marker(stated.text).strip()
    if not text:
        return Grounding(UNANSWERABLE)
    if stated.start is not None and stated.start >= 0:
        start = stated.start + len(stated.text) - len(stated.text.lstrip())
        if passage.startswith(text, start):
            return Grounding(Answer("span", text, start, start + len(text)))
    if stated.start is not None and passage.startswith(text, max(stated.start, 0)):
        return Grounding(_quote(passage, (max(stated.start, 0), max(stated.start, 0) + len(text))), _MOVED)
    if kind := _yes_or_no(text):
        return Grounding(Answer(kind, kind))
    span = find_quotation(passage, text, stated.start)
    if stated.start is not None:
        return Grounding(_quote(passage, span), _MOVED) if span else Grounding(None, _ABSENT)
    if span:
        answer = _quote(passage, span)
        return Grounding(answer, None if answer.text == text else _RESPELLED)
    if match := best_span(passage, text, (0, len(passage))):
        return Grounding(_quote(passage, match[0]), _FREE_TEXT, match[1])
    return Grounding(None, _UNRELATED)


_MOVED = "the answer is not at its stated offset; the nearest place is used"
_RESPELLED = "the answer differs from its passage in white space or case"
_FREE_TEXT = "the answer is free text; its best span is used"
_ABSENT = "the answer has an offset but is nowhere in its passage"
_UNRELATED = "the answer shares no word with its passage"


def _ground_in_rationale(passage: str, stated: StatedAnswer) -> Grounding:
    text = stated.text.strip()
    if not text or _UNKNOWN.fullmatch(text):
        return Grounding(UNANSWERABLE)
    low, high = stated.rationale or (0, 0)
    rationale = trim(passage, (low, high)) if 0 <= low < min(high, len(passage)) else (0, 0)
    if kind := _yes_or_no(text):
        return Grounding(Answer(kind, kind, *rationale))
    if match := best_span(passage, text, rationale) or best_span(passage, text, (0, len(passage))):
        return Grounding(_quote(passage, match[0]), f1=match[1])
    if rationale[0] < rationale[1]:
        return Grounding(_quote(passage, rationale), f1=0.0)
    return Grounding(None, _UNRELATED)


def _yes_or_no(text: str) -> Kind | None:
    match = _YES_OR_NO.fullmatch(text)
    return None if not match else "yes" if match[1] else "no"


def _quote(passage: str, span: Span) -> Answer:
    return Answer("span", passage[span[0] : span[1]], *span)
