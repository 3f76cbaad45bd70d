"""Reading a label, and telling a column of labels from others."""

import re
from collections.abc import Iterable
from contextlib import suppress

from fedqa.data.formats.shapes import as_text

USUAL = "1 or 0, true or false, or yes or no"

_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "correct", "right", "relevant"), True),
    **dict.fromkeys(("false", "no", "n", "wrong", "incorrect", "irrelevant", "not relevant"), False),
}
_GRADE = re.compile(r"[+-]?\d{1,3}([.,]0+)?(e[+-]?0+)?")
_HIGHEST_SCORE = 10
"""Columns of larger numbers number the rows or count something."""


def read_label(value: object) -> bool | None:
    """None if empty. Of grades, those from 1 are correct, as for trec_eval."""
    text = as_text(value).strip().casefold()
    if _GRADE.fullmatch(text):
        return float(text.replace(",", ".")) >= 1
    if text and text not in _WORDS:
        raise ValueError(f"the label is not {USUAL}")
    return _WORDS.get(text)


def is_label(value: object) -> bool:
    with suppress(ValueError):
        return read_label(value) is not None
    return False


def could_be_labels(column: Iterable[str]) -> bool:
    """Whether most of its filled cells are a label's words, grades or scores."""
    verdicts = [_could_be_label(text) for text in column if text]
    return 2 * sum(verdicts) > len(verdicts)


def _could_be_label(text: str) -> bool:
    try:
        return abs(float(text.replace(",", "."))) <= _HIGHEST_SCORE
    except ValueError:
        return is_label(text)
