import numpy as np
import pytest

from fedqa.scores.intervals import bootstrap, macro_interval


def test_intervals_cover_the_truth_though_turns_of_a_passage_go_together():
    random, passages = np.random.default_rng(0), np.repeat(np.arange(8), 12)
    samples = (50 + random.normal(0, 15, 8)[passages] + random.normal(0, 20, 96) for _ in range(300))
    intervals = [bootstrap(values, passages)[0] for values in samples]
    assert 0.92 < np.mean([low < 50 < high for low, high in intervals]) < 0.99


def test_passages_that_score_alike_by_chance_still_give_a_width():
    (low, high), _ = bootstrap(np.array([0.0, 100, 100, 0]), np.array([0, 0, 1, 1]))
    assert high - low > 50


def test_one_passage_gives_no_interval():
    assert bootstrap(np.array([0.0, 100]), np.array([3, 3])) == (None, None)
    assert macro_interval(50, [None, 2], [1, 9]) is None


def test_the_macro_interval_narrows_with_the_clients():
    assert macro_interval(50, [2] * 4, [1001] * 4) == pytest.approx([48.04, 51.96], abs=0.01)
