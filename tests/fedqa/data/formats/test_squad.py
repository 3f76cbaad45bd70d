from fedqa.data.dialogue import Answer
from fedqa.data.read import read_dialogues

PASSAGE = "The mill uses wind-power and stands in Delft."
DELFT = {"text": "Delft", "answer_start": 39}


def read(write, context, qas):
    article = {"title": "Mills", "paragraphs": [{"id": "C_1", "context": context, "qas": qas}]}
    return read_dialogues(write("a.json", {"data": [article]}))


def test_squad_questions_stand_alone(write):
    first, second = read(
        write,
        PASSAGE,
        [
            {"id": 17, "question": "Where?", "answers": [DELFT, {"text": "in Delft", "answer_start": 36}]},
            {
                "id": "b",
                "question": "When?",
                "answers": [],
                "plausible_answers": [DELFT],
                "is_impossible": True,
            },
        ],
    ).dialogues
    assert (first.id, first.benchmark, first.fields["article"]) == ("17", "squad", "Mills")
    assert (first.turns[0].answer, first.turns[0].references) == (
        Answer("span", "Delft", 39, 44),
        ("Delft", "in Delft"),
    )
    assert (second.turns[0].answer.kind, second.turns[0].references) == ("unanswerable", ("",))


def test_a_question_that_nobody_annotated_is_not_taken_as_unanswerable(write):
    done = [{"id": n, "question": "Where?", "answers": [DELFT]} for n in range(4)]
    file = read(write, PASSAGE, [*done, {"id": 9, "question": "Why?", "answers": [], "is_impossible": False}])
    assert [(note.outcome, note.place) for note in file.notes] == [("dropped", "question 9")]


def test_quac_trains_on_the_original_answer_and_loses_its_marker(write):
    none = {"text": "CANNOTANSWER", "answer_start": 46}
    qas = [
        {
            "id": "C_1_q#0",
            "question": "Where?",
            "orig_answer": DELFT,
            "answers": [none, DELFT],
            "yesno": "x",
            "followup": "y",
        },
        {"id": "C_1_q#1", "question": "When?", "orig_answer": none, "answers": [none]},
    ]
    [dialogue] = read(write, f"{PASSAGE} CANNOTANSWER", qas).dialogues
    assert (dialogue.id, dialogue.passage, dialogue.benchmark) == ("C_1", PASSAGE, "quac")
    assert [(turn.id, turn.answer.text, turn.references, turn.acts) for turn in dialogue.turns] == [
        ("C_1_q#0", "Delft", ("CANNOTANSWER", "Delft"), ("x", "y")),
        ("C_1_q#1", "", ("CANNOTANSWER",), None),
    ]


def test_mrqa_spans_include_their_last_character(write):
    detected = [{"text": "the wind power", "char_spans": [[14, 23]]}]
    question = {
        "qid": "q",
        "id": "old",
        "question": "What?",
        "answers": ["wind"],
        "detected_answers": detected,
    }
    file = read_dialogues(write("a.jsonl", [{"header": {}}, {"context": PASSAGE, "qas": [question]}]))
    [turn] = file.dialogues[0].turns
    assert (turn.id, turn.answer.text, turn.references, file.notes) == ("q", "wind-power", ("wind",), ())
