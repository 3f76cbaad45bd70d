"""Finding the graph's entities, predicates and classes in a question, by their labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pyoxigraph import NamedNode

from fedqa.graph.graph import Graph
from fedqa.graph.words import ARTICLES, FILLERS, Marks, align, likeness, number_in, singulars, words_of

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
    is_exact: bool = False
    """The question has the label word for word, but for case, accents and an opening article."""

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

    @cached_property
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
        # "Niger" is no guess for the words of "Nigeria", even if the graph knows more about it.
        exact = [self.content([mention]) for mention in mentions if mention.is_exact]
        mentions = [
            one for one in mentions if one.is_exact or not any(map(self.content([one]).issubset, exact))
        ]
        return sorted(mentions, key=lambda mention: (-mention.worth, mention.node.value))[:MOST_MENTIONS]

    @cached_property
    def classes(self) -> list[Mention]:
        return self.named(self.graph.classes_like(self.question))

    def named(self, nodes: Iterable[NamedNode]) -> list[Mention]:
        """Those classes or predicates that the question names in full, in the singular or the plural."""
        mentions = []
        for node, labels in self.graph.labels(nodes).items():
            for label in filter(None, map(words_of, labels)):
                for start in range(len(self.words) - len(label) + 1):
                    *first, last = self.words[start : start + len(label)]
                    if tuple(first) == label[:-1] and label[-1] in singulars(last):
                        mentions.append(
                            Mention(node, dict.fromkeys(range(start, start + len(label)), 1), 1, True)
                        )
        return mentions

    def content(self, mentions: Iterable[Mention]) -> set[int]:
        """The places of their words, without fillers."""
        return {place for mention in mentions for place in mention.marks if self.words[place] not in FILLERS}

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
            share = max(share, 0.9 * align(core, self.words, places)[1])
            if marks and share >= LEAST_SHARE and not self._has_another_number(whole, marks):
                yield Mention(node, marks, share, self._spells(whole, marks))

    def _spells(self, label: tuple[str, ...], marks: Marks) -> bool:
        name = label[1:] if label[0] in ARTICLES else label
        found = "".join(self.words[place] for place in sorted(marks))
        is_unbroken = max(marks) - min(marks) < len(marks)
        return is_unbroken and found in ("".join(label), "".join(name))

    def _has_another_number(self, label: tuple[str, ...], marks: Marks) -> bool:
        """Within the name or beside it, in place of one of the label's: "World War II" for "World War I"."""
        near = self.words[max(min(marks) - 1, 0) : max(marks) + 2]
        own, asked = (set(filter(None, map(number_in, words))) for words in (label, near))
        return bool(own - asked and asked - own)

    def _places_of(self, label: Sequence[str]) -> list[int]:
        own = (*label, "".join(label))
        return [place for place, word in enumerate(self.words) if any(likeness(one, word) for one in own)]
