import numpy as np
import pytest
from transformers import AutoTokenizer

from fedqa.model.tokenizer import SubwordTokenizer
from fedqa.tasks.reading import cues
from fedqa.tasks.reading.passage import tokenize_passage
from fedqa.tasks.reading.windows import Query


@pytest.fixture
def cues_of(backbone_of):
    tokenizer = SubwordTokenizer(AutoTokenizer.from_pretrained(backbone_of("bert")), 512)

    def compute(text, question="", marks=()):
        passage = tokenize_passage(tokenizer, text)
        return passage, cues.token_cues(tokenizer, passage, Query(text, question, marks=marks))

    return compute


def test_places_tell_the_last_answer_from_its_sentence_its_neighbours_and_older_answers(cues_of):
    _, table = cues_of("a. a the a. a. a.", marks=((15, 16), (5, 8)))
    assert table[:, : cues.OLDER_ANSWER].argmax(1).tolist() == [3, 3, 4, 10, 9, 9, 5, 5, 6, 6]
    assert table[:, cues.OLDER_ANSWER].tolist() == [0] * 8 + [1, 0]
    assert table[:, cues.ANSWERED_SENTENCE].tolist() == [0, 0, 1, 1, 1, 1, 0, 0, 1, 1]
    assert not cues_of("a. a the a.")[1].any()


def test_a_sentence_stands_out_by_the_rare_words_that_it_shares_with_the_question(cues_of):
    passage, table = cues_of("The cat slept. The dog JUMPED. The cow ate.", "Did the fox jumpers?")
    overlap = [table[passage.sentences == number, cues.SENTENCE_OVERLAP].mean() for number in range(3)]
    assert overlap == pytest.approx([0, np.log(3) / np.log(4), 0])
    assert passage.sentences[table[:, cues.NEAR_OVERLAP].argmax()] == 1


def test_an_empty_passage_has_no_cues(cues_of):
    assert cues_of(" ", "Who?")[1].shape == (0, cues.CUES)
