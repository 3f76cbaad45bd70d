"""An exported model of the ranking task, ready to rank new candidates."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fedqa.asked import checked
from fedqa.data.limits import PASSAGE_CHARACTERS, TURN_CHARACTERS
from fedqa.data.rank.question import Question, in_tie_order, tidy
from fedqa.errors import InputError
from fedqa.model.trainable import Fixed
from fedqa.scores.ranking import best_first
from fedqa.tasks.exported import Exported
from fedqa.tasks.rank.chances import Calibration
from fedqa.tasks.rank.rows import prediction_rows
from fedqa.tasks.rank.scoring import in_use, score_all
from fedqa.tasks.task import Fitted


@dataclass(frozen=True)
class Candidate:
    text: str
    place: int
    """Among those that were given, from 0. Of a repeated text, the first."""
    score: float
    chance: float
    """That it answers the question."""


@dataclass(frozen=True)
class Verdict:
    candidates: list[Candidate]
    """Best first."""
    answer: Candidate | None
    """The best one, or None for "none of these"."""


class Ranker(Exported):
    task = "rank"

    def __init__(self, model: Fixed, fitted: Fitted) -> None:
        self.model, self.calibration = in_use(model, fitted), Calibration.of(fitted)

    def rank(self, question: str, candidates: Iterable[str]) -> Verdict:
        if isinstance(candidates, str):
            raise InputError("give the candidates as a list of texts, not as one text")
        given: dict[str, tuple[str, int]] = {}
        for place, text in enumerate(candidates):
            given.setdefault(tidy(checked(text, f"candidate {place}", PASSAGE_CHARACTERS)), (text, place))
        if not given:
            raise InputError("there are no candidates")
        asked = Question("", tidy(checked(question, "the question", TURN_CHARACTERS)), in_tie_order(given))
        (scores,) = score_all(self.model, [asked])
        chances = self.calibration.chances(scores)
        ranked = [
            Candidate(*given[asked.candidates[place]], float(scores[place]), float(chances[place]))
            for place in best_first(scores)
        ]
        return Verdict(ranked, ranked[0] if ranked[0].chance >= self.calibration.threshold else None)

    def answer_all(self, items: Sequence[Question]) -> Iterator[dict[str, Any]]:
        return prediction_rows(items, score_all(self.model, items), self.calibration)
