"""What answering needs of a knowledge graph. It is only ever read."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from pyoxigraph import Literal, NamedNode, Variable

from fedqa.graph.query import TYPE, Query
from fedqa.graph.words import name_in

LABEL = NamedNode("http://www.w3.org/2000/01/rdf-schema#label")
_LABELS = (
    LABEL.value,
    "http://www.w3.org/2004/02/skos/core#prefLabel",
    "http://xmlns.com/foaf/0.1/name",
    "http://schema.org/name",
    "https://schema.org/name",
    "http://www.w3.org/2004/02/skos/core#altLabel",
)
LABELS = {NamedNode(iri): rank for rank, iri in enumerate(_LABELS)}
"""The predicates that give labels, each with its rank among those to show."""
NOT_ASKED_FOR = frozenset({*LABELS, TYPE})
LABELLING = f"VALUES ?labelling {{ {' '.join(map(str, LABELS))} }}"
IN_ENGLISH = 'FILTER (LANG(?label) = "" || LANGMATCHES(LANG(?label), "en"))'
NODES_IN_A_QUERY = 200
MOST_ANSWERS = 1_000
MOST_CHOICES = 2_000
"""Of predicates or classes, for one template with its entities."""


class Graph(ABC):
    def __init__(self) -> None:
        self._labels: dict[NamedNode, tuple[str, ...]] = {}

    @abstractmethod
    def query(self, sparql: str) -> Any:
        """The result of a SELECT or an ASK, as pyoxigraph gives it."""

    @abstractmethod
    def named_like(self, question: str) -> Iterable[NamedNode]:
        """Entities that the question may mention."""

    @abstractmethod
    def classes_like(self, question: str) -> Iterable[NamedNode]:
        """Classes that the question may mention."""

    def holds(self, patterns: str) -> bool:
        return bool(self.query(f"ASK {{ {patterns} }}"))

    def choices(self, slots: Sequence[Variable], patterns: str) -> list[tuple[NamedNode, ...]]:
        """The IRIs for `slots` with which the patterns match."""
        sparql = f"SELECT DISTINCT {' '.join(map(str, slots))} WHERE {{ {patterns} }} LIMIT {MOST_CHOICES}"
        rows = [tuple(row[slot] for slot in slots) for row in self.query(sparql)]
        rows = [row for row in rows if all(isinstance(term, NamedNode) for term in row)]
        self.labels(node for row in rows for node in row)  # in one query, and not in one for each
        return rows

    def labels(self, nodes: Iterable[NamedNode]) -> dict[NamedNode, tuple[str, ...]]:
        """Each node's, in English or in no language. One without any is called by the end of its IRI."""
        wanted = list(dict.fromkeys(nodes))
        unknown = [node for node in wanted if node not in self._labels]
        for first in range(0, len(unknown), NODES_IN_A_QUERY):
            batch, found = unknown[first : first + NODES_IN_A_QUERY], defaultdict(list)
            rows = self.query(
                f"SELECT ?node ?labelling ?label WHERE {{ VALUES ?node {{ {' '.join(map(str, batch))} }} "
                f"{LABELLING} ?node ?labelling ?label {IN_ENGLISH} }}"
            )
            for row in rows:
                found[row["node"]].append((LABELS.get(row["labelling"], len(LABELS)), row["label"].value))
            for node in batch:
                self._labels[node] = tuple(text for _, text in sorted(found[node])) or (name_in(node.value),)
        return {node: self._labels[node] for node in wanted}

    def answers(self, query: Query) -> list[tuple[str, str]]:
        """Each with its text to show and its value: an IRI, a literal, a count, or true or false."""
        if query.form == "ask":
            return [("yes", "true") if self.query(str(query)) else ("no", "false")]
        terms = [row[0] for row in self.query(f"{query} LIMIT {MOST_ANSWERS}")]
        labels = self.labels(term for term in terms if isinstance(term, NamedNode))
        texts = (
            labels[term][0] if term in labels else term.value if isinstance(term, Literal) else "(unnamed)"
            for term in terms
        )
        return sorted(zip(texts, (getattr(term, "value", str(term)) for term in terms), strict=True))
