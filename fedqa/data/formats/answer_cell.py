"""A table's answer: text, a list of references, or Hugging Face's lists of `text` and `answer_start`."""

import ast
import re
from typing import Any

from fedqa.data.drafts import StatedAnswer
from fedqa.data.formats.shapes import as_offset, as_text

_PRINTED_STRUCTURE = re.compile(r"""\[?\{["'](text|answer_start)["']:.*|\[(["'].*["'])?\]""", re.DOTALL)
_PRINTED_OFFSETS = re.compile(r"\[[\d, ]*\]")


def stated_answers(answer: Any, start: Any = None) -> list[StatedAnswer]:
    """Raises ValueError for a structure that is not an answer."""
    if isinstance(answer, str) and _PRINTED_STRUCTURE.fullmatch(answer.strip()):
        answer = _parse_printed(answer.strip())
    if isinstance(start, str) and _PRINTED_OFFSETS.fullmatch(start):
        start = re.findall(r"\d+", start)
    if isinstance(answer, dict):
        if "text" not in answer:
            raise ValueError("the answer is an object without `text`")
        return stated_answers(answer["text"], answer.get("answer_start"))
    starts = iter(start if isinstance(start, list) else [start])
    if isinstance(answer, list):
        stated = [each for item in answer for each in stated_answers(item, next(starts, None))]
        return stated or [StatedAnswer("")]
    if isinstance(answer, bool):
        return [StatedAnswer("yes" if answer else "no")]
    return [StatedAnswer(as_text(answer), as_offset(next(starts, None)))]


def _parse_printed(cell: str) -> Any:
    """In a CSV file, `datasets` and pandas leave structures as Python prints them, NumPy arrays included."""
    literal = re.sub(r"\](,\s*dtype=[\w'<]+)?\)(?=[,}])", "]", re.sub(r"(?<=': )array\(", "", cell))
    try:
        return ast.literal_eval(literal if "array(" in cell else cell)
    except (ValueError, TypeError, SyntaxError):
        return cell
