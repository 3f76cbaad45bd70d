"""From evidence to an answer, under what a client fitted on its validation split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fedqa.data.dialogue import Answer, Kind
from fedqa.selection import scores
from fedqa.selection.calibrator import corrected
from fedqa.selection.policies import THRESHOLD_OFFSETS, Policy
from fedqa.tasks.reading.evidence import Evidence
from fedqa.tasks.reading.outcomes import WORDLESS


@dataclass(frozen=True)
class Calibration:
    polar: bool
    """Whether yes and no are answers at all: only if the client's training turns have them."""
    longest: int = 32
    no_answer_bias: float = 0.0
    """Added to the start and the end logit of "unanswerable"."""
    confidence_temperature: float = 1.0
    uncertainty_temperature: float = 1.0
    calibrator: Sequence[float] = ()
    """The weights that correct the scaled confidence, if any."""
    median_trust: float = 0.0
    threshold_offset: float = THRESHOLD_OFFSETS[0]
    least_confidence: float = 0.0
    """An answer below it is withheld."""
    sweep: Sequence[Sequence[float]] = ()
    """The thresholds of the last search, each with its validation F1."""

    @property
    def threshold(self) -> float:
        return self.median_trust + self.threshold_offset


@dataclass(frozen=True)
class Prediction:
    kind: Kind
    """`span`, `yes`, `no` or `unanswerable`."""
    text: str
    """Empty if unanswerable."""
    start: int | None
    end: int | None
    """A span is `passage[start:end]`."""
    confidence: float
    """The chance that the answer is right."""
    uncertainty: float
    trust: float
    """The policy's λ, from the confidence as its temperature scales it."""
    kept: bool
    """Whether the answer stays in the history."""
    withheld: bool = False
    """Whether it is too doubtful for the precision that was asked for."""

    def shown(self) -> "Prediction":
        """What a user is told: a withheld answer is none."""
        return replace(self, kind="unanswerable", text="", start=None, end=None) if self.withheld else self

    @property
    def answer(self) -> Answer:
        return Answer(self.kind, self.text, self.start or 0, self.end or 0)


def best_answer(evidence: Evidence, polar: bool, longest: int) -> tuple[tuple[int, int], float]:
    """The best start and end outcome besides "unanswerable", and by how much its logits lead, on average."""
    logits = evidence.logits[0]
    choices = [(1, 1), (2, 2)] if polar else []
    if span := evidence.spans.get(longest):
        choices.append((span[0] + len(WORDLESS), span[1] + len(WORDLESS)))
    leads = {choice: float(logits[(0, 1), choice].mean() - logits[:, 0].mean()) for choice in choices}
    return max(leads.items(), key=lambda item: item[1], default=((0, 0), -np.inf))


def choose(evidence: Evidence, calibration: Calibration) -> tuple[tuple[int, int], np.ndarray]:
    """The chosen outcomes, and the logits that they were chosen from."""
    chosen, lead = best_answer(evidence, calibration.polar, calibration.longest)
    logits = evidence.logits.copy()
    logits[..., 0] += calibration.no_answer_bias
    if not calibration.polar:
        logits[..., 1 : len(WORDLESS)] = -np.inf
    return (chosen if lead >= calibration.no_answer_bias else (0, 0)), logits


def spell_out(evidence: Evidence, chosen: tuple[int, int]) -> Answer:
    if chosen[0] < len(WORDLESS):
        kind = WORDLESS[chosen[0]]
        return Answer(kind, "" if kind == "unanswerable" else kind)
    passage = evidence.passage
    start, end = int(passage.starts[chosen[0] - len(WORDLESS)]), int(passage.ends[chosen[1] - len(WORDLESS)])
    return Answer("span", passage.text[start:end], start, end)


def predict(evidence: Evidence, calibration: Calibration, policy: Policy) -> Prediction:
    chosen, logits = choose(evidence, calibration)
    temperatures = np.array([calibration.confidence_temperature, 1])
    confidence, raw = scores.confidence(logits[0], chosen, temperatures).tolist()
    uncertainty = scores.uncertainty(logits[1:], np.array([calibration.uncertainty_temperature])).item()
    answer = spell_out(evidence, chosen)
    start, end = (answer.start, answer.end) if answer.kind == "span" else (None, None)
    kept = bool(policy.keeps(confidence, uncertainty, calibration.threshold))
    trust = float(policy.trust(confidence, uncertainty))
    if calibration.calibrator:
        confidence = corrected(calibration.calibrator, raw, answer.kind)
    withheld = answer.kind != "unanswerable" and confidence < calibration.least_confidence
    return Prediction(answer.kind, answer.text, start, end, confidence, uncertainty, trust, kept, withheld)
