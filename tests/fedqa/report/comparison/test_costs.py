import pytest

from fedqa.errors import InputError
from fedqa.report.comparison.costs import check_costs, with_costs
from fedqa.report.comparison.tables import tables


def lines(table):
    return {row[1].text: [entry.line for entry in row[2:]] for row in table}


def test_a_target_gives_a_cost_or_only_a_bound(comparison_of):
    priced = with_costs(comparison_of(), [51], bandwidth=8)
    assert lines(tables(priced)["targets"]) == {
        "hyper": ["yes", "2", "15.0 kB", "15", "0.015 s", "1×"],
        "local": ["yes", "2", "0 bytes", "0", "0 s", "–"],
        "fedlora": ["no", "> 2", "more than 1.5 MB", "> 15", "> 1.5 s", "> 100×"],
        "central": ["yes", "2", "–", "–", "–", "–"],
    }
    [missed] = priced.variants[2].targets
    assert (missed.reached, missed.more_than.bytes) == (None, 1_500_000)


def test_the_first_round_that_reaches_a_target_counts(comparison_of):
    costs = with_costs(comparison_of(), [49, 40, 49.1], None).lead.targets
    assert [(cost.target, cost.reached.round, cost.reached.bytes) for cost in costs] == [
        (40, 0, 3000),
        (49, 1, 9000),
        (49.1, 2, 15000),
    ]


def test_two_bounds_give_no_ratio(comparison_of):
    assert lines(tables(with_costs(comparison_of(), [70], None))["targets"])["fedlora"][-1] == "–"


@pytest.mark.parametrize(("targets", "bandwidth"), [([101], None), ([float("nan")], None), (None, 0)])
def test_impossible_targets_and_bandwidths_are_refused(targets, bandwidth):
    with pytest.raises(InputError, match=r"target|bandwidth"):
        check_costs(targets, bandwidth)
