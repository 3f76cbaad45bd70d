import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from fedqa.payload import Payload, PayloadError

FIELDS = st.dictionaries(st.text(), st.none() | st.integers() | st.text(), max_size=3)
WEIGHTS = st.dictionaries(
    st.text("ab.", min_size=1), arrays(np.float32, array_shapes(max_side=3)), max_size=3
)


@given(FIELDS, WEIGHTS)
def test_a_payload_comes_back_as_it_went(fields, weights):
    back = Payload.decode(Payload(fields, {name: array.T for name, array in weights.items()}).encode())
    assert back.fields == fields and back.weights.keys() == weights.keys()
    for name, array in weights.items():
        np.testing.assert_array_equal(back.weights[name], array.T, strict=True)


def test_every_truncation_is_noticed():
    content = Payload({"round": 1}, {"w": np.ones(3, np.float32)}).encode()
    for length in range(len(content)):
        with pytest.raises(PayloadError):
            Payload.decode(content[:length])
