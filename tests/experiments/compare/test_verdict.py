import numpy as np
import pytest

from experiments.compare.difference import Gap, Noise, Side, measure_gap
from experiments.compare.verdict import judge


def gap(mean, error, passages=40, seed_error=0.0):
    return Gap(mean, [Noise(error**2, passages)], [Noise(seed_error**2, 3)], seeds_measured=True)


@pytest.mark.parametrize(
    ("alone", "abstaining", "verdict", "because"),
    [
        (gap(5, 1), gap(30, 3), "federate", []),
        (gap(5, 1), gap(0, 0), "do not", ["abstaining"]),
        (gap(5, 1), gap(2, 3), "too little data", ["abstaining"]),
        (gap(-5, 1), gap(2, 3), "do not", ["alone"]),
        (gap(0, 0.4), gap(30, 3), "do not", ["alone"]),
        (gap(5, 1, seed_error=2), gap(30, 3), "too little data", ["alone"]),
        (gap(5, 0, passages=2), gap(30, 3), "too little data", ["alone"]),
        (Gap(50, None, [], True), gap(30, 3), "too little data", ["alone"]),
    ],
)
def test_federating_must_beat_every_baseline(alone, abstaining, verdict, because):
    judged = judge({"alone": alone, "abstaining": abstaining}, passages=40, seeds=3)
    assert (judged.verdict, judged.because) == (verdict, because)
    assert (judged.needs is not None) == (verdict == "too little data")


def test_halving_the_interval_takes_four_times_the_passages():
    needs = judge({"alone": gap(2, 2), "abstaining": gap(3, 2)}, passages=40, seeds=3).needs
    assert 150 <= needs.passages <= 170 and needs.seeds == 3


def test_one_baseline_that_looks_better_is_the_short_way_to_a_verdict():
    assert 65 <= judge({"alone": gap(-2, 2), "abstaining": gap(1, 2)}, 40, 3).needs.passages <= 75


def test_where_seeds_are_the_noise_more_seeds_are_asked_for():
    needs = judge({"alone": gap(4, 0.1, seed_error=1.5)}, passages=40, seeds=3).needs
    assert (needs.passages, needs.seeds) == (40, 6)


def test_seed_noise_on_single_passages_is_met_with_passages_and_not_with_seeds():
    def gain(ours):
        return measure_gap(Side([ours]), Side([np.full((1, 12), 50.0)], trained=False), [np.arange(12)])

    # Both have seeds at 54.5, 52 and 49.5, a variance of 2.08. In the first, single passages explain 1.33.
    signs = np.array([[1], [0], [-1]])
    patchy, even = gain(52 + 30 * np.eye(3, 12) * signs), gain(52 + 2.5 * signs + np.arange(12) % 2 - 0.5)
    assert (patchy.seeds[0].fading, even.seeds[0].fading) == pytest.approx((0.64, 0), abs=0.03)
    patchy_needs, even_needs = (judge({"alone": one}, passages=12, seeds=3).needs for one in (patchy, even))
    assert patchy_needs.seeds < even_needs.seeds and patchy_needs.passages > even_needs.passages


def test_forty_single_questions_that_gain_nothing_do_not_rule_out_a_gain():
    judged = judge({"alone": gap(0, 0)}, passages=40, seeds=3, unit="question")
    assert (judged.verdict, judged.needs.passages) == ("too little data", 300)
