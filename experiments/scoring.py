"""Pairs a file of predictions with the turns of a gold file, and scores them."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from pathlib import Path

from fedqa.data.dialogue import Dialogue, Turn
from fedqa.data.read import read_dialogues
from fedqa.errors import InputError
from fedqa.scores.official import Case, Figures, official_figures
from fedqa.scores.predictions import Prediction, read_predictions
from fedqa.scores.turn import spell_answer

GoldTurn = tuple[int, Dialogue, Turn]


def score_file(gold_path: Path, predictions_path: Path, columns: Mapping[str, str] | None = None) -> Figures:
    """A benchmark's own format is scored on every gold turn; FedQA's, on the turns that it covers."""
    format_, predictions = read_predictions(predictions_path)
    dialogues = read_dialogues(gold_path, columns, need_answers=False).dialogues
    gold = [
        (place, dialogue, turn)
        for place, dialogue in enumerate(dialogues)
        for turn in dialogue.turns
        if turn.references
    ]
    if not gold:
        raise InputError(f"{gold_path}: holds no gold answers to score against")
    paired = _pair(gold, predictions)
    covered = sum(prediction is not None for prediction in paired)
    if not covered:
        raise InputError(f"{predictions_path}: no prediction has the id of a turn in {gold_path}")
    ours = format_ == "fedqa"
    cases = [
        _case(turn, prediction, ours)
        for turn, prediction in zip(gold, paired, strict=True)
        if prediction or not ours
    ]
    return official_figures(cases) | {
        "predictions_format": format_,
        "gold_turns": len(gold),
        "covered_turns": covered,
        "unmatched_predictions": len(predictions) - covered,
    }


def _pair(gold: Sequence[GoldTurn], predictions: Sequence[Prediction]) -> list[Prediction | None]:
    """Each gold turn's prediction, by all that the prediction states of it. Repeated ids pair up in order."""
    waiting: dict[tuple[str, str | None, str | None], deque[Prediction]] = defaultdict(deque)
    for prediction in predictions:
        waiting[prediction.id, prediction.dialogue, prediction.question].append(prediction)
    paired = []
    for _, dialogue, turn in gold:
        keys = (turn.id, dialogue.id, turn.question), (turn.id, dialogue.id, None), (turn.id, None, None)
        paired.append(next((waiting[key].popleft() for key in keys if waiting.get(key)), None))
    return paired


def _case(gold: GoldTurn, prediction: Prediction | None, ours: bool) -> Case:
    place, dialogue, turn = gold
    answer, acts = (prediction.answer, prediction.acts) if prediction else (None, None)
    if ours:
        answer = spell_answer(dialogue.benchmark, answer or "")
    return Case(
        dialogue.benchmark, place, dialogue.fields.get("domain"), turn.references, answer, turn.acts, acts
    )
