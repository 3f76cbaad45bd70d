import gzip

import pytest
from pyoxigraph import NamedNode, RdfFormat, Store

from fedqa.errors import InputError
from fedqa.graph.local import LocalGraph

TURTLE = """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
<http://e/Q1> rdfs:label "Köln"@de, "Cologne"@en-GB ;
    a <http://e/City> ; <http://e/river> <http://e/The_Rhine> ."""
CITY, RIVER = NamedNode("http://e/Q1"), NamedNode("http://e/The_Rhine")


@pytest.mark.parametrize("name", ["g.ttl", "g.nt", "G.RDF", "g.owl", "g.jsonld", "g.nq", "g.ttl.gz"])
def test_each_type_of_file_gives_the_same_graph(tmp_path, name):
    store, suffix = Store(), name.lower().split(".")[1].replace("owl", "rdf")
    store.load(TURTLE, RdfFormat.TURTLE, to_graph=CITY)
    form = RdfFormat.from_extension(suffix)
    content = b"\xef\xbb\xbf" + store.dump(format=form, from_graph=None if suffix == "nq" else CITY)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    graph = LocalGraph.open(tmp_path / name)
    assert graph.labels([CITY, RIVER]) == {CITY: ("Cologne",), RIVER: ("The Rhine",)}
    assert set(graph.named_like("Is the Rhine the river of the city Cologne?")) == {CITY, RIVER}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.ttl", TURTLE + "\n<a> <b>", "g.ttl: .*line 4"),
        ("g.ttl", "", "empty"),
        ("g.csv", "a,b", "unknown type"),
        ("g.ttl.gz", TURTLE, "gzip"),
        ("g.ttl", None, "No such file"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        LocalGraph.open(tmp_path / name)
