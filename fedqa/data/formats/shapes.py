"""Checking a record's structure, and reading its plain values as text."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from fedqa.data.columns import field_name
from fedqa.errors import InputError

Shape = TypeVar("Shape", bound=BaseModel)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise ValueError("expected text, not a list or an object")
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, bytes):
        return value.decode()
    return "" if value is None else str(value)


def as_offset(value: Any) -> int | None:
    """None if empty or negative. An unreadable offset is taken as 0: wrong, and so repaired and listed."""
    text = as_text(value).strip()
    if not text or text.startswith("-"):
        return None
    digits = text.partition(".")[0].replace(",", "")
    return int(digits) if digits.isdecimal() and len(digits) < 20 else 0


Text = Annotated[str, BeforeValidator(as_text)]
Offset = Annotated[int | None, BeforeValidator(as_offset)]


def parse(shape: type[Shape], values: Any, place: str) -> Shape:
    try:
        return shape.model_validate(values)
    except ValidationError as errors:
        error = errors.errors()[0]
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
        cause = "expected an object" if error["type"] == "model_type" else error["msg"]
        raise InputError(f"{place}, {path.lstrip('.')}: {cause.removeprefix('Value error, ')}") from None


def plain_fields(values: Mapping[str, Any] | None) -> dict[str, str]:
    """The values that a partition can go by."""
    return {
        field_name(name): text
        for name, value in (values or {}).items()
        if not isinstance(value, list | dict | bytes) and (text := as_text(value).strip())
    }
