import pytest

from fedqa.data.columns import Columns
from fedqa.errors import InputError


def test_synonyms_are_understood_in_any_case_and_the_plain_name_wins():
    names = ["Story", "text", " QUERY", "answer", "answers", "answerStart"]
    assert Columns({}).match(names) == {
        "passage": "Story",
        "question": " QUERY",
        "answer": "answer",
        "answer_start": "answerStart",
    }


def test_a_column_that_the_user_maps_loses_its_usual_meaning():
    assert Columns({"answer": "Review"}).match(["context", "review", "answer"]) == {
        "passage": "context",
        "answer": "review",
    }


def test_two_synonyms_are_not_guessed_between():
    with pytest.raises(InputError, match="'context' and 'story' could both be the passage"):
        Columns({}).match(["context", "story"])


def test_an_unknown_plain_column_lists_the_known_ones():
    with pytest.raises(InputError, match="'anwser' is not a plain column; choose from passage, question"):
        Columns({"anwser": "reply"})
