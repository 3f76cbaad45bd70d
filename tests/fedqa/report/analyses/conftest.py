import pytest

from fedqa.files import write_json, write_json_lines
from fedqa.report.analyses.tested import read_tested

ROW = {
    "dialogue": "d",
    "passage": 0,
    "question": "Who?",
    "references": ["fox"],
    "kind": "span",
    "answer": "fox",
    "start": None,
    "end": None,
    "confidence": 0.5,
    "uncertainty": 0.5,
    "kept": True,
    "f1": 100,
    "counted": True,
}


@pytest.fixture
def tested_with(tmp_path, client_scores):
    """Writes a client's folder with one dialogue, or with `changes` one of its evaluations."""

    def tested(rows, changes=None, **scores):
        folder = tmp_path
        if changes is not None:
            folder = tmp_path / "evaluations" / str(len(list(tmp_path.glob("evaluations/*"))))
            write_json(folder / "changes.json", changes)
        about = {"name": "news", "method": "hyper", "history": "combined", "round": 2}
        write_json(folder / "scores.json", client_scores | about | scores)
        write_json(folder / "passages.json", ["A fox met a hen."])
        lines = [ROW | {"turn": number} | row for number, row in enumerate(rows, 1)]
        write_json_lines(folder / "predictions.jsonl", lines)
        return read_tested(folder, changes)

    return tested
