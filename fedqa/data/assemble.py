"""Drafts become dialogues: each answer is checked against its passage, and each repair or drop is noted."""

from collections.abc import Iterator

from fedqa.data.answers import WEAK_F1, Grounding, ground, without_marker
from fedqa.data.dialogue import Dialogue, Turn
from fedqa.data.drafts import Draft, DraftTurn
from fedqa.data.notes import Note, Outcome


def assemble(draft: Draft, need_answers: bool) -> tuple[Dialogue, list[Note]]:
    """Without `need_answers`, an unusable turn stays, with no answer to train on."""
    passage = without_marker(draft.passage)
    turns, notes = [], []
    for turn in draft.turns:
        grounding = _ground_turn(passage, turn, draft)
        if grounding.answer or not need_answers:
            turns.append(Turn(turn.id, turn.question.strip(), grounding.answer, _references(turn)))
        if grounding.answer or need_answers:
            domain = draft.fields.get("domain", "")
            notes += [Note(outcome, turn.place, cause, domain) for outcome, cause in _remarks(grounding)]
    return Dialogue(draft.id, passage, tuple(turns), draft.benchmark, draft.fields), notes


def _ground_turn(passage: str, turn: DraftTurn, draft: Draft) -> Grounding:
    if turn.fault:
        return Grounding(None, turn.fault)
    if not passage or passage.isspace():
        return Grounding(None, "there is no passage")
    if not turn.question.strip():
        return Grounding(None, "there is no question")
    grounding = Grounding(None, "there is no answer")
    for stated in turn.answers:
        if (grounding := ground(passage, stated, draft.benchmark)).answer:
            break
    return grounding


def _references(turn: DraftTurn) -> tuple[str, ...]:
    if turn.references is not None:
        return turn.references
    return tuple(without_marker(stated.text).strip() for stated in turn.answers)


def _remarks(grounding: Grounding) -> Iterator[tuple[Outcome, str]]:
    if grounding.cause:
        yield "repaired" if grounding.answer else "dropped", grounding.cause
    if grounding.f1 < WEAK_F1:
        yield "weak", f"its best span scores an F1 below {100 * WEAK_F1:.0f} against the answer"
