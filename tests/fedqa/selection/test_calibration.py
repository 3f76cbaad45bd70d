import numpy as np
import pytest

from fedqa.selection.calibration import (
    calibration_error,
    fit_temperature,
    least_confidence,
    perfect_error,
    reliability,
)
from fedqa.selection.policies import POLICIES
from fedqa.selection.scores import confidence, uncertainty

ONE = np.array([1.0])


def test_confidence_is_the_mean_chance_of_start_and_end():
    logits = np.log([[0.8, 0.2], [0.4, 0.6]])
    assert confidence(logits, (0, 1), np.array([1, 0.5])) == pytest.approx([0.7, (16 / 17 + 9 / 13) / 2])


def test_uncertainty_is_the_entropy_of_the_mean_over_masks():
    sure, other = [[50.0, 0, 0, 0]] * 2, [[0, 50.0, 0, 0]] * 2
    assert uncertainty(np.array([sure, sure]), ONE) == pytest.approx([0], abs=1e-6)
    assert uncertainty(np.array([sure, other]), ONE) == pytest.approx([0.5])
    assert uncertainty(np.zeros((3, 2, 4)), ONE) == pytest.approx([1])


def test_the_error_weighs_each_bin_by_its_turns():
    predicted, observed = np.array([0.92, 0.98, 1.0, 0.25]), np.array([True, False, True, True])
    assert calibration_error(predicted, observed) == pytest.approx((0.9 + 0.75) / 4)
    bins = reliability(predicted, observed)
    assert bins[2] == {"count": 1, "predicted": 0.25, "observed": 1}
    assert bins[0] == {"count": 0, "predicted": None, "observed": None}


def fitted(turns, truth):
    random = np.random.default_rng(0)
    margins = random.uniform(0, 8, turns)
    observed = random.random(turns) < 1 / (1 + np.exp(-margins / truth))
    return fit_temperature(lambda tried: 1 / (1 + np.exp(-margins[:, None] / tried)), observed)


@pytest.mark.parametrize("truth", [0.35, 1.0, 4.0])
def test_the_fit_finds_a_temperature_beyond_its_first_range(truth):
    assert fitted(20_000, truth) == pytest.approx(truth, rel=0.2)


def test_few_turns_keep_the_temperature_nearer_to_one():
    assert 1 < fitted(15, 4.0) <= 2


@pytest.mark.parametrize(
    "name, trust, kept",
    [
        ("confidence", 0.4, False),
        ("uncertainty", 0.8, True),
        ("combined", 0.6, True),
        ("all", 1, True),
        ("none", 0, False),
        *((name, 1, True) for name in ("soft", "coqam", "robust-p", "attentive")),
    ],
)
def test_each_policy_on_one_answer(name, trust, kept):
    assert POLICIES[name]().trust(0.4, 0.2) == pytest.approx(trust)
    assert POLICIES[name]().keeps(0.4, 0.2, threshold=0.5) == kept


@pytest.mark.parametrize("precision, least", [(0.6, 0.1), (0.7, 0.4), (0.75, 0.7), (0.8, 2)])
def test_the_least_confidence_reaches_the_precision_with_one_more_wrong_answer(precision, least):
    confidence, correct = np.array([0.4, 0.9, 0.8, 0.7, 0.6, 0.6, 0.1]), np.array([1, 1, 1, 1, 1, 0, 0]) > 0
    assert least_confidence(confidence, correct, precision) == least
    assert least_confidence(confidence[:0], correct[:0], precision) > 1


def test_the_perfect_error_is_what_chance_leaves():
    random = np.random.default_rng(0)
    rates = random.random(300)
    errors = [calibration_error(rates, random.random(300) < rates) for _ in range(200)]
    assert perfect_error(rates) == pytest.approx(np.mean(errors), rel=0.05)
