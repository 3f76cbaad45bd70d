"""A plain query: a few triple patterns, and what is asked of them."""

from dataclasses import dataclass, replace
from typing import Literal as OneOf

from pyoxigraph import Literal, NamedNode, Variable

Form = OneOf["select", "count", "ask"]
Term = NamedNode | Literal | Variable
Pattern = tuple[Term, Term, Term]

ANSWER, MIDDLE = Variable("uri"), Variable("x")
TYPE = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
OPENINGS = {
    "select": f"SELECT DISTINCT {ANSWER}",
    "count": f"SELECT (COUNT(DISTINCT {ANSWER}) AS ?count)",
    "ask": "ASK",
}


@dataclass(frozen=True, eq=False)
class Query:
    """Two are equal if they have the same form and patterns, in any order."""

    form: Form
    patterns: tuple[Pattern, ...]
    other_than: NamedNode | None = None
    """No answer to "who else", though it matches the patterns."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Query) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __str__(self) -> str:
        return f"{OPENINGS[self.form]} WHERE {{ {self.body} }}"

    def with_class(self, term: Term, kind: NamedNode) -> "Query":
        return replace(self, patterns=(*self.patterns, (term, TYPE, kind)))

    @property
    def body(self) -> str:
        return written(self.patterns) + (
            f" FILTER ({ANSWER} != {self.other_than})" if self.other_than else ""
        )

    @property
    def _key(self) -> tuple[Form, frozenset[Pattern]]:
        return self.form, frozenset(self.patterns)


def written(patterns: tuple[Pattern, ...]) -> str:
    return " . ".join(" ".join(map(str, pattern)) for pattern in patterns)
