"""One client's own report, with its dialogues. Every client writes one, so it imports no matplotlib."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from fedqa.errors import InputError
from fedqa.report.calibration import DIAGRAMS, pooled_bins
from fedqa.report.page import write_page
from fedqa.report.results import ClientScores, Prediction, read_result


class Piece(NamedTuple):
    """A stretch of a passage. `ends` numbers the questions whose predicted answers end with it."""

    text: str
    marked: bool
    ends: list[int]


def write_client_report(client_folder: Path) -> Path:
    """Draws report.html from scores.json, predictions.jsonl and passages.json."""
    scores = read_result(client_folder / "scores.json", ClientScores)
    passages = read_result(client_folder / "passages.json", list[str])
    predictions = read_result(client_folder / "predictions.jsonl", list[Prediction])
    by_passage = defaultdict(list)
    for line, prediction in enumerate(predictions, 1):
        if not 0 <= prediction.passage < len(passages):
            place = f"{client_folder / 'predictions.jsonl'}, line {line}"
            raise InputError(f"{place}: passages.json has no passage {prediction.passage}")
        by_passage[prediction.passage].append(prediction)
    return write_page(
        client_folder,
        "client",
        client=scores,
        passages=[(mark_answers(passages[place], turns), turns) for place, turns in by_passage.items()],
        selects=scores.history not in ("none", "gold") and any(row.turn > 1 for row in predictions),
        diagrams=[(measure, axis, pooled_bins([scores], measure)) for measure, axis in DIAGRAMS.items()],
    )


def mark_answers(passage: str, turns: Sequence[Prediction]) -> list[Piece]:
    """The passage, cut wherever a predicted span starts or ends. Spans may overlap."""
    spans = {
        number: (turn.start, turn.end)
        for number, turn in enumerate(turns, 1)
        if turn.start is not None and turn.end is not None
    }
    cuts = sorted({0, len(passage)}.union(*spans.values()))
    return [
        Piece(
            passage[low:high],
            marked=any(start <= low and high <= end for start, end in spans.values()),
            ends=[number for number, (_, end) in spans.items() if end == high],
        )
        for low, high in pairwise(cuts)
    ]
