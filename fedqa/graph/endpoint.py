"""A graph behind a SPARQL endpoint that the user names."""

import http.client
import re
import urllib.request
from typing import Any
from urllib.parse import urlencode, urlsplit

from pyoxigraph import Literal, NamedNode, QueryBoolean, QueryResultsFormat, parse_query_results

from fedqa.errors import InputError, RunError
from fedqa.graph.graph import LABELLING, NODES_IN_A_QUERY, Graph
from fedqa.graph.words import FILLERS, WORD, number_in, singulars

TIMEOUT_SECONDS = 30
REPLY_BYTES = 50_000_000
LONGEST_NAME = 8
"""In words."""


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        """Only the address that the user named is asked."""


class Endpoint(Graph):
    """Queries go by the protocol's query operation, which cannot update."""

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            parts = urlsplit(url)
            is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_usable = False
        if not is_usable or "@" in parts.netloc:
            raise InputError("the endpoint must be an http:// or https:// address, without a user name")
        self.url = url

    def query(self, sparql: str) -> Any:
        accepted = {"Accept": QueryResultsFormat.JSON.media_type, "User-Agent": "fedqa"}
        request = urllib.request.Request(self.url, urlencode({"query": sparql}).encode(), accepted)
        try:
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS) as response:
                content = response.read(REPLY_BYTES + 1)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise RunError(f"{self.url}: the query failed: {error}") from error
        if len(content) > REPLY_BYTES:
            raise RunError(f"{self.url}: the reply is over the limit of {REPLY_BYTES:,} bytes")
        try:
            # It also refuses an IRI that would not be safe to put into the next query.
            result = parse_query_results(content, QueryResultsFormat.JSON)
            rows = [] if isinstance(result, QueryBoolean) else list(result)
        except SyntaxError as error:
            raise RunError(f"{self.url}: the reply is no SPARQL result in JSON: {error.msg}") from error
        is_ask = sparql.startswith("ASK")
        if isinstance(result, QueryBoolean) != is_ask or not all(_is_whole(row, sparql) for row in rows):
            raise RunError(f"{self.url}: the reply does not answer the query")
        return result if is_ask else rows

    def named_like(self, question: str) -> list[NamedNode]:
        """Those with a label that is a phrase of the question: SPARQL has no index for anything looser."""
        is_entity = "FILTER NOT EXISTS { ?any ?node ?thing } FILTER NOT EXISTS { ?member a ?node }"
        return self._labelled(_phrases(question), is_entity)

    def classes_like(self, question: str) -> list[NamedNode]:
        phrases = {one for phrase in _phrases(question) for one in singulars(phrase)}
        return self._labelled(phrases, "FILTER EXISTS { ?member a ?node }")

    def _labelled(self, phrases: set[str], condition: str) -> list[NamedNode]:
        labels = [Literal(phrase, language=tag) for phrase in sorted(phrases) for tag in (None, "en")]
        nodes = []
        for first in range(0, len(labels), NODES_IN_A_QUERY):
            values = " ".join(map(str, labels[first : first + NODES_IN_A_QUERY]))
            rows = self.query(
                f"SELECT DISTINCT ?node WHERE {{ VALUES ?label {{ {values} }} {LABELLING} "
                f"?node ?labelling ?label {condition} }} LIMIT {NODES_IN_A_QUERY}"
            )
            nodes += [row[0] for row in rows if isinstance(row[0], NamedNode)]
        return nodes


def _is_whole(row: Any, sparql: str) -> bool:
    """Each query here binds all that it selects."""
    selected = re.findall(r"\?(\w+)", sparql.partition(" WHERE ")[0].rpartition(" AS ")[2])
    return all(row[name] is not None for name in selected)


def _phrases(question: str) -> set[str]:
    """Each run of words, as typed and as labels are usually cased."""
    words, phrases = list(WORD.finditer(question)), set()
    for start, first in enumerate(words):
        for last in words[start : start + LONGEST_NAME]:
            if (word := last[0].casefold()) in FILLERS and not number_in(word):
                continue
            typed = " ".join(question[first.start() : last.end()].split())
            typed += ")" * (typed.count("(") > typed.count(")"))
            titled = WORD.sub(lambda word: word[0] if word[0] in FILLERS else word[0].capitalize(), typed)
            phrases |= {typed, typed.lower(), typed[0].upper() + typed[1:], titled[0].upper() + titled[1:]}
    return phrases
