"""Drafts become dialogues: each answer is checked against its passage, and each repair or drop is noted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fedqa.data import limits
from fedqa.data.answers import WEAK_F1, Grounding, answer_text, ground, without_marker
from fedqa.data.dialogue import Benchmark, Dialogue, Turn
from fedqa.data.drafts import Draft, DraftTurn
from fedqa.data.notes import Note
from fedqa.errors import InputError


def assemble(drafts: Iterable[Draft], need_answers: bool) -> tuple[list[Dialogue], list[Note]]:
    """Without `need_answers`, a turn with a passage and a question stays, whatever its answer."""
    dialogues, notes = [], []
    seen_ids = set()
    for draft in drafts:
        passage = without_marker(draft.passage)
        turns: list[Turn] = []
        its_notes: list[Note] = []
        for turn in draft.turns:
            _check_limits(draft, turn)
            grounding = _ground_turn(passage, turn, draft.benchmark)
            stays = grounding.answer or (not need_answers and passage.strip() and turn.question.strip())
            if stays:
                turns.append(
                    Turn(
                        turn.id,
                        turn.question.strip(),
                        grounding.answer,
                        _references(turn),
                        turn.acts,
                        turn.rewrite.strip(),
                    )
                )
            if grounding.answer or not stays:
                its_notes += _notes(turn, grounding)
            full_id = (draft.id, turn.id) if draft.benchmark == "coqa" else turn.id
            if full_id in seen_ids:
                its_notes.append(Note("repeated", turn.place, "an earlier turn has the same id"))
            seen_ids.add(full_id)
        dialogue = Dialogue(draft.id, passage, tuple(turns), draft.benchmark, draft.fields)
        notes += [replace(note, dialogue=dialogue) for note in its_notes]
        if turns:
            dialogues.append(dialogue)
    return dialogues, notes


def _check_limits(draft: Draft, turn: DraftTurn) -> None:
    longest = max([len(turn.question), len(turn.rewrite), *(len(stated.text) for stated in turn.answers)])
    for what, size, limit, unit in (
        ("the passage", len(draft.passage), limits.PASSAGE_CHARACTERS, "characters"),
        ("the question or its answer", longest, limits.TURN_CHARACTERS, "characters"),
        ("the dialogue", len(draft.turns), limits.DIALOGUE_TURNS, "turns"),
    ):
        if size > limit:
            raise InputError(f"{turn.place}: {what} has {size:,} {unit}, over the limit of {limit:,}")


def _ground_turn(passage: str, turn: DraftTurn, benchmark: Benchmark) -> Grounding:
    if turn.fault:
        return Grounding(None, turn.fault)
    if not passage or passage.isspace():
        return Grounding(None, "there is no passage")
    if not turn.question.strip():
        return Grounding(None, "there is no question")
    grounding = Grounding(None, "there is no gold answer")
    for stated in turn.answers:
        if (grounding := ground(passage, stated, benchmark)).answer:
            break
    return grounding


def _references(turn: DraftTurn) -> tuple[str, ...]:
    return tuple(map(answer_text, turn.answers)) if turn.references is None else turn.references


def _notes(turn: DraftTurn, grounding: Grounding) -> Iterator[Note]:
    yield from turn.notes
    if grounding.cause:
        yield Note("repaired" if grounding.answer else "dropped", turn.place, grounding.cause)
    if grounding.f1 < WEAK_F1:
        yield Note(
            "weak", turn.place, f"the best span has an F1 below {100 * WEAK_F1:.0f} against the answer"
        )
