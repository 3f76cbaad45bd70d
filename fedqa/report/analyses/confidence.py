"""Whether a model's confidence tells its right answers from its wrong ones."""

from collections.abc import Iterator

import numpy as np

from fedqa.report.analyses.chart import Axis, Chart, Dot
from fedqa.report.analyses.section import Section
from fedqa.report.analyses.tested import Tested
from fedqa.report.calibration import DIAGRAMS, calibration_finding, pooled_bins
from fedqa.report.formats import counted
from fedqa.report.results import Scores
from fedqa.selection.calibration import CORRECT_F1, calibration_error, reliability

MOST_POINTS = 100


def diagrams(own: Tested) -> Section | None:
    charts = [chart for measure in DIAGRAMS for chart in _before_and_after(own, measure)]
    if not charts:
        return None
    return Section(
        "Calibration",
        calibration_finding([own.scores]),
        charts=charts,
        note=f"The {counted(len(own.scored), 'test answer')} in ten bins, each marked with its number. Those "
        "of a calibrated model lie on the dashed line. An answer is right if its F1 is at least "
        f"{CORRECT_F1}. Scaling divides the logits by a temperature, and the calibrator corrects "
        "confidence by the kind of answer. By default both are fitted on validation.",
    )


def _before_and_after(own: Tested, measure: str) -> Iterator[Chart]:
    of_confidence = measure == "confidence"
    observed = np.array([row.right == of_confidence for row in own.scored])
    temperature = getattr(own.scores.calibration, f"{measure}_temperature")
    after = "After scaling" + (f" by {temperature:.2f}" if temperature else "")
    if of_confidence and own.scores.calibration.calibrator:
        after = "After the calibrator"
    for key, stage in ((f"raw_{measure}", "Before scaling"), (measure, after)):
        rates = [getattr(row, key) for row in own.scored]
        if not rates or None in rates:
            continue
        predicted = np.clip(rates, 0, 1)
        error = f"{'ECE' if of_confidence else 'UCE'} {calibration_error(predicted, observed):.3f}"
        bins = [bin_ for bin_ in reliability(predicted, observed) if bin_["count"]]
        dots = [Dot(bin_["predicted"] or 0, bin_["observed"] or 0, str(bin_["count"])) for bin_ in bins]
        yield _diagram(f"{stage}\n{error}", measure, dots)


def sent_diagram(scores: Scores) -> Section | None:
    """From the bins that a client sends, since only its task knows which answers are right."""
    if not (points := pooled_bins([scores], "confidence")):
        return None
    dots = [Dot(point.predicted, point.observed, str(point.turns)) for point in points]
    chart = _diagram("Ten bins, with their sizes\nDashed: calibrated", "confidence", dots)
    return Section("Calibration", calibration_finding([scores]), charts=[chart])


def _diagram(caption: str, measure: str, dots: list[Dot]) -> Chart:
    diagonal = [Dot(0, 0), Dot(1, 1)]
    return Chart(caption, Axis(measure.capitalize()), Axis(DIAGRAMS[measure]), dots, guide=diagonal)


def risk_and_coverage(own: Tested) -> Section | None:
    """Both count as for a precision that was asked for: "unanswerable" is no answer."""
    spoken = (row for row in own.scored if row.kind != "unanswerable")
    answers = sorted(((row.confidence or 0, row.right) for row in spoken), reverse=True)
    if not answers:
        return None
    confidence, right = np.array(answers).T
    # No threshold can part answers of equal confidence.
    given = np.flatnonzero(np.diff(confidence, append=-1)) + 1
    risks, turns = 1 - np.cumsum(right)[given - 1] / given, len(own.scored)
    text = (
        f"A model can hold back its least confident answers. If it holds back none, this one answers "
        f"{len(answers):,} of {counted(turns, 'question')}, and {risks[-1]:.0%} of those answers are wrong."
    )
    if (half := np.searchsorted(given, len(answers) / 2)) < len(given) - 1:
        text += f" Of the most confident {given[half]:,}, {risks[half]:.0%} are wrong."
    shown = np.unique(np.linspace(0, len(given) - 1, MOST_POINTS).round().astype(int))
    curve = [Dot(count / turns, risk) for count, risk in zip(given[shown], risks[shown], strict=True)]
    dots = curve[-1:]
    if (selective := own.scores.selective) and selective.precision is not None:
        dots.append(Dot(selective.coverage, 1 - selective.precision, f"asked {selective.asked:.0%}"))
    chart = Chart(
        "Dashed: holding back at random",
        Axis("Coverage: share answered"),
        Axis("Risk: share of answers wrong"),
        dots,
        curve,
        guide=[Dot(0, risks[-1]), curve[-1]],
    )
    return Section("Risk against coverage", text, charts=[chart])
