import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoTokenizer

from fedqa.model.tokenizer import SubwordTokenizer
from fedqa.tasks.reading.passage import tokenize_passage

WORDS = st.sampled_from(
    ["The", "vet", "café", "naïve", "1,024", "(cat)", "X", "zebra's", "東京", "🙂", "</s>"]
)
GAPS = st.sampled_from([" ", "  ", "\n\n", " \t", "\xa0", "\r\n"])


@pytest.fixture(scope="module", params=["roberta", "bert", "deberta-v2"])
def tokenizer(request, backbone_of):
    return SubwordTokenizer(AutoTokenizer.from_pretrained(backbone_of(request.param)), 512)


@settings(max_examples=50)
@given(st.lists(st.tuples(GAPS, WORDS), min_size=1, max_size=8), st.booleans(), st.data())
def test_any_run_of_words_comes_back_from_its_tokens(tokenizer, pieces, strip, data):
    pieces = [("", pieces[0][1]), *pieces[1:]] if strip else pieces
    text = "".join(gap + word for gap, word in pieces)
    first = data.draw(st.integers(0, len(pieces) - 1))
    last = data.draw(st.integers(first, len(pieces) - 1))
    start = len("".join(map("".join, pieces[:first]))) + len(pieces[first][0])
    end = len("".join(map("".join, pieces[: last + 1])))
    passage = tokenize_passage(tokenizer, text)
    opening, closing = passage.tokens_of(start, end)
    assert (passage.starts[opening], passage.ends[closing]) == (start, end)
    assert passage.opens_word[opening] and passage.closes_word[closing]


def test_runs_of_white_space_count_as_one_blank(tokenizer):
    messy, clean = (tokenizer.ids_with_offsets(text)[0] for text in ("\n The  vet\n\nfed ", "The vet fed"))
    assert messy.tolist() == clean.tolist()


def test_a_special_token_in_a_passage_is_text(tokenizer):
    assert not {0, 1, 2} & set(tokenizer.ids("a <s> b <pad> c </s>").tolist())
