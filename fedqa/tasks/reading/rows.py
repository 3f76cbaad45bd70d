"""An answered turn as a line of predictions.jsonl."""

from typing import Any

import numpy as np

from fedqa.selection import scores
from fedqa.tasks.reading.conversation import Answered
from fedqa.tasks.reading.decoding import Calibration, choose
from fedqa.tasks.reading.fitting import score


def prediction_row(answered: Answered, passage: int, calibration: Calibration) -> dict[str, Any]:
    """A turn without references has no scores."""
    prediction, turn = answered.prediction, answered.turn
    chosen, logits = choose(answered.evidence, calibration)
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
        "raw_confidence": scores.confidence(logits[0], chosen, np.ones(1)).item(),
        "raw_uncertainty": scores.uncertainty(logits[1:], np.ones(1)).item(),
        "kept": prediction.kept,
        "withheld": prediction.withheld,
    }
    if not turn.references:
        return row
    result = score(answered)
    return row | {
        "f1": result.f1,
        "em": result.em,
        "counted": result.counted,
        "answerable": score(answered, "").f1 == 0,
    }
