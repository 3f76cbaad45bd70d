from hypothesis import given
from hypothesis import strategies as st

from fedqa.model.bidaf.batching import arrange, group_by_length
from fedqa.model.bidaf.tokenizer import WordTokenizer


def test_matches_tell_words_from_stems_and_leave_out_punctuation(lexicon):
    tokenizer = WordTokenizer()
    pair = tokenizer.pair(tokenizer.ids("who rings Bells ?"), tokenizer.ids("bells ? Ann ringing bell"))
    entries, [group] = arrange([pair], lexicon, 1024)
    none = [0, 0, 0]
    assert group.question.matches[0].tolist() == [none, [0, 1, 1], [1, 1, 0.5], *[none] * 5]
    assert group.passage.matches[0].tolist() == [
        none,
        [1, 1, 0.5],
        none,
        none,
        [0, 1, 1],
        [0, 1, 0.5],
        none,
        none,
    ]
    assert group.passage.words.tolist() == [[0, 5, 4, 6, 7, 8, -1, -1]]
    assert len(entries.vectors) == 9


def test_inputs_of_like_length_share_a_group():
    assert list(group_by_length([5, 90, 30, 7, 29, 8], 64)) == [[1], [2, 4], [5, 3, 0]]


@given(st.lists(st.integers(0, 600)), st.integers(1, 2000))
def test_each_input_is_in_one_group_and_only_a_lone_one_passes_the_budget(lengths, budget):
    groups = list(group_by_length(lengths, budget))
    assert sorted(place for group in groups for place in group) == list(range(len(lengths)))
    for group in groups:
        assert len(group) == 1 or len(group) * max(lengths[place] for place in group) <= budget
