import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode, Store

from fedqa.graph.parsing import parse_query
from fedqa.graph.query import Query
from fedqa.graph.templates import TEMPLATES, merged_template, template_of


def number_of(sparql):
    query = parse_query(sparql)
    template = query and template_of(query)
    return template and template.number


@pytest.mark.parametrize(
    ("sparql", "number"),
    [
        ("select ?who where { res:Dune dbo:author ?who }", 2),
        ("PREFIX : <http://e/> SELECT DISTINCT $b { $b :author :Ann ; a :Book . }", 1),
        ("SELECT ?b { ?b rdf:type dbo:Book }", 1),
        ("SELECT ?b { ?b dbo:nick 'is ?x # no comment }'@en } # a comment", 1),
        ("SELECT ?b { ?b <http://e/by#1> <http://e/who?x=1>.}", 1),
        ("SELECT ?b { ?b e:by e:Ann, e:Bob }", 7),
        ("SELECT ?b { ?b e:by e:Ann . ?b e:for e:Bob }", 8),
        ("SELECT ?x { ?uri e:born ?x . e:Dune e:by ?uri }", 3),
        ("SELECT ?a { ?b e:by e:Ann . ?b e:by ?a . ?b a e:Book }", 11),
        ("SELECT DISTINCT COUNT(?b) WHERE { ?b e:by e:Ann }", 101),
        ("SELECT (COUNT(DISTINCT ?b) AS ?n) WHERE { ?a e:born e:Rome . ?b e:by ?a }", 106),
        ("ASK WHERE { e:Dune e:by e:Ann }", 151),
        ("ASK { e:Dune a e:Book }", 151),
        ("ASK { e:Dune e:by ?a }", None),
        ("SELECT (COUNT(?a) AS ?n) { e:Dune e:by ?a }", None),
        ("SELECT ?b { ?b e:pages ?n } ORDER BY ?n LIMIT 1", None),
        ("SELECT ?b { ?b e:by e:Ann FILTER (?b != e:Dune) }", None),
        ("SELECT ?b { { ?b e:by e:Ann } UNION { ?b e:by e:Bob } }", None),
        ("SELECT ?b { ?b ?p e:Ann }", None),
        ("SELECT ?a ?b { ?b e:by ?a }", None),
        ("SELECT ?c { e:Dune e:by ?a . ?a e:born ?b . ?b e:in ?c }", None),
        ("SELECT ?b { }", None),
        ("SELECT ?x { :A :p ?x }", 2),
        ("SELECT * { e:A e:p ?x }", None),
        ("SELECT (COUNT(*) AS ?n) { ?x e:p e:A }", None),
        ("SELECT ?x FROM <http://e/g> { e:A e:p ?x }", None),
        ("SELECT ?x { e:A e:p ?x } LIMIT 5", None),
    ],
)
def test_a_query_gets_the_template_of_its_shape(sparql, number):
    assert number_of(sparql) == number


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda template: str(template.number))
def test_a_filled_template_is_valid_sparql_and_reads_back_as_itself(template):
    slots = {slot: NamedNode(f"http://e/{slot.value}") for slot in (*template.entities, *template.predicates)}
    query = Query(template.form, template.fill(slots))
    Store().query(str(query))
    assert parse_query(str(query)) == query == Query(query.form, query.patterns[::-1])
    assert template_of(query) == template


@given(st.lists(st.sampled_from([*"{}()<>.;,'\"#\\[]", " ", "?a", "?b", "e:p", "a", "<<", ">>", "_:c", "1"])))
def test_no_text_makes_the_parser_fail(pieces):
    assert number_of(f"SELECT ?a {{ {' '.join(pieces)} }}") in (None, *(one.number for one in TEMPLATES))


def test_lcquads_numbers_merge_into_fifteen():
    merged = {number: merged_template(number) for number in (2, 305, 401, 152, 9, 402, 605)}
    numbers = {number: template and template.number for number, template in merged.items()}
    assert numbers == {2: 2, 305: 5, 401: 101, 152: 151, 9: None, 402: None, 605: None}


def test_shapes_agree_with_lcquads_own_numbers(shared_data):
    files = (shared_data / "lcquad" / f"{split}-data.json" for split in ("train", "test"))
    rows = [row for path in files for row in json.loads(path.read_bytes())]
    pairs = [(merged_template(row["sparql_template_id"]), number_of(row["sparql_query"])) for row in rows]
    differing = [(own and own.number, shape) for own, shape in pairs if (own and own.number) != shape]
    assert (len(pairs), len(differing)) == (5000, 28)
    # Some of its queries have two predicates where their number says one, and five have stray numbers.
    assert {pair for pair in differing if pair[0]} == {(11, 5), (111, 105)}
    assert sum(own is None for own, _ in differing) == 5
