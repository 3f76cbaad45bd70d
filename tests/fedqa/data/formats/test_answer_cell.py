import pytest

from fedqa.data.drafts import StatedAnswer
from fedqa.data.formats.answer_cell import stated_answers


@pytest.mark.parametrize(
    "cells",
    [
        [{"text": ["Ann", "Bo"], "answer_start": [0, 9]}],
        [[{"text": "Ann", "answer_start": 0}, {"text": "Bo", "answer_start": 9.0}]],
        [["Ann", "Bo"], [0, 9]],
        ["['Ann', 'Bo']", "[0, 9]"],
        ['{"text": ["Ann", "Bo"], "answer_start": [0, 9]}'],
        ["{'text': array(['Ann', 'Bo'],\n  dtype=object), 'answer_start': array([0, 9], dtype=int32)}"],
    ],
)
def test_hugging_face_answers_are_read_as_objects_or_as_printed(cells):
    assert stated_answers(*cells) == [StatedAnswer("Ann", 0), StatedAnswer("Bo", 9)]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ({"text": [], "answer_start": []}, ""),
        (None, ""),
        (float("nan"), ""),
        (True, "yes"),
        (12.0, "12"),
        ("[1]", "[1]"),
    ],
)
def test_other_values_become_one_answer(cell, text):
    assert stated_answers(cell, -1) == [StatedAnswer(text)]
