import pytest
import torch
from torch import nn
from torch.testing import assert_close

from fedqa.model.bidaf.network import Attention, BiLstm, drop


@pytest.fixture(autouse=True)
def _seeded():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        yield


def padded(length, width):
    """One input, with three tokens of padding."""
    real = (torch.arange(length + 3) < length).float()[None, :, None]
    return torch.randn(1, length + 3, width) * real, real


def test_the_lstm_is_the_stock_one_with_a_bias_on_the_input_without_padding():
    ours, stock = BiLstm(5, 4), nn.LSTM(5, 4, batch_first=True, bidirectional=True)
    weights = {name: torch.zeros_like(value) for name, value in stock.state_dict().items()}
    for name, value in ours.lstm.state_dict().items():
        if "_ih_" in name:
            weights[name], weights[name.replace("weight", "bias")] = value[:, :-1], value[:, -1]
        else:
            weights[name] = value
    stock.load_state_dict(weights)
    x, real = padded(6, 5)
    output = ours([x], real, 0)
    assert_close(output[:, :6], stock(x[:, :6])[0])
    assert not output[:, 6:].any()


def test_attention_follows_the_papers_formulas():
    attention, (h, real_h), (u, real_u) = Attention(4), padded(6, 4), padded(2, 4)
    g = torch.cat(attention(h, u, real_h, real_u), -1)[0]
    h, u = h[0, :6], u[0, :2]
    similarity = torch.stack(
        [torch.cat([attention.similarity(torch.cat([t, j, t * j])) for j in u]) for t in h]
    )
    asked, told = similarity.softmax(1) @ u, similarity.amax(1).softmax(0) @ h
    assert_close(g[:6], torch.cat([h, asked, h * asked, h * told], -1))
    assert not g[6:].any()


def test_dropout_has_one_mask_for_each_input_and_keeps_the_mean():
    dropped = drop(torch.ones(2, 3, 4000), 0.2)
    assert dropped.unique().tolist() == [0, 1.25]
    assert dropped.mean().item() == pytest.approx(1, abs=0.02)
    assert dropped[0, 0].equal(dropped[0, 2]) and not dropped[0].equal(dropped[1])
