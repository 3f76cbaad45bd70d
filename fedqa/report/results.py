"""What the reports read of a run folder. docs/run-folder.md gives each key's meaning."""

from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from fedqa.errors import InputError
from fedqa.files import read_json, read_json_lines

Interval = tuple[float, float]
Shape = TypeVar("Shape")


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class Bin(Record):
    count: int
    predicted: float | None
    observed: float | None


class Turns(Record):
    train: int
    val: int
    test: int


class Scores(Record):
    f1: float | None
    em: float | None
    precision: float | None
    recall: float | None
    turns: Turns
    f1_interval: Interval | None = None
    untrained_f1: float | None = None
    floor_f1: float | None = None
    gain_interval: Interval | None = None
    answered: float | None = None
    kept: float | None = None
    ece: float | None = None
    uce: float | None = None
    reliability: dict[str, list[Bin]] | None = None
    scored_turns: int | None = None
    test_passages: int | None = None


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


class Summary(Record):
    format: Literal[1]
    method: str
    history: str
    backbone: str
    precision: str
    pools: bool = False
    best_round: int
    macro_f1: float
    macro_f1_interval: Interval | None = None
    macro_untrained_f1: float | None = None
    macro_floor_f1: float | None = None
    macro_gain_interval: Interval | None = None
    pooled_f1: float | None = None
    pooled_em: float | None = None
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
    clients: dict[str, Scores] = Field(min_length=1)

    @property
    def traffic(self) -> int:
        return self.bytes_up + self.bytes_down

    @property
    def last_round(self) -> int:
        return self.rounds[-1].round


class Prediction(Record):
    dialogue: str
    turn: int
    passage: int
    question: str
    references: list[str]
    kind: str
    answer: str
    start: int | None
    end: int | None
    confidence: float | None
    uncertainty: float | None
    kept: bool | None
    f1: float
    em: float = 0
    counted: bool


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
