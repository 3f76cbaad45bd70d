"""An answered turn as a line of predictions.jsonl."""

from typing import Any

from fedqa.tasks.reading.conversation import Answered
from fedqa.tasks.reading.fitting import score


def prediction_row(answered: Answered, passage: int) -> dict[str, Any]:
    """A turn without references has no scores."""
    prediction, turn = answered.prediction, answered.turn
    row = {
        "dialogue": answered.dialogue.id,
        "turn": answered.number + 1,
        "id": turn.id,
        "passage": passage,
        "question": turn.question,
        "references": list(turn.references),
        "kind": prediction.kind,
        "answer": prediction.text,
        "start": prediction.start,
        "end": prediction.end,
        "confidence": prediction.confidence,
        "uncertainty": prediction.uncertainty,
        "kept": prediction.kept,
    }
    if not turn.references:
        return row
    result = score(answered)
    return row | {"f1": result.f1, "em": result.em, "counted": result.counted}
