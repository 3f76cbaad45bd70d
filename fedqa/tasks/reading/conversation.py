"""Answering dialogues turn by turn, with the model's own answers as history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fedqa.config import Settings
from fedqa.data.dialogue import Answer, Dialogue, Turn
from fedqa.selection.policies import Policy, answering_policy
from fedqa.tasks.reading.decoding import Calibration, Prediction, predict
from fedqa.tasks.reading.evidence import Evidence, Read
from fedqa.tasks.reading.marks import Mark
from fedqa.tasks.reading.outcomes import WORDLESS
from fedqa.tasks.reading.windows import Query

DIALOGUES_AT_ONCE = 64


class Heard(NamedTuple):
    """What later turns know of an earlier answer. One that is left out of the history is `Heard()`."""

    text: str = ""
    mark: Mark | None = None

    @classmethod
    def of(cls, answer: Answer | None) -> "Heard":
        if answer is None:
            return cls()
        mark = Mark.of_span(answer.start, answer.end) if answer.kind == "span" else None
        return cls("unknown" if answer.kind == "unanswerable" else answer.text, mark)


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
    history = tuple((questions[earlier], answers[earlier].text) for earlier in recent)
    marks = tuple(answer.mark for answer in answers) if selection.mark and selection.turns else None
    return Query(passage, questions[number], history, marks)


def dialogue_query(settings: Settings, dialogue: Dialogue, answers: Sequence[Heard]) -> Query:
    return next_query(settings, dialogue.passage, [turn.question for turn in dialogue.turns], answers)


def gold_query(settings: Settings, dialogue: Dialogue, number: int) -> Query:
    return dialogue_query(settings, dialogue, [Heard.of(turn.answer) for turn in dialogue.turns[:number]])


def hear(evidence: Evidence, prediction: Prediction, policy: Policy) -> Heard:
    """The model's own answer, as history. A spread mark also tells where it looked for a yes or a no."""
    heard = Heard.of(prediction.answer)
    if not (policy.spreads and len(evidence.passage)):
        return heard
    return Heard(heard.text, Mark.of_logits(evidence.passage, evidence.logits[0, :, len(WORDLESS) :]))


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
                if gold or policy.uses_gold:
                    histories[place].append(Heard.of(group[place].turns[number].answer))
                else:
                    histories[place].append(
                        hear(evidence, prediction, policy) if prediction.kept else Heard()
                    )
        for turns in answered:
            yield from turns
