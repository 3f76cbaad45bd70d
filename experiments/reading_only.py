"""The refusal of what has a meaning only where answers are read from passages."""

from fedqa.errors import InputError

_ASKING = {"rank": "fedqa rank", "template": "fedqa ask"}


def require_reading(task: str, what: str, instead: str = "") -> None:
    """`instead` says what to do for the other task; by default, how to use its exported model."""
    if task != "reading":
        instead = instead or f"use `{_ASKING[task]}` for one question, or `fedqa predict MODEL FILE` for many"
        raise InputError(f"{what} is only for task=reading; for task={task}, {instead}")
