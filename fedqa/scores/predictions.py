"""Reads predictions in CoQA's, QuAC's, SQuAD's or FedQA's format, told apart by their keys."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from fedqa.errors import InputError

Format = Literal["coqa", "quac", "squad", "fedqa"]

_NEXT_VALUE = re.compile(r"\S")
_SQUAD_ANSWERS = TypeAdapter(dict[str, str])


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a format does not state is None. `acts` are QuAC's yes/no and follow-up."""

    id: str
    answer: str
    dialogue: str | None = None
    question: str | None = None
    acts: tuple[str, str] | None = None


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _CoqaEntry(_Record):
    id: str
    turn_id: str
    answer: str


class _QuacLine(_Record):
    qid: list[str]
    best_span_str: list[str]
    yesno: list[str]
    followup: list[str]


class _FedqaRow(_Record):
    dialogue: str
    id: str
    answer: str
    question: str | None = None


def read_predictions(path: Path) -> tuple[Format, list[Prediction]]:
    records = _read_records(path)
    if not records:
        raise InputError(f"{path}: holds no predictions")
    if (
        isinstance(first := records[0], dict)
        and {"dialogue", "group"} <= first.keys()
        and "turn" not in first
    ):
        raise InputError(
            f"{path}: `fedqa score` is only for task=reading, and these rows are another task's; "
            "`fedqa predict MODEL GOLD` scores a model of any task"
        )
    format_ = _format_of(first)
    predictions: list[Prediction] = []
    for number, record in enumerate(records, 1):
        try:
            predictions += _predictions_in(record, format_)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ", ".join([f"record {number}", *map(repr, fault["loc"])])
            raise InputError(f"{path}, {place}: {fault['msg']} (read as {format_} predictions)") from error
        except ValueError as error:
            raise InputError(f"{path}, record {number}: its four lists differ in length") from error
    return format_, predictions


def _read_records(path: Path) -> list[Any]:
    """The items of a JSON list, or the values that follow one another, as in JSON Lines."""
    records, end, decoder = [], 0, json.JSONDecoder()
    try:
        text = path.read_text(encoding="utf-8-sig")
        while found := _NEXT_VALUE.search(text, end):
            value, end = decoder.raw_decode(text, found.start())
            records += value if isinstance(value, list) else [value]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not JSON or JSON Lines in UTF-8: {error}") from error
    return records


def _format_of(record: Any) -> Format:
    telling_keys: dict[str, Format] = {"qid": "quac", "dialogue": "fedqa", "turn_id": "coqa"}
    keys = record if isinstance(record, dict) else {}
    return next((format_ for key, format_ in telling_keys.items() if key in keys), "squad")


def _predictions_in(record: Any, format_: Format) -> Iterator[Prediction]:
    if format_ == "coqa":
        entry = _CoqaEntry.model_validate(record)
        yield Prediction(entry.turn_id, entry.answer, entry.id)
    elif format_ == "fedqa":
        row = _FedqaRow.model_validate(record)
        yield Prediction(row.id, row.answer, row.dialogue, row.question)
    elif format_ == "quac":
        line = _QuacLine.model_validate(record)
        turns = zip(line.qid, line.best_span_str, line.yesno, line.followup, strict=True)
        yield from (Prediction(id_, answer, acts=(yesno, followup)) for id_, answer, yesno, followup in turns)
    else:
        yield from (Prediction(id_, answer) for id_, answer in _SQUAD_ANSWERS.validate_python(record).items())
