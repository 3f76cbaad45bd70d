"""What comparison.json holds. docs/compare.md gives each key's meaning."""

from typing import Literal, Self

from pydantic import Field, model_validator

from fedqa.report.results import Interval, Record

LEAST_GAIN = 1.0
"""In F1. Without such a margin, no amount of data could say no to a gain of exactly 0."""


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


class Scores(Record):
    f1: float
    answerable_f1: float | None
    answered: float
    em: float
    floor_f1: float


class ClientScores(Scores):
    test_passages: int
    scored_turns: int


class Trial(Record):
    changes: dict[str, str]
    fold: int | None
    validation_f1: float | None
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
    name: str
    method: str
    changes: dict[str, str]
    added: bool
    history: str
    backbone: str
    precisions: list[str]
    seeds: list[int]
    runs: list[str]
    f1_interval: Interval | None
    f1_by_seed: list[float]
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


class Comparison(Record):
    format: Literal[1]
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
