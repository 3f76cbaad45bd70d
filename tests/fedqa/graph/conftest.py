import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from fedqa.graph.filling import fill
from fedqa.graph.local import SAMPLE_GRAPH, LocalGraph
from fedqa.graph.templates import merged_template


class Sparql(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.forms.append(form)
        status, content = self.server.reply or (
            200,
            self.server.store.query(form["query"][0]).serialize(format=QueryResultsFormat.JSON),
        )
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def ask():
    """The answers and guessed labels on a graph of these facts, or None. The likeliest template first."""

    def answered(facts, question, *numbers):
        store = Store()
        store.load(f"@prefix : <https://example.org/> . {facts} .", RdfFormat.TURTLE)
        graph = LocalGraph(store)
        chances = {merged_template(number): 0.1**place for place, number in enumerate(numbers)}
        if not (filling := fill(graph, question, chances)):
            return None
        guessed = [labels[0] for labels in graph.labels(filling.guessed).values()]
        return [text for text, _ in graph.answers(filling.query)], guessed

    return answered


@pytest.fixture
def server(monkeypatch):
    """A SPARQL endpoint on the loopback address, with the sample graph. `reply` replaces its answers."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Sparql) as own:
        own.store, own.forms, own.reply = Store(), [], None
        own.store.load(path=SAMPLE_GRAPH, format=RdfFormat.TURTLE)
        own.url = f"http://127.0.0.1:{own.server_port}/sparql"
        threading.Thread(target=own.serve_forever, args=(0.01,)).start()
        yield own
        own.shutdown()
