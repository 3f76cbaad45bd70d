import pytest

from experiments.compare.difference import Gap, Noise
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
