"""Filling the likeliest templates, so that the query accounts for as much of the question as it can.

Entities come from the question. The graph then says which predicates and classes go with them, so a slot is
only ever filled with one of its IRIs.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from pyoxigraph import NamedNode, Variable

from fedqa.graph.direction import is_backwards
from fedqa.graph.graph import LABELS, Graph
from fedqa.graph.linking import Linker, Mention
from fedqa.graph.query import TYPE, Pattern, Query, written
from fedqa.graph.templates import Template, template_of

TEMPLATES_TRIED = 5
FILLINGS_KEPT = 3
MOST_CHOICES = 2_000
"""Of predicates or classes, for one template with its entities."""
TEMPLATE_WEIGHT = 0.5
"""What a template that is e times as likely is worth, in words of the question."""
GUESS_COST = 0.3
"""Of a predicate that no word of the question stands for."""
UNTRUE_COST = 0.2
"""Of a yes-or-no query that does not hold: most questions ask for what is so."""
REVERSED_COST = 0.25
"""Of one whose entities have its predicate only the other way round."""
LEAST_CLASS_SHARE = 0.4
NOT_ASKED_FOR = frozenset({*LABELS, TYPE})


@dataclass(frozen=True)
class Filling:
    template: Template
    query: Query
    mentions: tuple[Mention, ...]
    score: float

    @property
    def guessed(self) -> list[NamedNode]:
        """Those of whose labels the question has little or nothing."""
        return [mention.node for mention in self.mentions if not mention.is_named]


def fill(graph: Graph, question: str, chances: Mapping[Template, float]) -> Filling | None:
    """None if the question names nothing in the graph that one of the templates could start from."""
    linker = Linker(graph, question)
    entities, likeliest = linker.entities(), sorted(chances, key=lambda template: -chances[template])
    fillings = [
        replace(filling, score=filling.score + TEMPLATE_WEIGHT * math.log(chances[template] + 1e-9))
        for template in likeliest[:TEMPLATES_TRIED]
        if template.form == likeliest[0].form  # a list is no answer to "how many"
        for chosen in permutations(entities, len(template.entities))
        if len(chosen) == 1 or chosen[0].marks.keys().isdisjoint(chosen[1].marks)
        for filling in _with_predicates(linker, template, chosen)
    ]
    classed = (_with_class(linker, filling) for filling in sorted(fillings, key=_rank)[:FILLINGS_KEPT])
    return min(classed, key=_rank, default=None)


def _taken(mentions: Sequence[Mention]) -> set[int]:
    return {place for mention in mentions for place in mention.marks}


def _rank(filling: Filling) -> tuple[float, str]:
    return -round(filling.score, 9), str(filling.query)


def _with_predicates(linker: Linker, template: Template, entities: Sequence[Mention]) -> Iterator[Filling]:
    slots = {slot: entity.node for slot, entity in zip(template.entities, entities, strict=True)}
    patterns = template.fill(slots)
    choices = dict.fromkeys(_choices(linker.graph, template.predicates, patterns), 0.0)
    if template.form == "ask":  # it may well be untrue, so any predicate that either entity has will do
        (subject, predicate, value), other = patterns[0], Variable("other")
        halves = {(subject, predicate, other): UNTRUE_COST, (other, predicate, value): UNTRUE_COST}
        halves |= {(value, predicate, other): REVERSED_COST, (other, predicate, subject): REVERSED_COST}
        for half, cost in halves.items():
            choices = dict.fromkeys(_choices(linker.graph, template.predicates, (half,)), cost) | choices
    for predicates, cost in choices.items():
        query = Query(
            template.form, template.fill(slots | dict(zip(template.predicates, predicates, strict=True)))
        )
        if template_of(query) != template or not NOT_ASKED_FOR.isdisjoint(predicates):
            continue
        mentions = list(entities)
        for predicate in predicates:
            mentions.append(linker.term(predicate, _taken(mentions)))
        if template.form == "ask" and is_backwards(linker, *mentions):
            continue
        score = sum(mention.worth if mention.marks else -GUESS_COST for mention in mentions) - cost
        yield Filling(template, query, tuple(mentions), score)


def _with_class(linker: Linker, filling: Filling) -> Filling:
    """With a class of one of its variables, if the question names one."""
    best, query, kind = filling, filling.query, Variable("class")
    names = _taken(filling.mentions[: len(filling.template.entities)])
    for variable in filling.template.variables:
        for (node,) in _choices(linker.graph, (kind,), (*query.patterns, (variable, TYPE, kind))):
            # It may share a word with a predicate, as in "Which river's mouth…", but that counts once.
            if (mention := linker.term(node, names)).share >= LEAST_CLASS_SHARE:
                gain = linker.term(node, _taken(filling.mentions)).worth + 0.01 * mention.worth
                classed = Query(query.form, (*query.patterns, (variable, TYPE, node)))
                option = Filling(
                    filling.template, classed, (*filling.mentions, mention), filling.score + gain
                )
                best = min(best, option, key=_rank)
    return best


def _choices(
    graph: Graph, slots: Sequence[Variable], patterns: tuple[Pattern, ...]
) -> list[tuple[NamedNode, ...]]:
    """The IRIs for `slots` with which the patterns match."""
    sparql = (
        f"SELECT DISTINCT {' '.join(map(str, slots))} WHERE {{ {written(patterns)} }} LIMIT {MOST_CHOICES}"
    )
    rows = [tuple(row[slot] for slot in slots) for row in graph.query(sparql)]
    rows = [row for row in rows if all(isinstance(term, NamedNode) for term in row)]
    graph.labels(node for row in rows for node in row)  # in one query, and not in one for each
    return rows
