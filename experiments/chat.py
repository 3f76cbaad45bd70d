"""A conversation at the terminal, with each answer shown in its passage."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from experiments.export import exported_task
from experiments.reading_only import require_reading
from fedqa.data.containers.text import decode
from fedqa.errors import InputError
from fedqa.reader import Reader
from fedqa.tasks.reading.decoding import Prediction

SURROUNDINGS = 100
LOOKS_LIKE_A_FILE = re.compile(r"[!-~]*|.{1,250}\.[a-z]{2,4}", re.IGNORECASE)


def chat(model: Path, passage: str, device: str, plugins: Sequence[str] = ()) -> None:
    require_reading(exported_task(model), "`fedqa chat`")
    passage = _read_passage(passage)
    conversation = Reader.load(model, device, plugins=plugins).conversation(passage)
    console = Console(highlight=False)
    console.print("Ask about the passage. An empty line ends the chat.")
    while question := _next_question():
        console.print(_show(conversation.ask(question), passage))


def _read_passage(given: str) -> str:
    if os.path.isfile(given):  # noqa: PTH113 - Path.is_file raises on text too long for a name
        try:
            return decode(Path(given).read_bytes())
        except InputError as error:
            raise InputError(f"{given}: {error}") from None
    if LOOKS_LIKE_A_FILE.fullmatch(given):
        raise InputError(f"{given}: no such file; a passage typed here must end in a full stop")
    return given


def _next_question() -> str:
    try:
        return input("? ").strip()
    except (EOFError, KeyboardInterrupt):
        print()
        return ""


def _show(answer: Prediction, passage: str) -> Text:
    silence = "Not sure enough to answer." if answer.withheld else "The passage does not say."
    shown = Text.assemble(
        (_plain(answer.text) or silence, "bold"),
        (f"  (confidence {answer.confidence:.2f})", "dim"),
    )
    if answer.start is None or answer.end is None:
        return shown
    before, after = passage[: answer.start], passage[answer.end :]
    if len(before) > SURROUNDINGS:
        before = "…" + before[-SURROUNDINGS:].split(" ", 1)[-1]
    if len(after) > SURROUNDINGS:
        after = after[:SURROUNDINGS].rsplit(" ", 1)[0] + "…"
    return Text.assemble(
        shown, "\n  ", _plain(before), (f"[{_plain(answer.text)}]", "reverse"), _plain(after).rstrip()
    )


def _plain(text: str) -> str:
    """On one line, with nothing that a terminal would obey."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)
