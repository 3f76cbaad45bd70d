"""When a whole file is refused, because what is left of it cannot be trusted."""

from collections import Counter

from fedqa.data.answers import ABSENT, MOVED, MOVED_AND_RESPELLED
from fedqa.data.dialogue import Dialogue
from fedqa.data.notes import Note, count, describe
from fedqa.errors import InputError


def refuse_if_many_dropped(notes: list[Note], total: int, units: str) -> None:
    if 5 * (dropped := count(notes, "dropped")) > total:
        raise InputError(
            f"{dropped:,} of {total:,} {units} cannot be used, which is over a fifth: {_drops(notes)}"
        )


def refuse_if_unusable(dialogues: list[Dialogue], notes: list[Note], need_answers: bool) -> None:
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    total = count(notes, "dropped") + len(turns)
    if not total:
        raise InputError("the file holds no questions")
    refuse_if_many_dropped(notes, total, "turns")

    if not need_answers:
        return

    # With no offset to trust, the nearest place of a short answer is a guess.
    causes = Counter(note.cause for note in notes)
    spans = sum(turn.answer.kind == "span" for turn in turns if turn.answer)
    changed = causes[ABSENT] + causes[MOVED_AND_RESPELLED]
    if causes[ABSENT] and causes[MOVED] + causes[MOVED_AND_RESPELLED] == spans and 5 * changed > total:
        raise InputError(
            f"every offset is wrong, and {changed:,} of {total:,} answers, over a fifth, are not in their "
            f"passages as written; the passages seem to have changed since they were annotated: "
            + _drops(notes)
        )


def _drops(notes: list[Note]) -> str:
    return "; ".join(describe(notes, "dropped", most_places=5))
