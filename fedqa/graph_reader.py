"""An exported model of the template task, ready to answer from a graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fedqa.asked import checked
from fedqa.data.template.question import QUESTION_CHARACTERS, Question
from fedqa.graph.filling import fill
from fedqa.graph.graph import Graph
from fedqa.graph.templates import TEMPLATES, Template
from fedqa.model.trainable import Fixed
from fedqa.tasks.exported import Exported
from fedqa.tasks.task import Fitted
from fedqa.tasks.template.choosing import chances_of, prediction_rows, read_logits


@dataclass(frozen=True)
class GraphAnswer:
    """Without a query, nothing in the graph fits the question."""

    answers: tuple[str, ...] = ()
    """To show: labels, literals, a count, or "yes" or "no"."""
    values: tuple[str, ...] = ()
    """For each, its IRI or its value."""
    query: str | None = None
    template: int | None = None
    confidence: float = 0
    """The calibrated chance of that template. It says nothing of the linking."""
    guessed: tuple[str, ...] = ()
    """Labels in the query that the question has only in part, in another spelling or not at all."""
    ignored: tuple[str, ...] = ()
    """Words of the question that the query has nothing for."""


class GraphReader(Exported):
    task = "template"

    def __init__(self, model: Fixed, fitted: Fitted) -> None:
        self.model, self.temperature = model, fitted["temperature"]

    def answer_all(self, questions: Sequence[Question]) -> Iterator[dict[str, Any]]:
        return prediction_rows(self.model, self.temperature, questions)

    def chances(self, questions: Sequence[str]) -> list[dict[Template, float]]:
        """For each question, the calibrated chance of each template."""
        for question in questions:
            checked(question, "the question", QUESTION_CHARACTERS)
        rows = chances_of(read_logits(self.model, questions), self.temperature)
        return [dict(zip(TEMPLATES, row.tolist(), strict=True)) for row in rows]

    def ask(self, question: str, graph: Graph) -> GraphAnswer:
        """`graph` is a `fedqa.graph.local.LocalGraph` or a `fedqa.graph.endpoint.Endpoint`."""
        (chances,) = self.chances([question])
        if not (filling := fill(graph, question, chances)):
            return GraphAnswer()
        found = graph.answers(filling.query)
        return GraphAnswer(
            tuple(text for text, _ in found),
            tuple(value for _, value in found),
            str(filling.query),
            filling.template.number,
            chances[filling.template],
            tuple(labels[0] for labels in graph.labels(filling.guessed).values()),
            filling.ignored,
        )
