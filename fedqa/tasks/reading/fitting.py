"""Fitting a client's calibration on its validation split."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from fedqa.config import Settings
from fedqa.data.dialogue import Dialogue
from fedqa.scores.turn import TurnScore, score_turn
from fedqa.selection import scores
from fedqa.selection.calibration import CORRECT_F1, fit_temperature
from fedqa.selection.policies import POLICIES, THRESHOLD_OFFSETS
from fedqa.tasks.reading.conversation import Answered, converse
from fedqa.tasks.reading.decoding import Calibration, best_answer, choose, predict, spell_out
from fedqa.tasks.reading.evidence import LENGTH_LIMITS, Read

NO_ANSWER_BIASES = np.arange(-20, 20.1, 0.5)
BIAS_COST = 2.0
"""F1 points of one turn that a unit of bias must win, so that it stays near 0 where nothing speaks for it."""

_score_turn = lru_cache(maxsize=4096)(score_turn)


def score(answered: Answered, text: str | None = None) -> TurnScore:
    """Of the predicted answer, or of `text` in its place."""
    text = answered.prediction.text if text is None else text
    return _score_turn(answered.dialogue.benchmark, answered.turn.references, text)


def mean_f1(turns: Sequence[Answered]) -> float:
    counted = [result.f1 for result in map(score, turns) if result.counted]
    return sum(counted) / max(1, len(counted))


def calibrate(
    read: Read, settings: Settings, start: Calibration, dialogues: Sequence[Dialogue]
) -> Calibration:
    """Refits all but the threshold's offset, from one pass under `start`."""
    turns = list(converse(read, settings, start, dialogues))
    calibration = _fit_temperatures(turns, _fit_decoding(turns, start))
    policy = POLICIES[settings.history]
    predictions = (predict(turn.evidence, calibration, policy) for turn in turns)
    trust = [policy.trust(prediction.confidence, prediction.uncertainty) for prediction in predictions]
    return replace(calibration, median_trust=float(np.median(trust)))


def choose_threshold(
    read: Read, settings: Settings, calibration: Calibration, dialogues: Sequence[Dialogue]
) -> Calibration:
    """The best of five by F1; the lowest wins a tie."""
    if not POLICIES[settings.history].selects:
        return calibration
    candidates = [replace(calibration, threshold_offset=offset) for offset in THRESHOLD_OFFSETS]
    return max(candidates, key=lambda tried: mean_f1(list(converse(read, settings, tried, dialogues))))


def _fit_decoding(turns: Sequence[Answered], start: Calibration) -> Calibration:
    """The longest answer and the no-answer bias with the best F1, each decision softened against noise."""
    turns = [turn for turn in turns if score(turn).counted] or turns
    silent = np.array([score(turn, "").f1 for turn in turns])
    fits = []
    for longest in LENGTH_LIMITS:
        answers = [best_answer(turn.evidence, start.polar, longest) for turn in turns]
        texts = [
            spell_out(turn.evidence, chosen).text for turn, (chosen, _) in zip(turns, answers, strict=True)
        ]
        gains = np.array([score(turn, text).f1 for turn, text in zip(turns, texts, strict=True)]) - silent
        leads = np.array([lead for _, lead in answers])
        answering = (1 + np.tanh(leads - NO_ANSWER_BIASES[:, None])) / 2
        totals = answering @ gains - BIAS_COST * np.abs(NO_ANSWER_BIASES)
        fits.append((totals.max(), -abs(np.log(longest / 32)), longest, NO_ANSWER_BIASES[totals.argmax()]))
    *_, longest, bias = max(fits)
    return replace(start, longest=longest, no_answer_bias=float(bias))


def _fit_temperatures(turns: Sequence[Answered], calibration: Calibration) -> Calibration:
    choices = [choose(turn.evidence, calibration) for turn in turns]
    texts = [spell_out(turn.evidence, chosen).text for turn, (chosen, _) in zip(turns, choices, strict=True)]
    correct = np.array([score(turn, text).f1 >= CORRECT_F1 for turn, text in zip(turns, texts, strict=True)])
    return replace(
        calibration,
        confidence_temperature=fit_temperature(
            lambda tried: np.array([scores.confidence(z[0], chosen, tried) for chosen, z in choices]), correct
        ),
        uncertainty_temperature=fit_temperature(
            lambda tried: np.array([scores.uncertainty(z[1:], tried) for _, z in choices]), ~correct
        ),
    )
