import pytest

from fedqa.graph.filling import fill
from fedqa.graph.local import LocalGraph
from fedqa.graph.templates import merged_template


@pytest.mark.parametrize(
    "fact, question",
    [
        (":Bob :parent :Ann", "Is {} the parent of {}?"),
        (":Bob :parent :Ann", "Is {} {}'s parent?"),
        (":Bob :parent :Ann", "Is the parent of {1} {0}?"),
        (":Bob :parent :Ann", "Does {1} have the parent {0}?"),
        (":Ann :parentOf :Bob", "Is {} the parent of {}?"),
        (":Ann :influenced :Bob", "Did {} influence {}?"),
        (":Ann :influenced :Bob", "Was {1} influenced by {0}?"),
        (":Bob :influencedBy :Ann", "Did {} influence {}?"),
        (":Bob :mentor :Ann", "Did {} mentor {}?"),
        (":Ann :worksFor :Bob", "Does {} work for {}?"),
        (":Ann :locatedIn :Bob", "Is {} located in {}?"),
    ],
)
def test_a_fact_holds_only_the_way_round_that_is_asked(tmp_path, fact, question):
    path = tmp_path / "kin.ttl"
    path.write_text(f"@prefix : <https://example.org/> . :Ann a :Thing . :Bob a :Thing . {fact} .")
    graph = LocalGraph.open(path)
    for names, truth in ((("Ann", "Bob"), "yes"), (("Bob", "Ann"), "no")):
        filling = fill(graph, question.format(*names), {merged_template(151): 1})
        assert graph.answers(filling.query)[0][0] == truth
