"""Reading a plain query. Its patterns are Turtle but for the variables, so pyoxigraph reads them."""

import re

import pyoxigraph
from pyoxigraph import BlankNode, RdfFormat, Variable

from fedqa.graph.query import ANSWER, MIDDLE, TYPE, Form, Query, Term

_TOKEN = re.compile(r"""<[^<>\s]*>|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|\\.|(#.*)|[?$](\w+)""")
_PLAIN = re.compile(
    r"(?P<prologue>(?:PREFIX ?[^\s:]*: ?<[^>]*> ?|BASE ?<[^>]*> ?)*)"
    r"(?:ASK|SELECT ?(?:DISTINCT ?|REDUCED ?)?(?:_:(?P<select>\w+)|"
    r"\(? ?COUNT ?\( ?(?:DISTINCT ?)?\(? ?_:(?P<count>\w+)(?: ?\)){1,2}(?: ?AS _:\w+)?(?: ?\))?))"
    r" ?(?:WHERE ?)?\{(?P<body>.*)\}",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"(?<![\w.-])([A-Za-z][\w-]*):")


def is_query(text: str) -> bool:
    return bool(re.search(r"\b(SELECT|ASK|CONSTRUCT|DESCRIBE)\b", text, re.IGNORECASE)) and "{" in text


def parse_query(text: str) -> Query | None:
    """None for one that is not plain: with a filter, a union, an order, or more than two variables."""
    found = _PLAIN.fullmatch(" ".join(_TOKEN.sub(_as_turtle, text).split()))
    if not found:
        return None
    # Queries for a public endpoint often rely on its prefixes, and a shape does not depend on them.
    assumed = {prefix: f"{prefix}:" for prefix in _PREFIX.findall(found["body"])}
    assumed |= {"": "unnamed:", "rdf": TYPE.value.removesuffix("type")}
    prologue = "".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in assumed.items()) + found["prologue"]
    turtle = f"{prologue} {found['body'].rstrip(' .')} ."
    try:
        quads = list(pyoxigraph.parse(turtle, RdfFormat.TURTLE, lenient=True))
    except SyntaxError:
        return None
    form: Form = "select" if found["select"] else "count" if found["count"] else "ask"
    asked = found["select"] or found["count"]
    others = {term.value for quad in quads for term in quad.triple if isinstance(term, BlankNode)} - {asked}
    if len(others) > 1:
        return None
    variables: dict[str, Variable] = dict.fromkeys(others, MIDDLE) | {asked: ANSWER}

    def term(node: object) -> Term:
        return variables[node.value] if isinstance(node, BlankNode) else node  # type: ignore[return-value]

    patterns = ((term(quad.subject), quad.predicate, term(quad.object)) for quad in quads)
    return Query(form, tuple(dict.fromkeys(patterns)))


def _as_turtle(token: re.Match[str]) -> str:
    comment, variable = token.groups()
    return " " if comment else f" _:{variable} " if variable else token[0]
