import re
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pyoxigraph import Variable

from experiments.gold_graph import measure
from fedqa.data.sources import sample_corpus
from fedqa.data.template.read import read_questions
from fedqa.graph.filling import fill
from fedqa.graph.local import SAMPLE_GRAPH, LocalGraph
from fedqa.graph.parsing import parse_query
from fedqa.graph.templates import TEMPLATES, merged_template

GRAPH = LocalGraph.open(SAMPLE_GRAPH)
QUESTIONS = [
    one
    for path in sorted(sample_corpus("template").glob("*.jsonl"))
    for one in read_questions(path).dialogues
]


def filled(question, *numbers):
    return fill(
        GRAPH, question, {merged_template(number): 0.6**place for place, number in enumerate(numbers)}
    )


def answer(question, *numbers):
    return [text for text, _ in GRAPH.answers(filled(question, *numbers).query)]


def test_with_its_template_every_sample_question_gets_its_query():
    wrong = [
        one.text
        for one in QUESTIONS
        if fill(GRAPH, one.text, {one.template: 1}).query != parse_query(one.query)
    ]
    assert wrong == []


@pytest.mark.parametrize(
    ("question", "number", "expected"),
    [
        ("Who directed Winter Ferry?", 2, ["Teodor Quill"]),
        ("who is the DIRECTOR of wintr férry", 2, ["Teodor Quill"]),
        ("Who directed winterferry?", 2, ["Teodor Quill"]),
        ("Which films did Jonas Okoro direct?", 1, ["Nine Herons", "The Last Beekeeper"]),
        ("How many films did Mira Solvang direct?", 101, ["3"]),
        ("Did Teodor Quill direct Winter Ferry?", 151, ["yes"]),
        ("Did Mira Solvang direct Winter Ferry?", 151, ["no"]),
        ("Is Teodor Quill an actor in Winter Ferry?", 151, ["no"]),
        ("Who directed the film Winter Ferry?", 2, ["Teodor Quill"]),
        (
            "Which people act in the films directed by Jonas Okoro?",
            5,
            ["Felix Noor", "Ingrid Achebe", "Pavel Ruiz"],
        ),
        ("How many other actors do the films with Oskar Tamm have?", 111, ["1"]),
        ("How many ships are there?", 101, ["10"]),
        ("Is Winter Ferry a film?", 151, ["yes"]),
        ("Is Winter Ferry a book?", 151, ["no"]),
    ],
)
def test_known_answers(question, number, expected):
    assert answer(question, number) == expected


DOCUMENTED = {
    1: ["Ember Road", "The Glass Weir", "The Salt Orchard"],
    2: ["Teodor Quill"],
    3: ["Eskhaven"],
    5: ["Felix Noor", "Ingrid Achebe", "Lena Marsk", "Yara Lindqvist"],
    6: ["A Lantern for Tomas", "Ember Road", "Low Tide at Noon"],
    7: ["A Lantern for Tomas"],
    8: ["The Last Beekeeper"],
    11: ["Ingrid Achebe", "Pavel Ruiz", "Yara Lindqvist"],
    15: ["Mira Solvang"],
    16: ["Aldermouth"],
    151: ["yes"],
}


@pytest.mark.parametrize("number", DOCUMENTED)
def test_the_documented_examples_hold(number):
    page = (Path(__file__).parents[3] / "docs" / "templates.md").read_text(encoding="utf-8")
    examples = dict(re.findall(r"^\| `.*` \| (\d+)\D.*\| (.*\?) \|$", page, re.MULTILINE))
    assert list(map(int, examples)) == list(DOCUMENTED)
    question = examples[str(number)]
    assert answer(question, number) == DOCUMENTED[number]
    assert filled(question, number).guessed == []


def test_one_word_does_not_stand_for_both_uses_of_a_predicate():
    assert answer("Who acts in the films directed by Mira Solvang?", 11, 5) == DOCUMENTED[5]
    assert filled("Who directed the films of Mira Solvang?", 11) is None
    assert filled("Who acts in the films of Lena Marsk?", 11).guessed


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("Which film has the director Jonas Okoro and the studio Bluegate Cinema?", (8, 7, 1, 5, 6)),
        ("Was the director of Winter Ferry born in Eskhaven?", (151,)),
        ("Did Teodor Quill direct Winter Ferry and Ember Road?", (151,)),
        ("Did Teodor Quill direct the book Winter Ferry?", (151,)),
        ("How many ships did Mira Solvang direct?", (101, 105, 106, 111)),
        ("Which books did Mira Solvang direct?", (1, 2, 5, 6, 11)),
        ("Where was the director of Winter Ferry born?", (2,)),
        ("How many captains do the ships designed by Agnes Thorne have?", (101,)),
        ("Which actors were born in Brindle Bay?", (6,)),
        ("Which films won a prize?", (1,)),
        ("Where are the films?", (1,)),
    ],
)
def test_a_query_that_leaves_out_what_is_named_is_no_answer(question, numbers):
    assert filled(question, *numbers) is None


def test_a_class_alone_is_listed():
    assert len(answer("Which films are there?", 2, 1)) == 10


def test_other_words_that_are_left_out_are_reported():
    assert filled("Which films did Mira Solvang not direct in 1999?", 1).ignored == ("not", "1999")
    assert "other" in filled("How many other films have the actor Felix Noor?", 101).ignored
    assert [one.text for one in QUESTIONS[:20] if fill(GRAPH, one.text, {one.template: 1}).ignored] == []


def test_a_later_template_wins_if_it_accounts_for_more_of_the_question():
    assert filled("What is the birthplace of the director of Winter Ferry?", 2, 1, 3).template.number == 3
    assert filled("Who is the director of Winter Ferry?", 2, 3).template.number == 2


def test_a_count_is_never_answered_with_a_list():
    assert filled("How many directors has Winter Ferry?", 101, 2) is None


def test_what_the_question_does_not_name_is_marked_as_a_guess():
    assert filled("Who directed Casablanca?", 2) is None
    assert filled("Who directed Winter Ferry?", 2).guessed == []
    assert len(filled("What did Winter Ferry cost?", 2).guessed) == 1
    assert [node.value for node in filled("Who directed Winter Sleep?", 2).guessed] == [
        "https://example.org/isles/Winter_Ferry"
    ]


@given(st.text(max_size=30), st.text("\"'\\{}<>?#;. \n", max_size=10))
def test_a_query_holds_only_the_graphs_iris(text, syntax):
    filling = fill(
        GRAPH, f"{text} who directed{syntax} Ember Road {syntax}", dict.fromkeys(TEMPLATES, 1 / 15)
    )
    assume(filling)  # the text may name something that the query leaves out
    terms = {term for pattern in filling.query.patterns for term in pattern if not isinstance(term, Variable)}
    assert all(term.value.startswith(("https://example.org/isles/", "http://www.w3.org/")) for term in terms)
    assert parse_query(str(filling.query)) == filling.query


def test_the_share_of_equal_queries_is_over_all_questions():
    questions = [one for one in QUESTIONS if one.text.startswith("Who is the director of")]
    figures = measure(
        questions, [{merged_template(2): 1}, {merged_template(1): 0.6, merged_template(2): 0.4}]
    )
    assert list(figures.values()) == [2, 2, 100, 50, 100]
