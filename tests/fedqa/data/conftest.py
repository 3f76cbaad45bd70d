import csv
import json

import pytest

from fedqa.data.dialogue import Answer, Dialogue, Turn


@pytest.fixture
def write(tmp_path):
    """Writes rows as CSV, a list as JSON Lines or a value as JSON, by the name's suffix."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            if isinstance(content, str):
                file.write(content)
            elif path.suffix == ".csv":
                csv.writer(file).writerows(content)
            else:
                file.writelines(
                    json.dumps(value) + "\n" for value in (content if path.suffix == ".jsonl" else [content])
                )
        return path

    return write


@pytest.fixture(scope="session")
def dialogue():
    def dialogue(name, passage, **fields):
        return Dialogue(
            str(name), passage, (Turn("1", "Why?", Answer("yes", "yes"), ("yes",)),), fields=fields
        )

    return dialogue
