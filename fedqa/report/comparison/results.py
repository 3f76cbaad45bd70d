"""What comparison.json holds. docs/compare.md gives each key's meaning."""

from typing import Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from fedqa.report.results import Interval, Keyed, Record
from fedqa.systems.declaration import System

LEAST_GAIN = 1.0
"""In points. Without such a margin, no amount of data could say no to a gain of exactly 0."""


class Difference(Record):
    difference: float
    interval: Interval | None
    seeds_measured: bool


class Needs(Record):
    passages: int
    seeds: int


class Verdict(Record):
    verdict: Literal["federate", "do not", "too little data"]
    because: list[str]
    against: dict[str, Difference]
    needs: Needs | None = None


class Written(Keyed):
    """It is written under the keys from which it is read."""

    @model_serializer(mode="wrap")
    def _spell(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        content, spellings = dump(self), self.spellings(self.system)
        others, unknown = content.pop("others", {}), () if self.reads else ("answerable_score", "answered")
        return {spellings[name]: value for name, value in content.items() if name not in unknown} | others


class Scores(Written):
    score: float
    others: dict[str, float]
    """The task's further scores, by key."""
    floor_score: float
    answerable_score: float | None = None
    answered: float | None = None

    @classmethod
    def gather(cls, content: dict[str, Any], system: System) -> dict[str, Any]:
        return {"others": {key: content.get(key) for key in system.scores if key != system.key}}


class ClientScores(Scores):
    test_passages: int
    scored_turns: int


class Trial(Written):
    changes: dict[str, str]
    fold: int | None
    validation_score: float | None
    chosen: bool
    run: str


class Point(Record):
    round: int
    score: float
    bytes: int | None
    models: int | None


class Spent(Record):
    round: int
    bytes: int | None
    models: int | None
    transfer_seconds: float | None


class Cost(Record):
    target: float
    reached: Spent | None
    more_than: Spent | None
    """All that was spent without reaching the target: a bound, kept apart so as not to pass for a cost."""


class Variant(Scores):
    nested = ("clients", "tuning")

    name: str
    method: str
    changes: dict[str, str]
    added: bool
    history: str
    backbone: str
    precisions: list[str]
    seeds: list[int]
    runs: list[str]
    score_interval: Interval | None
    score_by_seed: list[float]
    worst_client: str
    clients: dict[str, ClientScores]
    tuning_budget: int | None
    tuning: list[Trial]
    trainable_parameters: int | None
    shared_parameters: int | None
    seconds: float | None
    bytes: int | None
    transfer_seconds: float | None = None
    rounds: list[Point] = Field(min_length=1)
    targets: list[Cost] = Field(default_factory=list)
    paired: bool
    reference_gain: Difference | None
    baselines: dict[str, str]
    verdicts: dict[str, Verdict]


class Comparison(Keyed):
    nested = ("variants",)

    format: Literal[1]
    task: str = "reading"
    reference: str
    verdicts: dict[str, Verdict]
    folds: int | None
    targets: list[float] = Field(default_factory=list)
    bandwidth: float = Field(100, gt=0)
    variants: list[Variant]

    @model_validator(mode="after")
    def _holds_its_reference(self) -> Self:
        if not any(variant.name == self.reference for variant in self.variants):
            raise ValueError("the reference is not among the variants")
        return self

    @property
    def lead(self) -> Variant:
        return next(variant for variant in self.variants if variant.name == self.reference)
