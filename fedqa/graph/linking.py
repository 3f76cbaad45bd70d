"""Finding the graph's entities, predicates and classes in a question, by their labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pyoxigraph import NamedNode

from fedqa.graph.graph import Graph
from fedqa.graph.words import Marks, align, likeness, words_of

MOST_MENTIONS = 5
LEAST_SHARE = 0.45
"""Of an entity's label, that a question must have."""
QUALIFIER = re.compile(r" ?\(.*|, .*")
"""Questions often leave it out: "Paris, Texas" or "Mercury (planet)"."""


@dataclass(frozen=True)
class Mention:
    node: NamedNode
    marks: Marks
    share: float
    """Of its label, that the question has."""

    @cached_property
    def worth(self) -> float:
        return sum(self.marks.values()) * self.share


class Linker:
    """For one question."""

    def __init__(self, graph: Graph, question: str) -> None:
        self.graph, self.question, self.words = graph, question, words_of(question)

    def entities(self) -> list[Mention]:
        """The likeliest first."""
        mentions = []
        for node, labels in self.graph.labels(self.graph.named_like(self.question)).items():
            if found := [mention for label in labels for mention in self._spans(node, label)]:
                mentions.append(max(found, key=lambda mention: mention.worth))
        return sorted(mentions, key=lambda mention: (-mention.worth, mention.node.value))[:MOST_MENTIONS]

    def term(self, node: NamedNode, taken: Iterable[int]) -> Mention:
        """A predicate or class among the words that are not taken. Its words may stand anywhere."""
        free = sorted(set(range(len(self.words))).difference(taken))
        labels = self.graph.labels([node])[node]
        found = (Mention(node, *align(words_of(label), self.words, free)) for label in labels)
        return max(found, key=lambda mention: mention.worth)

    def _spans(self, node: NamedNode, label: str) -> Iterable[Mention]:
        """An entity's words stand together."""
        whole, core = words_of(label), words_of(QUALIFIER.sub("", label))
        for start in self._places_of(whole):
            places = range(start, min(start + len(whole) + 1, len(self.words)))
            marks, share = align(whole, self.words, places)
            if core and (share := max(share, 0.9 * align(core, self.words, places)[1])) >= LEAST_SHARE:
                yield Mention(node, marks, share)

    def _places_of(self, label: Sequence[str]) -> list[int]:
        return [place for place, word in enumerate(self.words) if any(likeness(own, word) for own in label)]
