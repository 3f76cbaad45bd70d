import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from fedqa.compression import apply_change, compress, layout
from fedqa.config import CompressionSettings

CHANGES = arrays(np.float32, array_shapes(max_dims=2, max_side=40), elements=st.floats(-1e3, 1e3, width=32))


@given(CHANGES, st.sampled_from([8, 4, 2]))
def test_a_change_arrives_within_half_a_level_and_the_rest_is_kept(change, bits):
    message, lost = compress({"w": change}, {}, CompressionSettings(bits=bits))
    arrived = apply_change({"w": np.zeros_like(change)}, message, bits)["w"]
    assert layout(message) == layout({"w": change}, bits) and arrived.dtype == np.float32
    assert np.abs(arrived - change).max() <= np.abs(change).max() / (2**bits - 2) * 1.001 + 1e-30
    np.testing.assert_allclose(arrived + lost["w"], change, atol=1e-3)


def test_known_levels():
    message, _ = compress(
        {"w": np.array([-7, 0, 3.4, 7, 1], dtype=np.float32)}, {}, CompressionSettings(bits=4)
    )
    assert (message["w"].tolist(), message["w:scale"].tolist()) == ([0x70, 0xEA, 0x78], [1])


@pytest.mark.parametrize("feedback, arrived", [(True, 4), (False, 0)])
def test_error_feedback_delivers_what_is_too_small_for_one_message(feedback, arrived):
    weights, lost, settings = (
        {"w": np.zeros(2, np.float32)},
        {},
        CompressionSettings(bits=2, error_feedback=feedback),
    )
    for _ in range(40):
        message, lost = compress({"w": np.array([1, 0.1], np.float32)}, lost, settings)
        weights = apply_change(weights, message, 2)
    assert weights["w"].tolist() == pytest.approx([40, arrived], abs=0.5)
