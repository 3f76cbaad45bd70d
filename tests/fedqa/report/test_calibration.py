import pytest

from fedqa.report.calibration import pooled_bins
from fedqa.report.results import Scores


def test_clients_are_pooled_by_their_turns_and_empty_bins_left_out(client_scores):
    other = client_scores | {
        "reliability": {"confidence": [{"count": 30, "predicted": 0.09, "observed": 0.6}]}
    }
    unmeasured = client_scores | {"reliability": None}
    low, high = pooled_bins([Scores(**scores) for scores in (client_scores, other, unmeasured)], "confidence")
    assert (*low, *high) == pytest.approx((0.08, 0.5, 40, 0.95, 0.8, 30))
