"""Fitting a client's calibration on its validation split."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress

import numpy as np

from fedqa.config import SelectionSettings, Settings
from fedqa.data.dialogue import Dialogue
from fedqa.scores.turn import TurnScore, counting, score_turn
from fedqa.selection import scores
from fedqa.selection.calibration import CORRECT_F1, fit_temperature, least_confidence
from fedqa.selection.calibrator import features, fit_calibrator
from fedqa.selection.policies import THRESHOLD_OFFSETS, answering_policy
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


def counted(turns: Sequence[Answered]) -> Sequence[Answered]:
    return list(compress(turns, counting(score(turn).counted for turn in turns)))


def mean_f1(turns: Sequence[Answered]) -> float:
    scores = [score(turn).f1 for turn in counted(turns)]
    return sum(scores) / len(scores)


def calibrate(
    read: Read, settings: Settings, start: Calibration, dialogues: Sequence[Dialogue]
) -> Calibration:
    """Refits all but the threshold's offset, from one pass under `start`."""
    turns, selection = list(converse(read, settings, start, dialogues)), settings.selection
    calibration = fit_confidence(turns, _fit_decoding(turns, start), selection)
    if selection.threshold is not None:
        return replace(calibration, median_trust=selection.threshold, threshold_offset=0)
    policy = answering_policy(settings)
    trust = [predict(turn.evidence, calibration, policy).trust for turn in turns]
    return replace(calibration, median_trust=float(np.median(trust)))


def choose_threshold(
    read: Read, settings: Settings, calibration: Calibration, dialogues: Sequence[Dialogue]
) -> Calibration:
    """The best of five by F1; the lowest wins a tie."""
    if not answering_policy(settings).selects or settings.selection.threshold is not None:
        return calibration
    candidates = [replace(calibration, threshold_offset=offset) for offset in THRESHOLD_OFFSETS]
    f1s = [mean_f1(list(converse(read, settings, tried, dialogues))) for tried in candidates]
    sweep = [(tried.threshold, f1) for tried, f1 in zip(candidates, f1s, strict=True)]
    return replace(candidates[int(np.argmax(f1s))], sweep=sweep)


def fit_precision(
    read: Read, settings: Settings, calibration: Calibration, dialogues: Sequence[Dialogue]
) -> Calibration:
    if settings.selection.precision is None:
        return replace(calibration, least_confidence=0)
    turns = counted(list(converse(read, settings, calibration, dialogues)))
    answered = [turn for turn in turns if turn.prediction.kind != "unanswerable"]
    confidence = np.array([turn.prediction.confidence for turn in answered])
    correct = np.array([score(turn).f1 >= CORRECT_F1 for turn in answered])
    return replace(
        calibration, least_confidence=least_confidence(confidence, correct, settings.selection.precision)
    )


def _fit_decoding(turns: Sequence[Answered], start: Calibration) -> Calibration:
    """The longest answer and the no-answer bias with the best F1, each decision softened against noise."""
    turns = counted(turns)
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


def fit_confidence(
    turns: Sequence[Answered], start: Calibration, selection: SelectionSettings
) -> Calibration:
    """The two temperatures, and the calibrator."""
    turns = counted(turns)
    choices = [choose(turn.evidence, start) for turn in turns]
    answers = [spell_out(turn.evidence, chosen) for turn, (chosen, _) in zip(turns, choices, strict=True)]
    correct = (
        np.array([score(turn, said.text).f1 for turn, said in zip(turns, answers, strict=True)]) >= CORRECT_F1
    )

    def confidences(tried: np.ndarray) -> np.ndarray:
        return np.array([scores.confidence(z[0], chosen, tried) for chosen, z in choices])

    def uncertainties(tried: np.ndarray) -> np.ndarray:
        return np.array([scores.uncertainty(z[1:], tried) for _, z in choices])

    temperature = selection.temperature or fit_temperature(confidences, correct)
    raw = confidences(np.ones(1))[:, 0]
    inputs = np.array([features(one, said.kind) for one, said in zip(raw, answers, strict=True)])
    return replace(
        start,
        confidence_temperature=temperature,
        uncertainty_temperature=selection.temperature or fit_temperature(uncertainties, ~correct),
        calibrator=fit_calibrator(inputs, correct)
        if selection.calibrator and not selection.temperature
        else (),
    )
