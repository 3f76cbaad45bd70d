"""Finding the graph's entities, predicates and classes in a question, by their labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pyoxigraph import NamedNode

from fedqa.graph.graph import Graph
from fedqa.graph.words import Marks, align, likeness, words_of

MOST_MENTIONS = 6
LEAST_SHARE = 0.3
"""Of an entity's label, that a question must have."""
NAMED_SHARE = 0.6
"""Of any label, from which it is more than a guess."""
QUALIFIER = re.compile(r" ?\(.*|, .*")
"""Questions often leave it out: "Paris, Texas" or "Mercury (planet)"."""


@dataclass(frozen=True)
class Mention:
    node: NamedNode
    marks: Marks
    share: float
    """Of its label, that the question has."""

    @property
    def is_named(self) -> bool:
        return self.share >= NAMED_SHARE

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
            found = [mention for label in labels for mention in self._spans(node, label)]
            while found:  # the words of one may stand twice, as in "Is Angola Avante the anthem of Angola?"
                mentions.append(max(found, key=lambda one: (one.worth, min(one.marks) - max(one.marks))))
                found = [
                    one
                    for one in found
                    if one.worth == mentions[-1].worth and one.marks.keys().isdisjoint(mentions[-1].marks)
                ]
        named = {place for mention in mentions if mention.is_named for place in mention.marks}
        mentions = [mention for mention in mentions if mention.is_named or mention.marks.keys() - named]
        return sorted(mentions, key=lambda mention: (-mention.worth, mention.node.value))[:MOST_MENTIONS]

    def term(self, node: NamedNode, taken: Iterable[int]) -> Mention:
        """A predicate or class among the words that are not taken. Its words may stand anywhere."""
        free = sorted(set(range(len(self.words))).difference(taken))
        labels = self.graph.labels([node])[node]
        found = (Mention(node, *align(words_of(label), self.words, free)) for label in labels)
        return max(found, key=lambda mention: mention.worth)

    def _spans(self, node: NamedNode, label: str) -> Iterable[Mention]:
        """An entity's words stand together."""
        whole = words_of(label)
        core = words_of(QUALIFIER.sub("", label)) or whole
        for start in self._places_of(whole):
            places = range(start, min(start + len(whole) + 1, len(self.words)))
            marks, share = align(whole, self.words, places)
            if marks and (share := max(share, 0.9 * align(core, self.words, places)[1])) >= LEAST_SHARE:
                yield Mention(node, marks, share)

    def _places_of(self, label: Sequence[str]) -> list[int]:
        own = (*label, "".join(label))
        return [place for place, word in enumerate(self.words) if any(likeness(one, word) for one in own)]
