import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from fedqa.graph.local import SAMPLE_GRAPH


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
