"""From the answer that a file states to the one that the model trains on."""

import re
from dataclasses import dataclass

from fedqa.data.dialogue import Answer, Benchmark, Kind
from fedqa.data.drafts import StatedAnswer
from fedqa.data.spans import Span, best_span, find_quotation, is_whole_words, trim

WEAK_F1 = 0.5
USABLE_F1 = 0.2
UNANSWERABLE = Answer("unanswerable", "")

_MARKERS = ("CANNOTANSWER", "ANSWERNOTFOUND", "NOANSWER")
_NO_ANSWER = re.compile(
    r"\W*(cannot ?answer|answer ?not ?found|no[ _]?answer|unanswerable)\W*", re.IGNORECASE
)
_YES_OR_NO = re.compile(r"\W*(?:(yes)|no)\W*", re.IGNORECASE)
_UNKNOWN = re.compile(r"\W*unknown\W*", re.IGNORECASE)

MOVED = "the answer is not at its stated offset, so the nearest place is used"
MOVED_AND_RESPELLED = "the answer is not at its stated offset, and differs in white space or case"
ABSENT = "the answer has an offset but is nowhere in its passage"
_RESPELLED = "the answer differs from its passage in white space or case"
_FREE_TEXT = "the answer is free text, so its best span is used"
_UNRELATED = "the answer is not in its passage, and no span comes close"


@dataclass(frozen=True, slots=True)
class Grounding:
    """`cause` is why there is no answer, or else the repair that it needed. `f1` is against the file's."""

    answer: Answer | None
    cause: str | None = None
    f1: float = 1.0


def without_marker(text: str) -> str:
    """`text` without a no-answer marker at its end. Its start is untouched, so that offsets hold."""
    for marker in _MARKERS:
        if (trimmed := text.rstrip()).endswith(marker):
            return trimmed.removesuffix(marker).rstrip()
    return text


def answer_text(stated: StatedAnswer) -> str:
    """The answer's own words, or "" if it says that there is none."""
    if stated.start is None and _NO_ANSWER.fullmatch(stated.text):
        return ""
    return without_marker(stated.text).strip()


def ground(passage: str, stated: StatedAnswer, benchmark: Benchmark) -> Grounding:
    if benchmark == "coqa":
        return _ground_in_rationale(passage, stated)
    if not (text := answer_text(stated)):
        return Grounding(UNANSWERABLE)
    if stated.start is not None:
        start = stated.start + len(stated.text) - len(stated.text.lstrip())
        span = (start, start + len(text))
        # A placeholder offset of 0 must not turn "No" into the start of "North".
        if passage.startswith(text, start) and (is_whole_words(passage, span) or not _yes_or_no(text)):
            return Grounding(_quote(passage, span))
    if kind := _yes_or_no(text):
        return Grounding(Answer(kind, kind))
    if found := find_quotation(passage, text, stated.start):
        answer = _quote(passage, found)
        if stated.start is None:
            return Grounding(answer, None if answer.text == text else _RESPELLED)
        return Grounding(answer, MOVED if answer.text == text else MOVED_AND_RESPELLED)
    if stated.start is not None:
        return Grounding(None, ABSENT)
    match = best_span(passage, text, (0, len(passage)))
    if match and match[1] >= USABLE_F1:
        return Grounding(_quote(passage, match[0]), _FREE_TEXT, match[1])
    return Grounding(None, _UNRELATED)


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
