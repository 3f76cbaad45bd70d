import pytest

from fedqa.data.read import read_dialogues
from fedqa.errors import InputError

PASSAGE = "Ann met Bo in Rome."
HEADER = ["passage", "question", "answer"]


def test_rows_of_a_dialogue_are_gathered_and_ordered_by_turn(write):
    rows = [
        ["dialogue", "turn", "domain", *HEADER],
        ["a", "Q10", "hr", PASSAGE, "Where?", "Rome"],
        ["b", "1", "hr", PASSAGE, "Where?", "Rome"],
        ["a", "Q2", "", "", "Who?", "Ann"],
        ["a", "1", "hr", "Cy stayed.", "Who?", "Cy"],
    ]
    dialogues = read_dialogues(write("a.csv", rows)).dialogues
    assert [(d.id, [turn.answer.text for turn in d.turns]) for d in dialogues] == [
        ("a", ["Ann", "Rome"]),
        ("b", ["Rome"]),
        ("a", ["Cy"]),
    ]


@pytest.mark.parametrize(
    ("answers", "references"),
    [
        (["Rome", "in Rome"], ("Rome", "in Rome")),
        (["ANSWERNOTFOUND", "Rome"], ("Rome",)),
        (["Rome", "", "CANNOTANSWER"], ("", "")),
    ],
)
def test_repeated_questions_merge_and_most_rows_decide_whether_there_is_an_answer(write, answers, references):
    file = read_dialogues(write("a.csv", [HEADER, *([PASSAGE, "Where?", answer] for answer in answers)]))
    [[turn]] = (dialogue.turns for dialogue in file.dialogues)
    assert (turn.answer.text, turn.references) == (references[0], references)
    assert [note.outcome for note in file.notes] == ["merged"] * (len(answers) - 1)


def test_for_prediction_repeated_rows_keep_their_ids_and_need_no_answers(write):
    path = write("a.csv", [["id", "passage", "question"], ["x", PASSAGE, "Who?"], ["y", PASSAGE, "Who?"]])
    dialogues = read_dialogues(path, {"answer": "said"}, need_answers=False).dialogues
    assert [(turn.id, turn.answer) for d in dialogues for turn in d.turns] == [("x", None), ("y", None)]


def test_an_unknown_column_is_asked_for_and_can_be_mapped(write):
    path = write("a.csv", [["review", "question", "said"], [PASSAGE, "Who?", "Bo"]])
    with pytest.raises(
        InputError, match=r"no answer column among review, question, said; .* --column answer="
    ):
        read_dialogues(path)
    assert read_dialogues(path, {"answer": "said"}).dialogues[0].turns[0].answer.start == 8
    with pytest.raises(InputError, match="no dialogue column 'thread'"):
        read_dialogues(path, {"answer": "said", "dialogue": "thread"})
