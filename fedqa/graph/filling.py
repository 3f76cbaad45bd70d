"""Filling the likeliest templates, so that the query accounts for as much of the question as it can.

Entities come from the question. The graph then says which predicates and classes go with them, so a slot is
only ever filled with one of its IRIs.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations, product

from pyoxigraph import Variable

from fedqa.graph.accounting import SUBCLASS, Filling, accounted
from fedqa.graph.direction import is_backwards
from fedqa.graph.graph import NOT_ASKED_FOR, Graph
from fedqa.graph.linking import Linker, Mention
from fedqa.graph.query import ANSWER, MIDDLE, TYPE, Query, written
from fedqa.graph.templates import Template, template_of
from fedqa.graph.words import words_of

TEMPLATES_TRIED = 5
FILLINGS_KEPT = 3
TEMPLATE_WEIGHT = 0.5
"""What a template that is e times as likely is worth, in words of the question."""
GUESS_COST = 0.3
"""Of a predicate that no word of the question stands for."""
UNTRUE_COST = 0.2
"""Of a yes-or-no query that does not hold: most questions ask for what is so."""
REVERSED_COST = 0.25
"""Of one whose entities have its predicate only the other way round."""
LEAST_CLASS_SHARE = 0.4
OTHERS = frozenset({"else", "other", "others"})
BARE = frozenset(
    words_of(
        "a all an are count exist give how is list many me name number of show the there was were what which"
    )
)
"""All that a question about a class alone has beside it."""


def fill(graph: Graph, question: str, chances: Mapping[Template, float]) -> Filling | None:
    """None if nothing in the graph fits, or if what fits best answers another question."""
    linker, likeliest = Linker(graph, question), sorted(chances, key=lambda template: -chances[template])
    fillings = [
        replace(filling, score=filling.score + TEMPLATE_WEIGHT * math.log(chances[template] + 1e-9))
        for template in likeliest[:TEMPLATES_TRIED]
        if template.form == likeliest[0].form  # a list is no answer to "how many"
        for filling in _fillings(linker, template)
    ]
    if not fillings:
        return None
    best = _finished(linker, fillings)[0]
    if best.is_sound:
        return best
    # Another may stand in only if it drops none of the words, and guesses nothing more.
    words, guessed = linker.content(best.mentions), set(best.guessed)
    rivals = [one for one in fillings if one.is_sound and guessed.issuperset(one.guessed)]
    finished = _finished(linker, rivals)
    return next((one for one in finished if one.is_sound and words <= linker.content(one.mentions)), None)


def _fillings(linker: Linker, template: Template) -> Iterator[Filling]:
    for chosen in permutations(linker.entities, len(template.entities)):
        if len(chosen) == 1 or chosen[0].marks.keys().isdisjoint(chosen[1].marks):
            yield from _with_predicates(linker, template, chosen)
    yield from _class_only(linker, template)


def _finished(linker: Linker, fillings: Sequence[Filling]) -> list[Filling]:
    """The best few, with their classes."""
    kept = sorted(fillings, key=_rank)[:FILLINGS_KEPT]
    return sorted((accounted(linker, _with_class(linker, filling)) for filling in kept), key=_rank)


def _class_only(linker: Linker, template: Template) -> Iterator[Filling]:
    """For "Which films are there?" and "Is Winter Ferry a film?", if the question says no more than that."""
    if len(template.patterns) > 1 or template.patterns[0][0] == template.entities[-1]:
        return
    for kind, entities in product(linker.classes, permutations(linker.entities, len(template.entities) - 1)):
        mentions = (*entities, kind)
        query = Query(template.form, ((entities[0].node if entities else ANSWER, TYPE, kind.node),))
        filling = Filling(template, query, mentions, sum(mention.worth for mention in mentions))
        rest = {word for place, word in enumerate(linker.words) if place not in _taken(mentions)}
        is_whole = _taken(entities).isdisjoint(kind.marks) and rest <= BARE
        # The query would miss the members of a subclass.
        if is_whole and not linker.graph.holds(f"?narrower {SUBCLASS} {kind.node}"):
            yield filling


def _taken(mentions: Sequence[Mention]) -> set[int]:
    return {place for mention in mentions for place in mention.marks}


def _rank(filling: Filling) -> tuple[float, str]:
    return -round(filling.score, 9), str(filling.query)


def _with_predicates(linker: Linker, template: Template, entities: Sequence[Mention]) -> Iterator[Filling]:
    slots = {slot: entity.node for slot, entity in zip(template.entities, entities, strict=True)}
    patterns = template.fill(slots)
    choices = dict.fromkeys(linker.graph.choices(template.predicates, written(patterns)), 0.0)
    if template.form == "ask":  # it may well be untrue, so any predicate that either entity has will do
        (subject, predicate, value), other = patterns[0], Variable("other")
        halves = {(subject, predicate, other): UNTRUE_COST, (other, predicate, value): UNTRUE_COST}
        halves |= {(value, predicate, other): REVERSED_COST, (other, predicate, subject): REVERSED_COST}
        for half, cost in halves.items():
            choices = (
                dict.fromkeys(linker.graph.choices(template.predicates, written((half,))), cost) | choices
            )
    for predicates, cost in choices.items():
        query = Query(
            template.form, template.fill(slots | dict(zip(template.predicates, predicates, strict=True)))
        )
        if template_of(query) != template or not NOT_ASKED_FOR.isdisjoint(predicates):
            continue
        mentions = list(entities)
        for predicate in predicates:
            mentions.append(linker.term(predicate, _taken(mentions)))
        is_sound = not _has_backwards_pattern(linker, query, entities, mentions[len(entities) :])
        if template.form == "ask" and not is_sound:  # the other way round is among the choices
            continue
        if is_sound and len(predicates) == 1 and MIDDLE in template.variables:
            query, mentions = _there_and_back(linker, query, mentions)
            is_sound = linker.graph.holds(replace(query, other_than=entities[0].node).body)
        score = sum(mention.worth if mention.marks else -GUESS_COST for mention in mentions) - cost
        yield Filling(template, query, tuple(mentions), score, is_sound)


def _has_backwards_pattern(
    linker: Linker, query: Query, entities: Sequence[Mention], predicates: Sequence[Mention]
) -> bool:
    return any(
        is_backwards(
            linker,
            pattern,
            predicate,
            [one for one in entities if one.node in pattern],
            len(query.patterns) == 1,
        )
        for pattern in query.patterns
        for predicate in predicates
        if predicate.node == pattern[1]
    )


def _there_and_back(linker: Linker, query: Query, mentions: list[Mention]) -> tuple[Query, list[Mention]]:
    """For `?x p E . ?x p ?uri`. The second `p` needs a word of its own, for which "else" will do."""
    entity, predicate = mentions
    again, taken = linker.term(predicate.node, _taken(mentions)), _taken(mentions)
    for place, word in enumerate(linker.words):
        if word in OTHERS and place not in taken:
            again = Mention(predicate.node, again.marks | {place: 1}, max(again.share, predicate.share))
            query = replace(query, other_than=entity.node)
    return query, [*mentions, again]


def _with_class(linker: Linker, filling: Filling) -> Filling:
    """With a class of one of its variables, if the question names one."""
    best, query, kind = filling, filling.query, Variable("class")
    names = _taken(filling.entities)
    for variable in filling.template.variables:
        for (node,) in linker.graph.choices((kind,), f"{query.body} . {variable} a {kind}"):
            # It may share a word with a predicate, as in "Which river's mouth…", but that counts once.
            if (mention := linker.term(node, names)).share >= LEAST_CLASS_SHARE:
                gain = linker.term(node, _taken(filling.mentions)).worth + 0.01 * mention.worth
                option = replace(
                    filling,
                    query=query.with_class(variable, node),
                    mentions=(*filling.mentions, mention),
                    score=filling.score + gain,
                )
                best = min(best, option, key=_rank)
    return best
