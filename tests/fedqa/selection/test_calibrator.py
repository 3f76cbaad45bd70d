import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedqa.selection.calibrator import PRIOR, corrected, features, fit_calibrator


def fitted(answers):
    inputs = np.array([features(confidence, kind) for confidence, kind, _ in answers]).reshape(-1, 4)
    return fit_calibrator(inputs, np.array([right for *_, right in answers]))


def test_each_kind_of_answer_gets_its_own_rate():
    spans = [(0.9, "span", place < 9) for place in range(10)]
    polar = [(0.9, "yes", place < 6) for place in range(10)]
    weights = fitted((spans + polar) * 1000)
    assert [corrected(weights, 0.9, kind) for kind in ("span", "no")] == pytest.approx([0.9, 0.6], abs=0.01)


def test_without_turns_it_is_the_prior():
    assert fitted([]) == PRIOR.tolist()


def test_twenty_turns_of_one_easy_dialogue_move_it_little():
    weights = fitted([(0.5, "span", place < 17) for place in range(20)])
    assert 0.5 < corrected(weights, 0.5, "span") < 0.61


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from(["span", "yes"]), st.booleans()), max_size=20))
def test_few_turns_never_make_it_certain(answers):
    weights = fitted(answers)
    assert all(1e-4 < corrected(weights, confidence, "span") < 1 - 1e-4 for confidence in (0, 0.5, 1))
