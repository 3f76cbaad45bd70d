"""An exported model of the reading task, ready to answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from fedqa.asked import checked
from fedqa.data.dialogue import Dialogue
from fedqa.data.limits import PASSAGE_CHARACTERS, TURN_CHARACTERS
from fedqa.model.trainable import Fixed
from fedqa.selection.policies import answering_policy
from fedqa.tasks.exported import Exported
from fedqa.tasks.reading.conversation import Heard, converse, hear, next_query
from fedqa.tasks.reading.decoding import Calibration, Prediction, predict
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.rows import prediction_row
from fedqa.tasks.task import Fitted


class Reader(Exported):
    task = "reading"

    def __init__(self, model: Fixed, fitted: Fitted) -> None:
        self.model, self.calibration = Model.of(model), Calibration(**fitted)

    def conversation(self, passage: str) -> "Conversation":
        return Conversation(self, passage)

    def answer_all(self, dialogues: Sequence[Dialogue]) -> Iterator[dict[str, Any]]:
        places: dict[str, int] = {}
        for turn in converse(self.model.read, self.model.settings, self.calibration, dialogues):
            shown = replace(turn, prediction=turn.prediction.shown())
            yield prediction_row(
                shown, places.setdefault(turn.dialogue.passage, len(places)), self.calibration
            )


class Conversation:
    """Questions about one passage. Each is read with the earlier ones and the answers that were kept."""

    def __init__(self, reader: Reader, passage: str) -> None:
        self._reader, self.passage = reader, checked(passage, "the passage", PASSAGE_CHARACTERS)
        self._questions: list[str] = []
        self._answers: list[Heard] = []

    def ask(self, question: str) -> Prediction:
        checked(question, "the question", TURN_CHARACTERS)
        model = self._reader.model
        query = next_query(model.settings, self.passage, [*self._questions, question], self._answers)
        (evidence,), policy = model.read([query]), answering_policy(model.settings)
        prediction = predict(evidence, self._reader.calibration, policy)
        self._questions.append(question)
        self._answers.append(hear(evidence, prediction, policy) if prediction.kept else Heard())
        return prediction.shown()
