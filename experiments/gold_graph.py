"""How often the generated query equals the gold one, on a graph made of the gold queries' own triples.

python -m experiments.gold_graph MODEL FILE

So small a graph makes linking easy: it holds little but what the questions ask about.
Queries are compared by form and patterns, so the filter that "else" adds makes no difference.
"""

import argparse
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Store, Variable

from fedqa.data.template.question import Question
from fedqa.data.template.read import read_questions
from fedqa.graph.filling import fill
from fedqa.graph.graph import LABEL
from fedqa.graph.local import LocalGraph
from fedqa.graph.parsing import parse_query
from fedqa.graph.query import Query
from fedqa.graph.templates import Template
from fedqa.graph.words import name_in


def gold_graph(queries: Iterable[Query]) -> Store:
    """Each query's variables become blank nodes of its own, and each IRI gets its end as a label."""
    store = Store()
    for number, query in enumerate(queries):
        for pattern in query.patterns:
            terms = [
                BlankNode(f"{one.value}{number}") if isinstance(one, Variable) else one for one in pattern
            ]
            store.add(Quad(*terms))  # type: ignore[arg-type]
            for node in (term for term in terms if isinstance(term, NamedNode)):
                store.add(Quad(node, LABEL, Literal(name_in(node.value))))
    return store


def measure(questions: Sequence[Question], chances: Sequence[Mapping[Template, float]]) -> dict[str, float]:
    """Shares of all the questions, from 0 to 100. Those that fit no template count too."""
    golds = [parse_query(question.query) for question in questions]
    store = gold_graph(filter(None, golds))
    graph = LocalGraph(store)

    def equal(given: Iterable[Mapping[Template, float]]) -> float:
        fillings = (
            fill(graph, one.text, own) if own else None for one, own in zip(questions, given, strict=True)
        )
        hits = (
            bool(filling and filling.query == gold) for filling, gold in zip(fillings, golds, strict=True)
        )
        return 100 * sum(hits) / len(questions)

    return {
        "questions": len(questions),
        "triples": sum(quad.predicate != LABEL for quad in store),
        "equal": equal(chances),
        "equal_with_first_template_only": equal({max(own, key=own.__getitem__): 1} for own in chances),
        "equal_with_gold_template": equal({one.template: 1} if one.template else {} for one in questions),
    }


def main() -> None:
    from fedqa.graph_reader import GraphReader

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="an exported model")
    parser.add_argument("file", type=Path, help="questions with their queries")
    options = parser.parse_args()
    questions = read_questions(options.file).dialogues
    chances = GraphReader.load(options.model).chances([question.text for question in questions])
    print(json.dumps(measure(questions, chances), indent=1))


if __name__ == "__main__":
    main()
