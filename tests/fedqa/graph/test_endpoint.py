import json

import pytest
from pyoxigraph import Literal, NamedNode, Quad

from fedqa.data.sources import sample_corpus
from fedqa.data.template.read import read_questions
from fedqa.errors import InputError, RunError
from fedqa.graph.endpoint import Endpoint
from fedqa.graph.filling import fill
from fedqa.graph.graph import LABEL
from fedqa.graph.local import LocalGraph
from fedqa.graph.templates import merged_template

WHO = {merged_template(2): 1.0}


def test_an_endpoint_gives_the_answers_of_the_file(server):
    questions = read_questions(sample_corpus("template") / "ships.jsonl").dialogues
    remote, local = Endpoint(server.url), LocalGraph(server.store)
    for question in {question.template: question for question in questions}.values():
        far, near = (fill(graph, question.text, {question.template: 1}).query for graph in (remote, local))
        assert far == near
        assert remote.answers(far) == local.answers(near)


def test_an_endpoint_finds_the_classes_of_a_question(server):
    remote, films = Endpoint(server.url), {merged_template(1): 1.0}
    assert fill(remote, "Which books did Mira Solvang direct?", films) is None
    assert len(remote.answers(fill(remote, "Which companies are there?", films).query)) == 9


def test_a_name_in_lower_case_is_found(server):
    assert Endpoint(server.url).named_like("who directed low tide at noon?") == [
        NamedNode("https://example.org/isles/Low_Tide_at_Noon")
    ]


@pytest.mark.parametrize(
    "name",
    [
        'Tom" } } ; DROP ALL ; # x',
        "Tom\\u0022 } DELETE WHERE { ?s ?p ?o",
        "Tom\\",
        "Tom'''> ?uri x",
        'Tom\\" x',
    ],
)
def test_syntax_in_a_question_and_in_a_label_stays_text(server, name):
    film, name = NamedNode("http://e/film"), f"{name} Zed"
    server.store.add(Quad(film, LABEL, Literal(name)))
    server.store.add(Quad(film, NamedNode("http://e/title"), Literal(name)))
    for graph in (Endpoint(server.url), LocalGraph(server.store)):
        query = fill(graph, f"What is the title of {name}?", WHO).query
        assert str(query) == "SELECT DISTINCT ?uri WHERE { <http://e/film> <http://e/title> ?uri }"
        assert graph.answers(query) == [(name, name)]
    assert all(
        list(form) == ["query"] and form["query"][0].startswith(("SELECT", "ASK")) for form in server.forms
    )


def binding(iri):
    rows = [{"node": {"type": "uri", "value": iri}}]
    return json.dumps({"head": {"vars": ["node"]}, "results": {"bindings": rows}}).encode()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((500, b""), "HTTP Error 500"),
        ((302, b""), "HTTP Error 302"),
        ((200, b"<html>Please log in</html>"), "no SPARQL result"),
        ((200, binding("http://e/a> } DROP ALL")), "no SPARQL result"),
        ((200, b'{"head": {}, "boolean": true}'), "does not answer the query"),
        ((200, binding("http://e/a")), "does not answer the query"),
        ((200, b" " * 2000), "over the limit"),
    ],
)
def test_a_bad_reply_is_one_message(server, monkeypatch, reply, message):
    monkeypatch.setattr("fedqa.graph.endpoint.REPLY_BYTES", 1000)
    server.reply = reply
    with pytest.raises(RunError, match=message):
        fill(Endpoint(server.url), "Who directed Ember Road?", WHO)


@pytest.mark.parametrize(
    "url", ["graph.ttl", "file:graph.ttl", "http://", "http://127.0.0.1:x/", "http://me@127.0.0.1/"]
)
def test_only_a_web_address_is_taken(url):
    with pytest.raises(InputError, match="http:// or https://"):
        Endpoint(url)
