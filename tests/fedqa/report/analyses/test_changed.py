from fedqa.report.analyses.changed import changed_answers
from fedqa.report.client import write_client_report

ALL = {"history": "all"}
# Each turn: whether it was kept, then the answer and F1 with selection and with every answer kept.
TURNS = [
    (False, "a", 0, "a", 0),
    (False, "<b>", 100, "c", 20),
    (True, "after unlike answers", 100, "d", 0),
    (True, "after a kept answer", 100, "e", 0),
    (False, "f", 0, "f", 0),
    (False, "g", 0, "g", 0),
    (True, "h", 10, "i", 60),
]
OWN = [{"kept": kept, "answer": answer, "f1": f1} for kept, answer, f1, _, _ in TURNS]
OTHER = [{"answer": answer, "f1": f1} for *_, answer, f1 in TURNS]


def test_a_change_follows_an_answer_that_both_gave_and_one_rejected(tested_with):
    own = tested_with(OWN)
    text, examples = changed_answers(own, [tested_with(OTHER, ALL, history="all")])
    assert [(change.selected.turn, change.gain) for change in examples] == [(2, 80), (7, -50)]
    assert "Of 3 questions after a rejected answer, 2 got" in text
    assert text.endswith("1 a better one and 1 a worse one.")
    page = write_client_report(own.folder).read_text(encoding="utf-8")
    assert page.count("&lt;b&gt;") == 2


def test_other_turns_are_not_compared_and_another_decoding_is_named(tested_with):
    own = tested_with(OWN)
    assert changed_answers(own, [tested_with(OTHER[:-1], ALL)]) is None
    assert (
        "different limits" in changed_answers(own, [tested_with(OTHER, ALL, calibration={"longest": 8})]).text
    )
