import pytest

from fedqa.report.findings import findings, headline
from fedqa.report.results import Summary


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "Federated training raised F1 from 40.0 to 50.0."),
        ({"method": "mine", "bytes_up": 0, "bytes_down": 0}, "Training each client alone raised"),
        ({"method": "central", "pools": True}, "Training on the pooled data raised"),
        ({"macro_gain_interval": [-0.1, 20]}, "moved F1 from 40.0 to 50.0, which is within the noise"),
        ({"macro_gain_interval": None}, "too few test passages"),
        ({"macro_gain_interval": [10, 10]}, "too few test passages"),
        ({"macro_f1": 30, "macro_gain_interval": [-15, -5]}, "lowered F1 from 40.0 to 30.0"),
        ({"best_round": 0}, "did not beat the untrained model"),
        ({"macro_untrained_f1": None, "macro_gain_interval": None}, "the models score 50.0 F1"),
    ],
)
def test_the_headline_claims_only_what_the_interval_allows(summary, changes, expected):
    assert expected in headline(Summary(**summary | changes))


@pytest.mark.parametrize(
    ("changes", "topic", "expected"),
    [
        ({}, "Gain", "Clients: 1 clearly better, 1 within the noise."),
        ({}, "Target", "45 was reached in round 1, for 900.0 kB and 6 models sent"),
        ({}, "Traffic", "1.5 MB in 2 rounds"),
        ({}, "Limits", "does not show whether federating beats training alone"),
        ({"target": {"value": 60}}, "Target", "60 was not reached; the best was 49.0"),
        ({"target": {"value": 0, "round": 0, "bytes": 0}}, "Target", "by the untrained model"),
        ({"target": {"value": 45, "round": 1, "bytes": 0}}, "Target", "with no traffic"),
        ({"target": {"value": None}}, "Target", "None was set"),
        ({"macro_floor_f1": 46}, "Score", "not clearly above that"),
        ({"method": "central", "pools": True}, "Setting", "all their data pooled"),
        ({"history": "mine"}, "History", "the policy “mine”"),
        ({"history": "gold"}, "History", "would not have in real use"),
    ],
)
def test_each_finding_follows_the_summary(summary, changes, topic, expected):
    assert expected in findings(Summary(**summary | changes))[topic]


def test_a_zero_shot_run_says_nothing_of_training(zero_shot):
    run = Summary(**zero_shot)
    assert headline(run) == "The untrained model scores 50.0 F1."
    assert "Gain" not in findings(run)
    assert "federating" not in findings(run)["Limits"]


def test_the_headline_says_when_silence_scores_as_well(summary):
    assert "Never answering" not in headline(Summary(**summary))
    assert headline(Summary(**summary | {"macro_floor_f1": 99})).endswith("Never answering would score 99.0.")
