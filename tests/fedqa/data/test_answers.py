import pytest

from fedqa.data.answers import ground
from fedqa.data.drafts import StatedAnswer

PASSAGE = "North gate: no dogs. It opens at nine\n and costs $5, the cause is unknown."


@pytest.mark.parametrize(
    ("text", "start", "kind", "found", "repaired"),
    [
        ("no dogs", 12, "span", "no dogs", False),
        ("no dogs", None, "span", "no dogs", False),
        ("no dogs", 40, "span", "no dogs", True),
        ("nine and costs", None, "span", "nine\n and costs", True),
        ("NORTH GATE", None, "span", "North gate", True),
        ("roughly $5", None, "span", "$5", True),
        ("no dogs ANSWERNOTFOUND", None, "span", "no dogs", False),
        ("no", 12, "span", "no", False),
        ("unknown", None, "span", "unknown", False),
        ("no", None, "no", "no", False),
        ("No", 0, "no", "no", False),
        ("Yes.", None, "yes", "yes", False),
        (" ", None, "unanswerable", "", False),
        ("CANNOTANSWER", 75, "unanswerable", "", False),
        ("No answer", None, "unanswerable", "", False),
    ],
)
def test_a_stated_answer_is_grounded(text, start, kind, found, repaired):
    grounding = ground(PASSAGE, StatedAnswer(text, start), "squad")
    answer = grounding.answer
    assert (answer.kind, answer.text, bool(grounding.cause)) == (kind, found, repaired)
    assert PASSAGE[answer.start : answer.end] == (found if kind == "span" else "")


@pytest.mark.parametrize(
    "stated",
    [
        StatedAnswer("no cats", 12),
        StatedAnswer("Tuesday"),
        StatedAnswer("Please ask our staff by phone or mail when you are near our gate"),
    ],
)
def test_an_answer_that_the_passage_does_not_hold_is_unusable(stated):
    assert ground(PASSAGE, stated, "squad").answer is None
