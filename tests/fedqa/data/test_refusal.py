import pytest

from fedqa.data.read import read_dialogues
from fedqa.errors import InputError

ANSWERS = ["red", "green", "blue", "red,green", "green,blue", "pink"]


def export(first_offset):
    offsets = [first_offset] + [99] * 5
    rows = [
        ["red, green, blue", f"Q{n}?", *cells] for n, cells in enumerate(zip(ANSWERS, offsets, strict=True))
    ]
    return [["passage", "question", "answer", "answer_start"], *rows]


def test_a_file_whose_passages_changed_after_annotation_is_refused(write):
    with pytest.raises(InputError, match="every offset is wrong, and 3 of 6 answers"):
        read_dialogues(write("a.csv", export(first_offset=99)))


def test_the_same_answers_are_repaired_where_some_offset_holds(write):
    assert len(read_dialogues(write("a.csv", export(first_offset=0))).dialogues) == 5
