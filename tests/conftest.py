import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

import fedqa
from clients.node import Node
from experiments.engines.local import send_to
from experiments.tiny import build_backbone
from experiments.tiny_words import build_pipeline
from fedqa.experiment import load_settings
from fedqa.payload import Payload
from strategies import loop

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def backbone_of(tmp_path_factory):
    """The folder of a tiny random backbone of a family, built once."""
    root = tmp_path_factory.mktemp("backbones")

    def folder(family, head=True):
        path = root / f"{family}-{head}"
        return path if path.exists() else build_backbone(family, path, head)

    return folder


@pytest.fixture(scope="session")
def tiny_backbone(backbone_of):
    return backbone_of("roberta")


@pytest.fixture(scope="session")
def words(tmp_path_factory):
    """The folder of a tiny spaCy pipeline."""
    return str(build_pipeline(tmp_path_factory.mktemp("words")))


@pytest.fixture(scope="session")
def tiny_changes(tiny_backbone, tmp_path_factory):
    """Settings for a run of a second or two on the sample corpus."""
    return {
        "backbone": os.fspath(tiny_backbone),
        "rounds": 2,
        "threads": 1,
        "data.max_train": 2,
        "data.max_val": 1,
        "data.max_test": 2,
        "cache.folder": os.fspath(tmp_path_factory.mktemp("cache")),
    }


@pytest.fixture(scope="session")
def finish():
    """Runs with the last round as the best, so that a random backbone's patch is not the empty one."""

    def run(folder, changes):
        with pytest.MonkeyPatch.context() as patched:
            patched.setattr("strategies.loop.Server._best", lambda server: max(0, len(server.rounds) - 1))
            fedqa.run(out=folder, set=changes)
        return folder

    return run


@pytest.fixture
def run(tiny_changes, tmp_path, monkeypatch):
    """Runs into a named folder; `run.traffic` holds the last run's (client, request, reply)."""
    monkeypatch.setattr(loop, "write_run_report", lambda folder: None)

    def start(name="run", tamper=lambda client, request, reply: reply, **changes):
        settings, start.traffic = load_settings(changes=tiny_changes | changes), []
        deliver = send_to(Node(settings, tmp_path / name))

        def send(requests):
            for client, request in requests:
                (reply,) = deliver([(client, request)])
                start.traffic.append((client, request, reply))
                yield tamper(client, Payload.decode(request), reply)

        summary = loop.federate(send, settings, tmp_path / name)
        return {key: value for key, value in summary.items() if key not in ("seconds", "bytes_wasted")}

    return start


class Marked:
    """Two clients' files, with a marker in every passage, question and answer."""

    MARKERS = (b"zqxpassage", b"zqxquestion", b"zqxanswer")

    def __init__(self, folder):
        folder.mkdir()
        self.files = {name: folder / f"{name}.jsonl" for name in ("north", "south")}
        for name, path in self.files.items():
            rows = [
                {
                    "dialogue": f"{name}{number}",
                    "passage": f"In the {name}, zqxpassage {number} says zqxanswer one and zqxanswer two.",
                    "question": f"What is zqxquestion {turn}?",
                    "answer": f"zqxanswer {turn}",
                }
                for number in range(4)
                for turn in ("one", "two")
            ]
            path.write_text("\n".join(map(json.dumps, rows)))

    def shows(self, content):
        return any(marker in content.lower() for marker in self.MARKERS)

    def holders(self, root):
        """The files under `root` that show a marker, the data's own aside; for a client's, its folder."""
        files = (path for path in root.rglob("*") if path.is_file() and path not in self.files.values())
        return {
            next((folder for folder in path.parents if folder.parent.name == "clients"), path)
            for path in files
            if self.shows(path.read_bytes())
        }


@pytest.fixture
def marked(tmp_path):
    return Marked(tmp_path / "private-data")


@pytest.fixture(scope="session")
def results():
    """The files of a run folder that must come out the same, however it ran."""

    def read(folder):
        kept = [
            "ledger.csv",
            "rounds.csv",
            "server/weights-*",
            "clients/*/predictions.jsonl",
            "clients/*/model.bin",
        ]
        return {
            path.relative_to(folder): path.read_bytes() for pattern in kept for path in folder.glob(pattern)
        }

    return read
