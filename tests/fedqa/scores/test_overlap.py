import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedqa.scores.overlap import overlap, words

word_lists = st.lists(st.sampled_from(["red", "fox", "ran", "far"]), max_size=6)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The  Cat's\nhat, an apple!", ["cats", "hat", "apple"]),
        ("theatre a-team", ["theatre", "ateam"]),
        ("“the end”", ["“", "end”"]),
        ("The.", []),
    ],
)
def test_words_follow_the_official_normalisation(text, expected):
    assert words(text) == expected


def test_a_repeated_word_is_shared_only_as_often_as_both_have_it():
    assert overlap(["red", "red", "red", "fox"], ["red", "red"]) == pytest.approx((2 / 3, 0, 0.5, 1))


@given(word_lists, word_lists)
def test_swapping_the_texts_swaps_precision_and_recall(one, other):
    forward, backward = overlap(one, other), overlap(other, one)
    assert (forward.precision, forward.recall) == (backward.recall, backward.precision)
    assert forward.f1 == pytest.approx(backward.f1)
    assert (forward.f1 == 1) == (sorted(one) == sorted(other))
    assert (forward.em == 1) == (one == other)
