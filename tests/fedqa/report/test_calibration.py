import pytest

from fedqa.report.calibration import calibration_finding, pooled_bins, precision_finding
from fedqa.report.results import Scores


def test_clients_are_pooled_by_their_turns_and_empty_bins_left_out(client_scores):
    other = client_scores | {
        "reliability": {"confidence": [{"count": 30, "predicted": 0.09, "observed": 0.6}]}
    }
    unmeasured = client_scores | {"reliability": None}
    low, high = pooled_bins([Scores(**scores) for scores in (client_scores, other, unmeasured)], "confidence")
    assert (*low, *high) == pytest.approx((0.08, 0.5, 40, 0.95, 0.8, 30))


def test_errors_of_opposite_sign_cancel_in_the_pooled_ece(client_scores):
    def client(turns, observed, brier):
        bins = {"confidence": [{"count": turns, "predicted": 0.5, "observed": observed}]}
        own = {"reliability": bins, "scored_turns": turns, "brier": brier, "constant_brier": 0.21}
        return Scores(**client_scores | own)

    clients = [client(75, 0.7, 0.1), client(25, 0.3, 0.3)]
    text = calibration_finding(clients)
    assert "Over 100 test answers" in text and "by 0.100 on average (pooled ECE)" in text
    assert "about 0.040" in text  # √(2/π) · √(0.25 / 100)
    assert "is 0.150: better than the 0.210" in text
    assert "is 0.300: no better than the 0.210" in calibration_finding(clients[1:])
    assert "Brier" not in calibration_finding([Scores(**client_scores)])


def test_precision_is_pooled_over_answers_and_says_when_it_falls_short(client_scores):
    def client(precision, answers):
        reached = {"asked": 0.9, "precision": precision, "coverage": answers / 40, "answers": answers}
        return Scores(**client_scores, selective=reached)

    assert precision_finding([client(1, 10), client(0.8, 30), client(None, 0)]).endswith(
        "40 of 120 test questions (coverage 33%) and got 34 right (precision 85.0%), which falls short."
    )
    assert "short" not in precision_finding([client(0.9, 10)])
    assert "none of 40" in precision_finding([client(None, 0)])
    assert not precision_finding([Scores(**client_scores)])
