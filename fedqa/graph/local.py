"""A graph in memory, from an RDF file."""

import gzip
import heapq
import math
import zlib
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pyoxigraph import NamedNode, RdfFormat, Store

from fedqa.data.limits import FILE_BYTES, check_unpacked_size
from fedqa.errors import InputError
from fedqa.graph.graph import Graph
from fedqa.graph.query import TYPE
from fedqa.graph.words import FILLERS, words_of

SAMPLE_GRAPH = Path(__file__).parents[1] / "data" / "template" / "isles.ttl"
MOST_CANDIDATES = 40


class LocalGraph(Graph):
    """Its named graphs count as one."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store

    @classmethod
    def open(cls, path: str | Path) -> Self:
        path, store = Path(path).expanduser(), Store()
        is_zipped = path.suffix.lower() == ".gz"
        suffix = (path.with_suffix("") if is_zipped else path).suffix.lower()
        try:
            if not (form := RdfFormat.from_extension({".owl": "rdf"}.get(suffix, suffix[1:]))):
                raise InputError("unknown type of graph; save it as .ttl, .nt, .nq, .trig, .rdf or .jsonld")
            with gzip.open(path) if is_zipped else path.open("rb") as file:
                content = file.read(FILE_BYTES + 1)
            check_unpacked_size(len(content))
            store.load(content.removeprefix(b"\xef\xbb\xbf"), form, base_iri=path.resolve().as_uri())
            if not len(store):
                raise InputError("the graph is empty")
        except (InputError, SyntaxError, OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or getattr(error, "msg", error)
            raise InputError(f"{path}: {cause}") from None
        return cls(store)

    def query(self, sparql: str) -> Any:
        return self._store.query(sparql, use_default_graph_as_union=True)

    def named_like(self, question: str) -> list[NamedNode]:
        """Those of whose label the question has the most, by rare beginnings and endings of words."""
        names, postings = self._index
        found: dict[int, float] = defaultdict(float)
        for key in sorted(_keys(question)):
            for place in postings.get(key, ()):
                found[place] += math.log(1 + len(names) / len(postings[key]))
        best = heapq.nlargest(MOST_CANDIDATES, found, key=lambda place: found[place] ** 2 / names[place][1])
        return [names[place][0] for place in best]

    def classes_like(self, question: str) -> list[NamedNode]:
        return self._classes

    @cached_property
    def _classes(self) -> list[NamedNode]:
        kinds = {quad.object for quad in self._store.quads_for_pattern(None, TYPE, None)}
        return sorted((kind for kind in kinds if isinstance(kind, NamedNode)), key=str)

    @cached_property
    def _index(self) -> tuple[list[tuple[NamedNode, float]], dict[str, list[int]]]:
        """Each label's entity with the weight of all its keys, and the labels that have each key."""
        nodes, vocabulary = set(), set()
        for quad in self._store:
            nodes |= {quad.subject, quad.object}
            vocabulary |= {quad.predicate, quad.object} if quad.predicate == TYPE else {quad.predicate}
        entities = sorted((node for node in nodes - vocabulary if isinstance(node, NamedNode)), key=str)
        keyed = [(node, _keys(label)) for node, labels in self.labels(entities).items() for label in labels]
        counts, postings = Counter(key for _, keys in keyed for key in keys), defaultdict(list)
        for place, (_, keys) in enumerate(keyed):
            for key in keys:
                postings[key].append(place)
        rarity = {key: math.log(1 + len(keyed) / count) for key, count in counts.items()}
        return [(node, math.fsum(map(rarity.__getitem__, keys))) for node, keys in keyed], postings


def _keys(text: str) -> set[str]:
    """A word with one slip or another ending still has one of its two."""
    return {
        key for word in words_of(text) if word not in FILLERS for key in (f"{word[:4]}-", f"-{word[-4:]}")
    }
