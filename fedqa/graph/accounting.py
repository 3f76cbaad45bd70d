"""What a query makes of the question's classes, and what of the question it leaves out."""

from dataclasses import dataclass, replace

from pyoxigraph import NamedNode, Variable

from fedqa.graph.graph import NOT_ASKED_FOR
from fedqa.graph.linking import Linker, Mention
from fedqa.graph.query import Query, Term
from fedqa.graph.templates import Template
from fedqa.graph.words import ASKING, FILLERS

SUBCLASS = NamedNode("http://www.w3.org/2000/01/rdf-schema#subClassOf")
PHRASING = FILLERS | {"any", "common", "exist", "name", "number", "please", "show", "someone", "something"}
"""A query says the same without them."""


@dataclass(frozen=True)
class Filling:
    template: Template
    query: Query
    mentions: tuple[Mention, ...]
    """The entities first."""
    score: float
    is_sound: bool = True
    """If not, it answers another question."""
    ignored: tuple[str, ...] = ()
    """The question's words that the query has nothing for."""

    @property
    def entities(self) -> list[Mention]:
        return list(self.mentions[: len(self.template.entities)])

    @property
    def guessed(self) -> list[NamedNode]:
        """Entities that the question does not spell, and terms of whose labels it has little or nothing."""
        near = [entity.node for entity in self.entities if not entity.is_exact]
        return list(dict.fromkeys(near + [one.node for one in self.mentions if not one.is_named]))


def accounted(linker: Linker, filling: Filling) -> Filling:
    """With its ignored words, and unsound if they name something that bears on the answer."""
    ruled_out = []
    for kind in linker.classes:
        if linker.content([kind]).isdisjoint(linker.content(filling.mentions)):
            terms = _described(linker, filling, kind)
            if classed := _of_class(linker, filling, kind, terms):
                filling = classed
            elif all(linker.graph.holds(f"{_matches(filling.query)} {term} a ?class") for term in terms):
                ruled_out.append(kind)
    taken = linker.content(filling.mentions)
    free = [place for place, word in enumerate(linker.words) if place not in taken and word not in PHRASING]
    named = [entity for entity in linker.entities if entity.is_exact]
    named += _further_predicates(linker, filling) if free else []
    return replace(
        filling,
        is_sound=filling.is_sound and linker.content(named + ruled_out).isdisjoint(free),
        ignored=tuple(dict.fromkeys(linker.words[place] for place in free)),
    )


def _further_predicates(linker: Linker, filling: Filling) -> list[Mention]:
    """Those that its terms have too, and that the words left over name in full."""
    query, predicate, taken = filling.query, Variable("p"), linker.content(filling.mentions)
    terms = (*filling.template.variables, *(entity.node for entity in filling.entities))
    sides = " UNION ".join(f"{{ {term} ?p ?any }} UNION {{ ?any ?p {term} }}" for term in terms)
    nodes = {node for (node,) in linker.graph.choices((predicate,), f"{_matches(query)} {sides}")}
    nodes -= {*NOT_ASKED_FOR, *(mention.node for mention in filling.mentions)}
    return [one for one in linker.named(nodes) if taken.isdisjoint(one.marks)]


def _described(linker: Linker, filling: Filling, kind: Mention) -> list[Term]:
    """What a class may be said of: "which film" is a variable, and "the film Winter Ferry" an entity."""
    start, end, variables = min(kind.marks), max(kind.marks), filling.template.variables
    if variables and not ASKING.isdisjoint(linker.words[:start][-1:]):
        return list(variables)
    beside = (one for one in filling.entities if not one.marks.keys().isdisjoint(range(start - 1, end + 4)))
    return [*variables, *(entity.node for entity in (beside if variables else filling.entities))]


def _of_class(linker: Linker, filling: Filling, kind: Mention, terms: list[Term]) -> Filling | None:
    """As it is if one of the terms is always of the class, or else narrowed to the matches where one is."""
    query, mentions = filling.query, (*filling.mentions, kind)
    for term in terms:
        if not linker.graph.holds(
            f"{_matches(query)} FILTER NOT EXISTS {{ {term} a/{SUBCLASS}* {kind.node} }}"
        ):
            return replace(filling, mentions=mentions)
    for term in terms:
        narrowed = query.with_class(term, kind.node)
        if isinstance(term, Variable) and linker.graph.holds(narrowed.body):
            return replace(filling, query=narrowed, mentions=mentions)
    return None


def _matches(query: Query) -> str:
    """A yes-or-no query need not hold for its entities to have their classes."""
    return "" if query.form == "ask" else f"{query.body} ."
