import numpy as np
import pytest
from transformers import AutoTokenizer

from fedqa.model.tokenizer import SubwordTokenizer
from fedqa.tasks.reading import cues
from fedqa.tasks.reading.marks import Mark
from fedqa.tasks.reading.passage import tokenize_passage
from fedqa.tasks.reading.windows import Query

TEXT = "a. a the a. a. a."


@pytest.fixture
def cues_of(backbone_of):
    tokenizer = SubwordTokenizer(AutoTokenizer.from_pretrained(backbone_of("bert")), 512)

    def compute(text, question="", marks=None):
        passage = tokenize_passage(tokenizer, text)
        return passage, cues.token_cues(tokenizer, passage, Query(text, question, marks=marks))

    return compute


def marked(passage, *marks):
    table = np.zeros((len(passage), cues.CUES))
    cues.mark_answers(table, passage, marks)
    return table


def test_places_tell_the_last_answer_from_its_sentence_its_neighbours_and_older_answers(cues_of):
    table = marked(cues_of(TEXT)[0], Mark.of_span(15, 16), Mark.of_span(5, 8))
    assert table[:, : cues.REST_OF_SENTENCE].argmax(1).tolist() == [3, 3, 4, 4, 4, 4, 5, 5, 6, 6]
    assert table[:, cues.LAST_ANSWER].tolist() == [0, 0, 0, 1, 0, 0, 0, 0, 0, 0]
    assert table[:, cues.REST_OF_SENTENCE].tolist() == [0, 0, 0, 0, 1, 1, 0, 0, 0, 0]
    assert table[:, cues.OLDER_ANSWER].tolist() == [0] * 8 + [1, 0]
    assert table[:, cues.ANSWERED_SENTENCE].tolist() == [0, 0, 1, 1, 1, 1, 0, 0, 1, 1]


def test_a_spread_mark_gives_the_mean_of_its_spans_cues(cues_of):
    passage, logits = cues_of(TEXT)[0], np.full((2, 10), -50.0)
    logits[:, [3, 8]] = np.log([3, 1])
    spread = Mark.of_logits(passage, logits)
    assert spread == (((5, 0.75), (15, 0.25)), ((8, 0.75), (16, 0.25)))
    likely, other = marked(passage, Mark.of_span(5, 8)), marked(passage, Mark.of_span(15, 16))
    assert marked(passage, spread) == pytest.approx(0.75 * likely + 0.25 * other)


def test_the_opening_counts_for_less_as_a_dialogue_goes_on_and_not_at_all_unmarked(cues_of):
    first, third = (cues_of(TEXT, marks=(None,) * earlier)[1] for earlier in (0, 2))
    assert first[:, cues.OPENING] == pytest.approx([0.8] * 2 + [-0.2] * 8)
    assert third[:, cues.OPENING] == pytest.approx(first[:, cues.OPENING] / 3)
    assert not cues_of(TEXT)[1].any()


def test_a_sentence_stands_out_by_the_rare_words_that_it_shares_with_the_question(cues_of):
    passage, table = cues_of("The cat slept. The dog JUMPED. The cow ate.", "Did the fox jumpers?")
    overlap = [table[passage.sentences == number, cues.SENTENCE_OVERLAP].mean() for number in range(3)]
    assert overlap == pytest.approx([0, np.log(3) / np.log(4), 0])
    assert passage.sentences[table[:, cues.NEAR_OVERLAP].argmax()] == 1


def test_an_empty_passage_has_no_cues(cues_of):
    assert cues_of(" ", "Who?")[1].shape == (0, cues.CUES)
