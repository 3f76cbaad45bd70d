"""What the reports read of a run folder. docs/run-folder.md gives each key's meaning."""

import re
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    create_model,
    model_validator,
)

from fedqa.errors import InputError
from fedqa.files import read_json, read_json_lines
from fedqa.systems import SYSTEMS
from fedqa.systems.declaration import System

Interval = tuple[float, float]
Shape = TypeVar("Shape")


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class Keyed(Record):
    """Files name a score by its task's key, so `macro_score` here is macro_f1, macro_map or the like."""

    nested: ClassVar[tuple[str, ...]] = ()
    """The fields that hold further such records."""
    task: str = Field("reading", exclude=True)

    @property
    def system(self) -> System:
        return SYSTEMS[self.task]

    @property
    def reads(self) -> bool:
        """Only then are there passages, a history and unanswerable questions."""
        return self.task == "reading"

    @classmethod
    def spellings(cls, system: System) -> dict[str, str]:
        """By field, its key in a file."""
        return {name: re.sub(r"(?<![a-z])score(?![a-z])", system.key, name) for name in cls.model_fields}

    @classmethod
    def gather(cls, content: dict[str, Any], system: System) -> dict[str, Any]:
        """Fields that are made of several keys."""
        return {}

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        if not (system := SYSTEMS.get(str(content.get("task", "reading")))):
            raise ValueError(f"the task must be one of {', '.join(SYSTEMS)}")
        own = {name: content[key] for name, key in cls.spellings(system).items() if key in content}
        own |= {name: _of_task(content[name], system.name) for name in cls.nested if name in content}
        return content | own | cls.gather(content, system)


def _of_task(records: Any, task: str) -> Any:
    def tell(record: Any) -> Any:
        return record | {"task": task} if isinstance(record, dict) else record

    if isinstance(records, dict):
        return {name: tell(record) for name, record in records.items()}
    return list(map(tell, records)) if isinstance(records, list) else records


class Bin(Record):
    count: int
    predicted: float | None
    observed: float | None


class Turns(Record):
    train: int
    val: int
    test: int


class Measure(Record):
    value: float | None
    untrained: float | None
    floor: float | None


class Selective(Record):
    asked: float
    precision: float | None
    coverage: float
    answers: int


class Scores(Keyed):
    score: float | None
    measures: dict[str, Measure]
    """Each of the task's scores, by its label."""
    turns: Turns
    precision: float | None = None
    recall: float | None = None
    score_interval: Interval | None = None
    untrained_score: float | None = None
    floor_score: float | None = None
    gain_interval: Interval | None = None
    answered: float | None = None
    kept: float | None = None
    ece: float | None = None
    uce: float | None = None
    reliability: dict[str, list[Bin]] | None = None
    scored_turns: int | None = None
    test_passages: int | None = None
    brier: float | None = None
    constant_brier: float | None = None
    perfect_ece: float | None = None
    selective: Selective | None = None
    notes: dict[str, float | None] = {}

    @classmethod
    def gather(cls, content: dict[str, Any], system: System) -> dict[str, Any]:
        prefixes = {"value": "", "untrained": "untrained_", "floor": "floor_"}
        measures = {
            label: {name: content.get(prefix + key) for name, prefix in prefixes.items()}
            for key, label in system.scores.items()
        }
        return {"measures": measures}

    @property
    def others(self) -> list[float | None]:
        """The scores after the first."""
        return [measure.value for measure in self.measures.values()][1:]

    @property
    def questions(self) -> int:
        return self.scored_turns or self.turns.test


class ClientScores(Scores):
    name: str
    method: str
    history: str
    round: int


class Target(Record):
    value: float | None = None
    round: int | None = None
    bytes: int | None = None
    models: int | None = None


class Round(Record):
    round: int
    score: float
    bytes: int
    models: int = 0
    clients: dict[str, float | None] = {}


class Absence(Record):
    round: int | None
    client: str
    cause: str


class Extension(Record):
    first_rounds: int
    step2_round: int
    fresh_step2_round: int


class Evaluation(Keyed):
    nested = ("clients",)

    format: Literal[1]
    history: str
    macro_score: float
    macro_score_interval: Interval | None = None
    clients: dict[str, Scores] = Field(min_length=1)


class Summary(Evaluation):
    method: str
    backbone: str
    precision: str
    pools: bool = False
    best_round: int
    macro_untrained_score: float | None = None
    macro_floor_score: float | None = None
    macro_gain_interval: Interval | None = None
    pooled: dict[str, float | None]
    """By label, each score over all clients' questions."""
    bytes_up: int
    bytes_down: int
    bytes_other: int | None = None
    bytes_wasted: int = 0
    absences: list[Absence] = []
    extended: Extension | None = None
    shared_parameters: int | None = None
    trainable_parameters: int | None = None
    rates_tried: int | None = None
    seconds: float | None = None
    target: Target
    rounds: list[Round] = Field(min_length=1)

    @classmethod
    def gather(cls, content: dict[str, Any], system: System) -> dict[str, Any]:
        return {"pooled": {label: content.get(f"pooled_{key}") for key, label in system.scores.items()}}

    @property
    def traffic(self) -> int:
        return self.bytes_up + self.bytes_down

    @property
    def last_round(self) -> int:
        return self.rounds[-1].round


class Answered(Record):
    """What a line of predictions.jsonl holds for any task, besides the scores."""

    dialogue: str
    group: int = Field(validation_alias=AliasChoices("group", "passage"))
    question: str
    references: list[str]
    answer: str
    confidence: float | None
    counted: bool
    kind: str = ""
    none_of_these: bool = False


class Prediction(Answered):
    """A line of reading's."""

    turn: int
    passage: int
    start: int | None
    end: int | None
    uncertainty: float | None
    kept: bool | None
    f1: float
    em: float = 0


def read_rows(path: Path, task: str) -> list[Any]:
    """The lines of any task's predictions.jsonl, each an `Answered` with the task's scores."""
    return read_result(path, _rows_shape(task))


@cache
def _rows_shape(task: str) -> Any:
    scores: dict[str, Any] = dict.fromkeys(SYSTEMS[task].scores, float)
    return list[create_model("Row", __base__=Answered, **scores)]  # type: ignore[misc]


def read_result(path: Path, shape: type[Shape]) -> Shape:
    try:
        content = read_json_lines(path) if path.suffix == ".jsonl" else read_json(path)
        return TypeAdapter(shape).validate_python(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; is this the folder of a finished run?") from error
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{', '.join([str(path), *map(repr, fault['loc'])])}: {fault['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON: {error}") from error
