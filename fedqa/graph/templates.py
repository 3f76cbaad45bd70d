"""The 15 templates of Athreya et al. (2021), under LC-QuAD's numbers. Each may also restrict a class."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

from pyoxigraph import Variable

from fedqa.graph.query import ANSWER, MIDDLE, TYPE, Form, Pattern, Query, Term


@dataclass(frozen=True)
class Template:
    number: int
    form: Form
    shape: str
    """Its patterns. E and F are slots for entities, and p and q for predicates."""

    @cached_property
    def patterns(self) -> tuple[Pattern, ...]:
        """With a variable for each slot."""
        terms = [Variable(word.removeprefix("?")) for word in self.shape.split() if word != "."]
        return tuple(zip(terms[::3], terms[1::3], terms[2::3], strict=True))

    @cached_property
    def entities(self) -> tuple[Variable, ...]:
        return self._present("E", "F")

    @cached_property
    def predicates(self) -> tuple[Variable, ...]:
        return self._present("p", "q")

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return self._present(str(ANSWER), str(MIDDLE))

    def fill(self, slots: Mapping[Any, Term]) -> tuple[Pattern, ...]:
        terms = [slots.get(term, term) for pattern in self.patterns for term in pattern]
        return tuple(zip(terms[::3], terms[1::3], terms[2::3], strict=True))

    def fits(self, form: Form, patterns: tuple[Pattern, ...]) -> bool:
        if form != self.form or len(patterns) != len(self.patterns):
            return False
        for order in permutations(patterns):
            pairs = zip(sum(self.patterns, ()), sum(order, ()), strict=True)
            slots = {own: term for own, term in pairs if not isinstance(term, Variable)}
            if slots.keys() == {*self.entities, *self.predicates} and self.fill(slots) == order:
                return True
        return False

    def __str__(self) -> str:
        return f"{self.number}: {self.form} {{ {self.shape} }}"

    def _present(self, *words: str) -> tuple[Variable, ...]:
        return tuple(Variable(word.removeprefix("?")) for word in words if word in self.shape.split())


TEMPLATES = (
    Template(1, "select", "?uri p E"),
    Template(2, "select", "E p ?uri"),
    Template(3, "select", "E p ?x . ?x q ?uri"),
    Template(5, "select", "?x p E . ?x q ?uri"),
    Template(6, "select", "?x p E . ?uri q ?x"),
    Template(7, "select", "?uri p E . ?uri p F"),
    Template(8, "select", "?uri p E . ?uri q F"),
    Template(11, "select", "?x p E . ?x p ?uri"),
    Template(15, "select", "E p ?uri . F p ?uri"),
    Template(16, "select", "E p ?uri . F q ?uri"),
    Template(101, "count", "?uri p E"),
    Template(105, "count", "?x p E . ?x q ?uri"),
    Template(106, "count", "?x p E . ?uri q ?x"),
    Template(111, "count", "?x p E . ?x p ?uri"),
    Template(151, "ask", "E p F"),
)
"""In the order of a model's outputs."""


def template_of(query: Query) -> Template | None:
    """The one that fits with the fewest predicates: 7, not 8, if both of the query's are the same."""
    unclassed = tuple(pattern for pattern in query.patterns if not _is_class(pattern))
    patterns = unclassed or query.patterns  # a class may be all that is asked for
    fitting = [template for template in TEMPLATES if template.fits(query.form, patterns)]
    return min(fitting, key=lambda template: len(template.predicates), default=None)


def merged_template(number: int) -> Template | None:
    """For any of LC-QuAD's numbers: 3xx and 4xx add a class to xx and 1xx, and 152 mirrors 151."""
    number -= 300 * (300 < number < 500)
    return {template.number: template for template in TEMPLATES}.get(151 if number == 152 else number)


def _is_class(pattern: Pattern) -> bool:
    subject, predicate, kind = pattern
    return predicate == TYPE and isinstance(subject, Variable) and not isinstance(kind, Variable)
