"""Each task's reader of files, and its sample corpus."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name

from fedqa.data.read import DataFile

READERS = {
    "reading": "fedqa.data.read:read_dialogues",
    "rank": "fedqa.data.rank.read:read_questions",
    "template": "fedqa.data.template.read:read_questions",
}
SAMPLE_CORPUS = Path(__file__).with_name("sample")


def read_file(task: str, path: Path, columns: Mapping[str, str], need_answers: bool = True) -> DataFile:
    return resolve_name(READERS[task])(path, columns, need_answers)


def sample_corpus(task: str) -> Path:
    return SAMPLE_CORPUS if task == "reading" else SAMPLE_CORPUS.parent / task / "sample"
