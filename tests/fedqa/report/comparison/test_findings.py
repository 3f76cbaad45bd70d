import pytest

from fedqa.report.comparison.findings import cautions, headline, reason
from fedqa.systems.reading import READING


@pytest.mark.parametrize(
    ("clients", "expected"),
    [
        ("a", "Federating pays for every client."),
        ("b", "Federating pays for no client."),
        ("c", "There is too little data to tell whether federating pays."),
        ("bc", "Federating does not pay for 1 of 2 clients. For 1 there is too little data to tell."),
        ("ab", "Federating pays for 1 of 2 clients. It does not for 1."),
        ("", "No variant federates, so there is no verdict."),
    ],
)
def test_the_headline_counts_the_verdicts(comparison_of, clients, expected):
    comparison = comparison_of()
    comparison.verdicts = {name: comparison.verdicts[name] for name in clients}
    assert headline(comparison) == expected


def test_each_verdict_gives_its_reason(comparison_of):
    assert [
        reason(verdict, passages=8, seeds=2, system=READING) for verdict in comparison_of().verdicts.values()
    ] == [
        "beats every baseline",
        "worse than training alone",
        "about 130 test passages (now 8) and 3 seeds (now 2) would tell",
    ]


def test_cautions_name_single_seeds_unpaired_tests_and_gold_history(comparison_of, variant_of):
    others = [variant_of("other split", 50, 9, paired=False), variant_of("oracle", 70, 9, history="gold")]
    seeds, unpaired, gold = cautions(comparison_of(others=others))
    assert "unmeasured for: fedlora." in seeds
    assert "other split" in unpaired and "oracle" in gold
