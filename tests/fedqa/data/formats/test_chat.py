import pytest

from fedqa.data.read import read_dialogues

PASSAGE = "The pool opens at six and closes at ten."
EXCHANGES = [
    ("user", "When does it open?"),
    ("assistant", "at six"),
    ("user", "And close?"),
    ("assistant", "ten"),
]
MESSAGES = [{"role": role, "content": content} for role, content in EXCHANGES]


def summary(path):
    return [
        (d.passage, [(t.question, t.answer.text) for t in d.turns]) for d in read_dialogues(path).dialogues
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"context": PASSAGE, "messages": [{"role": "system", "content": "Be brief."}, *MESSAGES]},
        {"messages": [{"role": "system", "content": [{"type": "text", "text": PASSAGE}]}, *MESSAGES]},
        {"conversation": {"messages": [MESSAGES[0], MESSAGES[1] | {"context": PASSAGE}, *MESSAGES[2:]]}},
        {"passage": PASSAGE, "conversations": [{"from": role, "value": text} for role, text in EXCHANGES]},
    ],
)
def test_a_chat_is_a_dialogue_about_its_passage(write, record):
    assert summary(write("a.jsonl", [record])) == [
        (PASSAGE, [("When does it open?", "at six"), ("And close?", "ten")])
    ]


def test_a_new_passage_starts_a_new_dialogue(write):
    record = {"context": PASSAGE, "messages": [*MESSAGES[:3], MESSAGES[3] | {"context": "Shut by ten."}]}
    assert [passage for passage, _ in summary(write("a.jsonl", [record]))] == [PASSAGE, "Shut by ten."]


def test_a_question_without_a_reply_is_listed(write):
    record = {"context": PASSAGE, "messages": [*MESSAGES, *MESSAGES, MESSAGES[0]]}
    [note] = read_dialogues(write("a.jsonl", [record])).notes
    assert (note.outcome, note.place) == ("dropped", "line 1 message 9")
