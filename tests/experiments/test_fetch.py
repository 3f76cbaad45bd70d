import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from experiments import fetch
from experiments.cli import main
from experiments.presets import resolve_settings
from fedqa.data.shards import load_shards
from fedqa.errors import InputError


def data_file(name):
    if name.endswith("-data.json"):
        query = "ASK { <a:box> <a:colour> <a:blue> }"
        rows = [
            {"corrected_question": f"Is box {n} of {name} blue?", "sparql_query": query} for n in range(20)
        ]
        return json.dumps(rows).encode()

    def record(number):
        passage = f"Box {number} of {name} is blue."
        if name.startswith("coqa"):
            turns = {"questions": [{"input_text": "Colour?"}], "answers": [{"input_text": "blue"}]}
            return {"source": f"domain{number % 5}", "story": passage, **turns}
        qas = [{"question": "Colour?", "answers": [{"text": "blue"}]}]
        return {"title": f"{name} {number // 2}", "paragraphs": [{"context": passage, "qas": qas}]}

    return json.dumps({"data": [record(number) for number in range(20)]}).encode()


def download(name):
    if not name.endswith(".zip"):
        return data_file(name)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for member in next(iter(fetch.DATA_SETS["doqa"].values())):
            archive.writestr(member, data_file(member))
    return content.getvalue()


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.fault
        content = b"<html>Please log in</html>" if fault == "login" else download(self.path[1:])
        self.send_response(404 if fault == "missing" else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:50] if fault == "cut" else content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "user_cache_path", lambda _: tmp_path)
    return tmp_path


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.fault = [], None
        server.fetch = lambda name: main(
            ["data", "fetch", name, "--mirror", f"http://127.0.0.1:{server.server_port}/"]
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("name", sorted(fetch.DATA_SETS))
def test_a_preset_validates_on_the_training_set_and_tests_on_the_whole_dev_set(mirror, name):
    with pytest.raises(InputError, match=f"run `fedqa data fetch {name}` first"):
        resolve_settings(name)
    assert mirror.fetch(name) == 0
    settings = resolve_settings(name)
    shards = load_shards(settings.data, settings.task)
    assert len(shards) == 5
    trained = [dialogue.group for shard in shards for dialogue in shard.train + shard.val]
    tested = [dialogue.group for shard in shards for dialogue in shard.test]
    assert ["train" in passage for passage in trained + tested] == [True] * 20 + [False] * 20


def test_what_is_in_the_cache_is_not_downloaded_again(mirror, cache):
    mirror.fetch("quac")
    (cache / "data" / "quac" / "val_v0.2.json").unlink()
    mirror.fetch("quac")
    assert mirror.requests == ["/train_v0.2.json", "/val_v0.2.json", "/val_v0.2.json"]


@pytest.mark.parametrize("name", ["quac", "doqa"])
@pytest.mark.parametrize(
    ("fault", "message"), [("cut", "broke off after 50"), ("missing", "404"), ("login", "not the data set")]
)
def test_a_failed_download_leaves_no_file(mirror, cache, capsys, name, fault, message):
    mirror.fault = fault
    assert mirror.fetch(name) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_preset_on_other_data_needs_no_download(tmp_path):
    data = resolve_settings("quac", [tmp_path / "mine.json"], {"data.client_count": 2}).data
    assert (data.clients, data.partition, data.client_count) == ({}, "article", 2)


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(InputError, match=r"neither an experiment file nor a preset \(.*coqa, doqa, .*squad2"):
        resolve_settings("coca")
