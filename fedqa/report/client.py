"""One client's own report, with its questions. Every client writes one, so it imports no matplotlib."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from fedqa.errors import InputError
from fedqa.report.analyses import breakdowns, confidence, selection
from fedqa.report.analyses.changed import changed_answers
from fedqa.report.analyses.evaluations import by_history, by_masks
from fedqa.report.analyses.tested import SELECTOR, read_evaluations, read_tested
from fedqa.report.calibration import precision_finding
from fedqa.report.page import write_page
from fedqa.report.results import ClientScores, Prediction, read_result, read_rows


class Piece(NamedTuple):
    """A stretch of a passage. `ends` numbers the questions whose predicted answers end with it."""

    text: str
    marked: bool
    ends: list[int]


def write_client_report(client_folder: Path) -> Path:
    """Draws report.html from scores.json and predictions.jsonl."""
    client = read_result(client_folder / "scores.json", ClientScores)
    template, values = (
        ("dialogues", _of_dialogues(client_folder))
        if client.reads
        else ("questions", _of_questions(client_folder, client))
    )
    return write_page(client_folder, template, client=client, precision=precision_finding([client]), **values)


def _of_questions(client_folder: Path, client: ClientScores) -> dict[str, Any]:
    rows = read_rows(client_folder / "predictions.jsonl", client.task)
    return {"rows": rows, "calibration": confidence.sent_diagram(client)}


def _of_dialogues(client_folder: Path) -> dict[str, Any]:
    """Reads passages.json and evaluations/ as well."""
    own = read_tested(client_folder)
    passages = read_result(client_folder / "passages.json", list[str])
    by_passage = defaultdict(list)
    for line, prediction in enumerate(own.rows, 1):
        if not 0 <= prediction.passage < len(passages):
            place = f"{client_folder / 'predictions.jsonl'}, line {line}"
            raise InputError(f"{place}: passages.json has no passage {prediction.passage}")
        by_passage[prediction.passage].append(prediction)
    evaluations = read_evaluations(own)
    histories, masks = by_history(own, evaluations), by_masks(own, evaluations)
    selecting = own if own.selects else next((one for one in evaluations if one.changes == SELECTOR), own)
    on_history = (selection.kept_and_rejected(selecting), histories, selection.by_threshold(selecting), masks)
    kinds = (breakdowns.by_answerability, breakdowns.by_turn, breakdowns.by_length, breakdowns.by_first_word)
    changes = changed_answers(selecting, [*evaluations, own])
    lacking = {
        "F1 by the history in evaluation": not histories,
        "F1 against the number of masks": not masks,
        "the turns at which selection changed the next answer": not changes,
    }
    # An evaluation has a page too, but no evaluations of its own.
    can_evaluate = client_folder.resolve().parent.name != "evaluations"
    return {
        "has_history": own.has_history,
        "selects": own.selects,
        "on_confidence": list(filter(None, (confidence.diagrams(own), confidence.risk_and_coverage(own)))),
        "on_history": list(filter(None, on_history)),
        "on_questions": [section for analyse in kinds if (section := analyse(own))],
        "changes": changes,
        "lacking": [name for name, lacks in lacking.items() if lacks and can_evaluate],
        "passages": [(mark_answers(passages[place], turns), turns) for place, turns in by_passage.items()],
    }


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
