import json

from fedqa.scores.submission import submission_text

ROWS = [
    {"dialogue": "s", "turn": 1, "id": "1", "kind": "span", "answer": "a fox"},
    {"dialogue": "s", "turn": 2, "id": "3", "kind": "unanswerable", "answer": ""},
    {"dialogue": "s", "turn": 1, "id": "q", "kind": "yes", "answer": "yes"},
]


def test_coqa_gets_numbered_turns_and_unknown():
    assert json.loads(submission_text("coqa", ROWS)) == [
        {"id": "s", "turn_id": 1, "answer": "a fox"},
        {"id": "s", "turn_id": 3, "answer": "unknown"},
        {"id": "s", "turn_id": 1, "answer": "yes"},
    ]


def test_quac_gets_one_line_for_each_dialogue():
    assert [json.loads(line) for line in submission_text("quac", ROWS).splitlines()] == [
        {
            "qid": ["1", "3"],
            "best_span_str": ["a fox", "CANNOTANSWER"],
            "yesno": ["x", "x"],
            "followup": ["m", "m"],
        },
        {"qid": ["q"], "best_span_str": ["yes"], "yesno": ["y"], "followup": ["m"]},
    ]


def test_squad_gets_answers_by_id():
    assert json.loads(submission_text("squad", ROWS)) == {"1": "a fox", "3": "", "q": "yes"}
