from fedqa.data.dialogue import Answer
from fedqa.data.read import read_dialogues

STORY = "Ida had a grey boat. Ola had a grey van. They drove north."


def story(*answers):
    numbered = list(enumerate(answers, 1))
    return {
        "source": "tales",
        "id": "s1",
        "story": STORY,
        "questions": [{"input_text": "Well?", "turn_id": n} for n, _ in numbered],
        "answers": [
            {"input_text": t, "span_start": s, "span_end": e, "turn_id": n} for n, (t, s, e) in numbered
        ],
        "additional_answers": {"0": [{"input_text": "gray", "turn_id": 1}]},
    }


def test_free_text_trains_on_its_best_span_and_is_scored_as_written(write):
    record = story(
        ("a grey one", 21, 40), ("north", 0, 20), ("Yes.", 20, 40), ("unknown", -1, -1), ("two", 0, 20)
    )
    file = read_dialogues(write("a.json", {"data": [record]}))
    [dialogue] = file.dialogues
    assert (dialogue.id, dialogue.benchmark, dialogue.fields["domain"]) == ("s1", "coqa", "tales")
    assert [(turn.id, turn.answer, turn.references) for turn in dialogue.turns] == [
        ("1", Answer("span", "grey", 31, 35), ("a grey one", "gray")),
        ("2", Answer("span", "north", 52, 57), ("north",)),
        ("3", Answer("yes", "yes", 21, 40), ("Yes.",)),
        ("4", Answer("unanswerable", ""), ("unknown",)),
        ("5", Answer("span", "Ida had a grey boat.", 0, 20), ("two",)),
    ]
    assert [(note.outcome, note.place) for note in file.notes] == [("weak", "story s1 turn 5")]


def test_a_story_without_answers_can_be_predicted(write):
    record = {"id": "s1", "story": STORY, "questions": [{"input_text": "Who?", "turn_id": 7}]}
    [turn] = read_dialogues(write("a.json", {"data": [record]}), need_answers=False).dialogues[0].turns
    assert (turn.id, turn.answer, turn.references) == ("7", None, ())
