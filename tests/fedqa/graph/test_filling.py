import pytest
from hypothesis import given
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
    one for path in sorted(sample_corpus("template").glob("*.csv")) for one in read_questions(path).dialogues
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
    ],
)
def test_known_answers(question, number, expected):
    assert answer(question, number) == expected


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
    terms = {term for pattern in filling.query.patterns for term in pattern if not isinstance(term, Variable)}
    assert all(term.value.startswith(("https://example.org/isles/", "http://www.w3.org/")) for term in terms)
    assert parse_query(str(filling.query)) == filling.query


def test_the_share_of_equal_queries_is_over_all_questions():
    questions = [one for one in QUESTIONS if one.text.startswith("Who is the director of")]
    figures = measure(
        questions, [{merged_template(2): 1}, {merged_template(1): 0.6, merged_template(2): 0.4}]
    )
    assert list(figures.values()) == [2, 2, 100, 50, 100]
