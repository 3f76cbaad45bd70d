import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedqa.tasks.rank.chances import Calibration, Ranked, calibrate, triggering_figures, with_unanswerable


def ranked(scores, labels):
    return Ranked.of(np.array(scores, float), np.array(labels, bool))


def test_it_recovers_the_chances_that_made_the_labels():
    truth, random = Calibration(0.8, 0.6, -1, none=3), np.random.default_rng(0)
    scores = random.normal(0, 3, (2000, 5))
    fitted = calibrate([Ranked.of(own, random.random(5) < truth.chances(own)) for own in scores])
    for lists in (scores, scores[:, :1]):
        assert np.mean([abs(fitted.chances(own) - truth.chances(own)) for own in lists]) < 0.01


def test_withholding_finds_a_threshold_where_every_question_has_an_answer():
    questions = [ranked([5 + shift, -5 + shift, -6], [1, 0, 0]) for shift in np.linspace(-1, 1, 10)]
    fitted = calibrate(questions)
    assert fitted.chances(np.array([-4.0, -6]))[0] < fitted.threshold < fitted.chances(np.array([4.0, -6]))[0]
    figures = triggering_figures(fitted, questions)
    assert figures["Answer-triggering F1"] == 100
    assert figures["Answer-triggering F1 of always answering"] == pytest.approx(200 / 3)
    assert figures["Unanswerable questions made by withholding"] == 10


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_bad_candidates_get_none_of_these_though_only_long_lists_were_fitted_on(count):
    # Questions differ more in level than right answers do from wrong ones, so the fit leans on the softmax.
    labels = np.arange(24) == 0
    questions = [ranked(level + 5 * labels, labels) for level in np.linspace(-8, -2, 10)]
    fitted = calibrate(questions)
    bad = np.full(count, -8.0)
    assert fitted.chances(bad)[0] < fitted.threshold < fitted.chances(np.array([2, *bad[1:]]))[0]
    assert fitted.chances(bad)[0] < 0.1
    assert triggering_figures(fitted, questions)["Answer-triggering F1"] == 100


def test_nothing_is_withheld_where_there_are_real_unanswerable_questions():
    assert len(with_unanswerable([ranked([1, 0], [1, 0]), ranked([1, 0], [0, 0])])) == 2


@given(st.lists(st.lists(st.tuples(st.floats(-50, 50), st.booleans()), min_size=1), min_size=1, max_size=4))
def test_chances_keep_the_order_of_the_scores_whatever_was_fitted_on(lists):
    questions = [ranked(*zip(*candidates, strict=True)) for candidates in lists]
    chances = calibrate(questions).chances(questions[0].scores)
    assert np.all(np.diff(chances) <= 1e-12) and 0 <= chances[-1] <= chances[0] <= 1
