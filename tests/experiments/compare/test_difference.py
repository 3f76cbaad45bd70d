import numpy as np
import pytest

from experiments.compare.difference import Side, measure_gap


def simulate(random, seeds, passages, seed_noise):
    """Two methods that are truly 3 apart, on passages of 6 turns that suit one or the other."""
    groups = np.repeat(np.arange(passages), 6)
    shared = random.normal(50, 25, len(groups))

    def side(mean, count):
        own = random.normal(mean, 5, passages)[groups] + random.normal(0, seed_noise, (count, 1))
        return Side([shared + own + random.normal(0, 10, (count, len(groups)))])

    return measure_gap(side(3, seeds[0]), side(0, seeds[1]), [groups]).difference()


@pytest.mark.parametrize(
    ("seeds", "passages", "seed_noise"),
    [((3, 3), 4, 2), ((3, 3), 40, 4), ((2, 2), 40, 4), ((3, 1), 40, 4), ((1, 1), 4, 0)],
)
def test_intervals_cover_the_truth_with_few_seeds_or_passages(seeds, passages, seed_noise):
    random = np.random.default_rng(0)
    intervals = [simulate(random, seeds, passages, seed_noise).interval for _ in range(300)]
    assert 0.93 <= np.mean([low < 3 < high for low, high in intervals]) < 1


def test_seeds_that_disagree_widen_the_interval_by_students_rule():
    ours = np.array([[52.0] * 20, [54] * 20, [56] * 20])
    gain = measure_gap(
        Side([ours]), Side([np.full((1, 20), 50.0)], trained=False), [np.arange(20)]
    ).difference()
    assert (gain.difference, gain.seeds_measured) == (4, True)
    assert gain.interval == pytest.approx((4 - 4.303 * 2 / 3**0.5, 4 + 4.303 * 2 / 3**0.5), abs=0.2)


def test_pairing_removes_what_both_find_hard_and_clients_count_alike():
    hard = [np.linspace(0, 90, size)[None] for size in (10, 100)]
    gain = measure_gap(
        Side([hard[0] + 2, hard[1] + 6]), Side(hard), [np.arange(10), np.arange(100)]
    ).difference()
    assert (gain.difference, gain.interval, gain.seeds_measured) == (4, (4, 4), False)


def test_rounding_is_no_gain():
    scores = np.full((1, 12), 0.1)
    gap = measure_gap(Side([scores.repeat(3, 0)]), Side([scores]), [np.arange(12)])
    assert gap.difference().interval == (0, 0)
