import pytest

from fedqa.report.analyses.selection import by_threshold, kept_and_rejected

MIXED = [{"f1": 100}, {"f1": 60}, {"f1": 10, "kept": False}]


@pytest.mark.parametrize(
    ("rows", "scores", "selects"),
    [
        ([{}, {}], {"history": "combined"}, True),
        *(([{}, {}], {"history": name}, False) for name in ("all", "coqam", "robust-p", "attentive", "mine")),
        (MIXED, {"history": "mine"}, True),
        ([{}, {}], {"history": "mine", "calibration": {"sweep": [[0.5, 40]]}}, True),
        (MIXED, {"selection": {"turns": 0}}, False),
        ([{}], {}, False),
    ],
)
def test_which_tests_select(tested_with, rows, scores, selects):
    assert tested_with(rows, **scores).selects is selects


def test_kept_and_rejected_answers_are_scored_apart(tested_with):
    table = kept_and_rejected(tested_with(MIXED)).tables["Answers"]
    assert [line[:3] for line in table] == [("kept", 2, 80), ("rejected", 1, 10)]
    assert "no two groups" in kept_and_rejected(tested_with(MIXED[:2])).text


def test_the_sweep_is_drawn_with_the_threshold_in_use(tested_with):
    fitted = {
        "sweep": [[-0.05, 41], [0.2, 43.5], [0.45, 42]],
        "median_trust": 0.45,
        "threshold_offset": -0.25,
    }
    section = by_threshold(tested_with(MIXED, calibration=fitted))
    (chart,) = section.charts
    assert "40 validation questions, F1 varies by 2.5" in section.text
    assert [(chart.x.place(dot.x), chart.y.place(dot.y)) for dot in chart.dots[:2]] == [
        (8.3, 12.5),
        (50, 43.8),
    ]
    assert chart.x.place(chart.guide[0].x) == 50
    assert not by_threshold(tested_with(MIXED, calibration=fitted, selection={"threshold": 0.3})).charts
