import numpy as np
import pytest

from fedqa.config import ServerSettings
from fedqa.methods import Update
from strategies.aggregation import average


@pytest.mark.parametrize(
    "rule, values, expected",
    [
        ("mean", [1, 2, 6], (1 + 2 * 2 + 3 * 6) / 6),
        ("median", [1, 1e9, 2], 2),
        ("median", [1, 1e9, 2, 4], 3),
        ("trimmed", [1, 1e9, 2, 6, -1e9], 3),
        ("trimmed", [1, 3], 2),
    ],
)
def test_rules_with_known_values(rule, values, expected):
    updates = (Update("", {"w": np.float32([value])}, weight) for weight, value in enumerate(values, 1))
    assert average(updates, ServerSettings(aggregation=rule))["w"].item() == pytest.approx(expected)
