from contextlib import suppress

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


@given(FIELDS, WEIGHTS, st.integers(min_value=0), st.binary(min_size=1, max_size=8))
def test_overwritten_bytes_give_a_payload_or_a_payload_error(fields, weights, place, noise):
    content = Payload(fields, weights).encode()
    place %= len(content)
    with suppress(PayloadError):
        Payload.decode(content[:place] + noise + content[place + len(noise) :]).encode()


@pytest.mark.parametrize("head", [b'{"a":NaN}', b'{"a":-1e999}', b"[1]", b"[" * 100_000], ids=range(4))
def test_json_that_fedqa_never_writes_is_refused(head):
    with pytest.raises(PayloadError):
        Payload.decode(len(head).to_bytes(4) + bytes(8) + head)


def test_every_truncation_is_noticed():
    content = Payload({"round": 1}, {"w": np.ones(3, np.float32)}).encode()
    for length in range(len(content)):
        with pytest.raises(PayloadError):
            Payload.decode(content[:length])
