import numpy as np
import pytest
import torch

from fedqa.config import SelectionSettings
from fedqa.model.head import Head, PrivateHead
from fedqa.tasks.reading.outcomes import Scan, outcome_logits, scan_windows


def head(width=1, **given):
    zeros = {
        "span_bias": torch.zeros(2),
        "polar_weight": torch.zeros(width),
        "yes_weight": torch.zeros(width),
    }
    biases = {"polar_bias": torch.tensor([0.25]).logit(), "yes_bias": torch.tensor([0.8]).logit()}
    ones = {"span_weight": torch.ones(2, width), "masks": torch.ones(1, width)}
    return Head(**zeros | biases | ones | {"cue_weight": torch.tensor([10.0])} | given)


def test_windows_make_one_distribution():
    windows = [torch.tensor([[5.0], [9], [1], [2], [9]]), torch.tensor([[4.0], [9], [9], [3], [9]])]
    scan = scan_windows(head(), windows, [slice(2, 4), slice(3, 4)], question_place=1)
    logits = outcome_logits(head(), scan, np.array([[0], [1], [0]], dtype=np.float32))
    assert logits[0, 0, [0, 3, 4, 5]].tolist() == [4, 1, 12, 3]
    assert logits[0, 1].softmax(-1)[1:3].tolist() == pytest.approx([0.25 * 0.8, 0.25 * 0.2], rel=1e-4)


@pytest.mark.parametrize("cued, lead", [(0, 2), (1, -3)])
def test_yes_or_no_is_read_where_the_span_would_be(cued, lead):
    zero, yes = torch.zeros(1), torch.tensor([[2.0, -3.0]])
    scan = Scan(torch.zeros(1, 2, 1), torch.zeros(1, 2, 2), zero, yes, zero)
    logits = outcome_logits(head(), scan, np.eye(2, dtype=np.float32)[:, [cued]])
    assert (logits[0, 0, 1] - logits[0, 0, 2]).item() == pytest.approx(lead, abs=0.01)


def test_yes_or_no_ignores_the_directions_of_the_span_head():
    random = torch.Generator().manual_seed(0)
    features, weights = torch.randn(9, 12, generator=random), torch.randn(3, 12, generator=random)
    reading = head(12, span_weight=weights[:2], yes_weight=weights[2])
    moved = features + torch.arange(9.0)[:, None] * weights[0]
    assert torch.allclose(reading.yes_logits(moved, 1), reading.yes_logits(features, 1), atol=1e-4)
    assert reading.yes_logits(features, 1).std() > 0.5


def test_training_is_told_the_clients_own_odds_and_answering_shrinks_them():
    start = {"weight": torch.zeros(2, 4), "bias": torch.zeros(2)}
    private = PrivateHead(start, SelectionSettings(), torch.tensor([29.0, 9.0]), torch.Generator())
    assert private(None)["yes_bias"].exp().item() == pytest.approx(30 / 10)
    with torch.no_grad():
        assert private(None)["yes_bias"].exp().item() == pytest.approx(59 / 39)
