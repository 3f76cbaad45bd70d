"""What the analyses read of a client's folder. Whatever a folder lacks is left out of the page."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fedqa.report.results import ClientScores, Prediction, Record, read_result
from fedqa.selection.calibration import CORRECT_F1
from fedqa.selection.policies import POLICIES

SELECTOR = {"history": "combined"}
"""The evaluation that shows what selection does, for a run whose own policy selects nothing."""


class Row(Prediction):
    raw_confidence: float | None = None
    raw_uncertainty: float | None = None
    withheld: bool = False
    answerable: bool | None = None

    @property
    def right(self) -> bool:
        return self.f1 >= CORRECT_F1


class Selection(Record):
    turns: int | None = None
    masks: int | None = None
    threshold: float | None = None


class Fitted(Record):
    longest: int | None = None
    no_answer_bias: float | None = None
    confidence_temperature: float | None = None
    uncertainty_temperature: float | None = None
    calibrator: list[float] = []
    median_trust: float = 0
    threshold_offset: float = 0
    least_confidence: float | None = None
    sweep: list[tuple[float, float]] = []


class OwnScores(ClientScores):
    selection: Selection = Selection()
    calibration: Fitted = Fitted()


@dataclass(frozen=True)
class Tested:
    """One test of a client's model: the run's own, or an evaluation with its changes to the settings."""

    folder: Path
    scores: OwnScores
    changes: dict[str, object]

    @cached_property
    def rows(self) -> list[Row]:
        return read_result(self.folder / "predictions.jsonl", list[Row])

    @cached_property
    def scored(self) -> list[Row]:
        """Where QuAC's rules would leave no turn, all of them count."""
        return [row for row in self.rows if row.counted] or self.rows

    @cached_property
    def has_history(self) -> bool:
        return self.scores.selection.turns != 0 and any(row.turn > 1 for row in self.rows)

    @cached_property
    def selects(self) -> bool:
        """A report loads no plugin, so a user's policy is known by what it did."""
        if policy := POLICIES.get(self.scores.history):
            return self.has_history and policy.selects
        mixed = {row.kept for row in self.rows} >= {True, False}
        return self.has_history and (mixed or bool(self.scores.calibration.sweep))


def read_tested(folder: Path, changes: dict[str, object] | None = None) -> Tested:
    return Tested(folder, read_result(folder / "scores.json", OwnScores), changes or {})


def read_evaluations(own: Tested) -> list[Tested]:
    """Those of the same model: a run that went on for more rounds may have left older ones."""
    # changes.json is written last, so an interrupted evaluation has none.
    paths = sorted(own.folder.glob("evaluations/*/changes.json"))
    evaluations = (read_tested(path.parent, read_result(path, dict[str, object])) for path in paths)
    return [one for one in evaluations if one.scores.round == own.scores.round]
