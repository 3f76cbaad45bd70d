"""Answering dialogues turn by turn, with the model's own answers as history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fedqa.config import Settings
from fedqa.data.dialogue import Answer, Dialogue, Turn
from fedqa.selection.policies import answering_policy
from fedqa.tasks.reading.decoding import Calibration, Prediction, predict
from fedqa.tasks.reading.evidence import Evidence, Read
from fedqa.tasks.reading.windows import Query

Heard = Answer | None
"""An earlier turn's answer, or None if it is left out of the history."""
DIALOGUES_AT_ONCE = 64


@dataclass(frozen=True)
class Answered:
    dialogue: Dialogue
    number: int
    """The turn's place in its dialogue, from 0."""
    evidence: Evidence
    prediction: Prediction

    @property
    def turn(self) -> Turn:
        return self.dialogue.turns[self.number]


def next_query(settings: Settings, passage: str, questions: Sequence[str], answers: Sequence[Heard]) -> Query:
    """The query of the first question that `answers` does not cover."""
    number, selection = len(answers), settings.selection
    recent = range(max(0, number - selection.turns), number)
    history = tuple((questions[earlier], _history_text(answers[earlier])) for earlier in recent)
    spans = tuple((answer.start, answer.end) for answer in answers if answer and answer.kind == "span")
    return Query(passage, questions[number], history, spans if recent and selection.mark else ())


def dialogue_query(settings: Settings, dialogue: Dialogue, answers: Sequence[Heard]) -> Query:
    return next_query(settings, dialogue.passage, [turn.question for turn in dialogue.turns], answers)


def gold_query(settings: Settings, dialogue: Dialogue, number: int) -> Query:
    return dialogue_query(settings, dialogue, [turn.answer for turn in dialogue.turns[:number]])


def _history_text(answer: Heard) -> str:
    if answer is None:
        return ""
    return "unknown" if answer.kind == "unanswerable" else answer.text


def converse(
    read: Read,
    settings: Settings,
    calibration: Calibration,
    dialogues: Sequence[Dialogue],
    gold: bool = False,
) -> Iterator[Answered]:
    """Yields in the order of the data; turn t of many dialogues is read together."""
    policy = answering_policy(settings)
    for first in range(0, len(dialogues), DIALOGUES_AT_ONCE):
        group = dialogues[first : first + DIALOGUES_AT_ONCE]
        answered: list[list[Answered]] = [[] for _ in group]
        histories: list[list[Heard]] = [[] for _ in group]
        for number in range(max(len(dialogue.turns) for dialogue in group)):
            going_on = [place for place, dialogue in enumerate(group) if number < len(dialogue.turns)]
            queries = [dialogue_query(settings, group[place], histories[place]) for place in going_on]
            for place, evidence in zip(going_on, read(queries), strict=True):
                prediction = predict(evidence, calibration, policy)
                answered[place].append(Answered(group[place], number, evidence, prediction))
                own = prediction.answer if prediction.kept else None
                heard = group[place].turns[number].answer if gold or policy.uses_gold else own
                histories[place].append(heard)
        for turns in answered:
            yield from turns
