from hypothesis import given, settings
from hypothesis import strategies as st

from fedqa.data.spans import best_span, find_quotation
from fedqa.scores.overlap import overlap, words

phrases = st.lists(
    st.sampled_from(["red", "fox", "the", "ran", "far,", "Red", "den."]), min_size=1, max_size=9
)


def test_the_occurrence_nearest_to_the_stated_place_wins():
    passage = "ten cats, ten dogs, ten hens"
    assert [find_quotation(passage, "ten", near) for near in (None, 12, 99)] == [(0, 3), (10, 13), (20, 23)]


def test_a_part_of_a_word_is_found_only_at_an_offset():
    assert find_quotation("start the art", "art", None) == (10, 13)
    assert find_quotation("start the art", "art", 3) == (2, 5)
    assert find_quotation("a banana for 1425", "NA", None) is None
    assert find_quotation("a banana for 1425", "42", None) is None


def test_scripts_without_blanks_are_searched_inside_their_runs():
    assert find_quotation("会議は東京で開かれた", "東京", None) == (3, 5)


def test_a_rationale_that_starts_inside_a_word_gives_the_whole_word():
    assert best_span("Marta left. Marta came back.", "Marta", (13, 20)) == ((12, 17), 1.0)


@settings(max_examples=200)
@given(phrases, phrases)
def test_no_span_beats_the_best_span(tokens, answer):
    passage, text = " ".join(tokens), " ".join([*answer, "fox"])
    spans = [tokens[first : last + 1] for last in range(len(tokens)) for first in range(last + 1)]
    highest = max(overlap(words(" ".join(span)), words(text)).f1 for span in spans)
    (start, end), f1 = best_span(passage, text, (0, len(passage))) or ((0, 0), 0)
    assert abs(f1 - highest) < 1e-9
    assert abs(overlap(words(passage[start:end]), words(text)).f1 - highest) < 1e-9
