"""Each task's reader of files, and its sample corpus."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from fedqa.data.read import DataFile
from fedqa.errors import InputError
from fedqa.systems import SYSTEMS

READERS = {
    "reading": "fedqa.data.read:read_dialogues",
    "rank": "fedqa.data.rank.read:read_questions",
    "template": "fedqa.data.template.read:read_questions",
}
LINKERS = {"rank": "fedqa.data.rank.links:linked"}
"""For the tasks in which an item's group depends on the other items."""
SAMPLE_CORPUS = Path(__file__).with_name("sample")
NO_PASSAGES = re.compile("no passage column among|name the columns passage|story: Field required")
GUESSED_BYTES = 2**23
"""A larger file is not read again to guess its task, so that its refusal stays quick."""


def read_file(task: str, path: Path, columns: Mapping[str, str], need_answers: bool = True) -> DataFile:
    try:
        return resolve_name(READERS[task])(path, columns, need_answers)
    except InputError as error:
        if need_answers and NO_PASSAGES.search(str(error)) and (other := _other_task(path, columns)):
            hint = f"If the file holds {SYSTEMS[other].holdings}, add --set task={other}"
            raise InputError(f"{error}. {hint}") from None
        raise


def _other_task(path: Path, columns: Mapping[str, str]) -> str | None:
    """Templates come first, since a table of questions, queries and answers would also pass for a FAQ."""
    for task in ("template", "rank") if path.stat().st_size <= GUESSED_BYTES else ():
        with suppress(InputError):
            resolve_name(READERS[task])(path, columns)
            return task
    return None


def sample_corpus(task: str) -> Path:
    return SAMPLE_CORPUS if task == "reading" else SAMPLE_CORPUS.parent / task / "sample"
