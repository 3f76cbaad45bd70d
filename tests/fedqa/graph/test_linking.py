import pytest

from fedqa.graph.accounting import SUBCLASS

FACTS = """:Austria :capital :Vienna . :Niger :capital :Niamey . :World_War_I :start 1914 .
    :Boeing_737_MAX_8 :seats 178 . :Henry_VIII :father :Henry_VII . :The_Hague :mayor :Jan"""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the capital of austria?", (["Vienna"], [])),
        ("Who is the mayor of Hague?", (["Jan"], [])),
        ("What is the capital of Australia?", (["Vienna"], ["Austria"])),
        ("What is the capital of Nigeria?", (["Niamey"], ["Niger"])),
        ("When did World War I start?", (["1914"], [])),
        ("When did World War 1 start?", (["1914"], ["World War I"])),
        ("When did World War II start?", None),
        ("When did World War 2 start?", None),
        ("How about the seats of the Boeing 737 MAX 8?", (["178"], [])),
        ("How about the seats of the Boeing 737 MAX 9?", None),
        ("Who is the father of Henry XIII?", None),
    ],
)
def test_a_near_name_is_a_guess_and_another_number_no_match(ask, question, expected):
    assert ask(FACTS, question, 2) == expected


def test_a_name_that_the_graph_has_is_not_taken_for_a_near_one(ask):
    assert ask(f"{FACTS} . :Lagos :country :Nigeria", "What is the capital of Nigeria?", 2) is None


def test_a_class_that_the_graph_cannot_rule_out_does_not_stop_the_answer(ask):
    facts = ":Rome a :City . :Austria :capital :Vienna"
    assert ask(facts, "Which city is the capital of Austria?", 2) == (["Vienna"], [])
    assert ask(f"{facts} . :Vienna a :Village", "Which city is the capital of Austria?", 2) is None
    narrower = f"{facts} . :Vienna a :Metropolis . :Metropolis {SUBCLASS} :City"
    assert ask(narrower, "Which city is the capital of Austria?", 2) == (["Vienna"], [])
    assert ask(narrower, "Which cities are there?", 1) is None
