import numpy as np
import pytest

from fedqa.report.analyses.confidence import diagrams, risk_and_coverage


def test_each_measure_is_drawn_before_and_after_scaling(tested_with):
    rates = {"raw_confidence": 0.95, "confidence": 0.7, "raw_uncertainty": 0.1, "uncertainty": 0.25}
    rows = [rates | {"f1": f1} for f1 in (100, 80, 50, 49)] + [rates | {"f1": 0, "counted": False}]
    charts = diagrams(tested_with(rows, calibration={"confidence_temperature": 2})).charts
    assert [chart.caption for chart in charts] == [
        "Before scaling\nECE 0.200",
        "After scaling by 2.00\nECE 0.050",
        "Before scaling\nUCE 0.150",
        "After scaling\nUCE 0.000",
    ]
    assert charts[3].dots == [(0.25, 0.25, "4")]
    assert len(diagrams(tested_with([{}])).charts) == 2


def test_risk_counts_answers_by_confidence_and_never_parts_a_tie(tested_with):
    answers = [(0.2, 0), (0.9, 100), (0.6, 100), (0.6, 0)]
    rows = [{"confidence": confidence, "f1": f1} for confidence, f1 in answers] + [{"kind": "unanswerable"}]
    section = risk_and_coverage(tested_with(rows))
    curve = np.array([dot[:2] for dot in section.charts[0].line])
    assert curve == pytest.approx(np.array([(0.2, 0), (0.6, 1 / 3), (0.8, 0.5)]))
    assert "answers 4 of 5 questions, and 50%" in section.text
    assert "most confident 3, 33% are wrong" in section.text
    assert risk_and_coverage(tested_with(rows[-1:])) is None
