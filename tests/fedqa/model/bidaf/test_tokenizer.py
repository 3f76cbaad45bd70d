import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedqa.model.bidaf.tokenizer import WordTokenizer

TOKENIZER = WordTokenizer()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Okafor’s bell (1924–25) cost $1,300.50.", "Okafor ’s bell ( 1924 – 25 ) cost $ 1,300.50 ."),
        ("the 3rd well-kept\u00a0'snake_case'", "the 3rd well - kept ' snake _ case '"),
        ("cafe\u0301 Việt Москва 東京", "cafe\u0301 Việt Москва 東 京"),
    ],
)
def test_tokens_are_words_numbers_and_single_marks(text, tokens):
    assert TOKENIZER.ids(text).tolist() == tokens.split()


@given(st.text())
def test_offsets_give_the_tokens_and_only_white_space_is_lost(text):
    ids, starts, ends = TOKENIZER.ids_with_offsets(text)
    assert [text[start:end] for start, end in zip(starts, ends, strict=True)] == ids.tolist()
    assert "".join(ids) == "".join(text.split())


def test_a_pair_opens_with_the_passages_token_for_no_answer():
    pair = TOKENIZER.pair(TOKENIZER.ids("Who?"), TOKENIZER.ids("Ann did"))
    assert (pair.ids.tolist(), pair.types.tolist()) == (["", "Who", "?", "Ann", "did"], [1, 0, 0, 1, 1])
