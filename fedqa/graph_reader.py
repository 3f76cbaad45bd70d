"""An exported model of the template task, ready to answer from a graph."""

from collections.abc import Iterator, Sequence
from typing import Any

from fedqa.data.template.question import Question
from fedqa.model.trainable import Fixed
from fedqa.tasks.exported import Exported
from fedqa.tasks.task import Fitted
from fedqa.tasks.template.choosing import prediction_rows


class GraphReader(Exported):
    task = "template"

    def __init__(self, model: Fixed, fitted: Fitted) -> None:
        self.model, self.temperature = model, fitted["temperature"]

    def answer_all(self, questions: Sequence[Question]) -> Iterator[dict[str, Any]]:
        return prediction_rows(self.model, self.temperature, questions)
