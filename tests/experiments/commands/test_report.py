import json
import shutil

import pytest

from experiments.cli import main
from fedqa.data.sources import SAMPLE_CORPUS
from fedqa.files import read_json


@pytest.fixture(scope="module")
def run_folder(tmp_path_factory, tiny_changes):
    folder, changes = tmp_path_factory.mktemp("run"), tiny_changes | {"threads": 1}
    assert (
        main(["run", "--out", str(folder), *(f"--set={key}={value}" for key, value in changes.items())]) == 0
    )
    return folder


def test_every_page_is_redrawn_as_the_run_wrote_it(run_folder):
    pages = {path: path.read_bytes() for path in run_folder.rglob("report.html")}
    assert len(pages) == 4
    for path in pages:
        path.unlink()
    assert main(["report", str(run_folder)]) == 0
    assert {path: path.read_bytes() for path in pages} == pages


def test_a_client_folder_is_redrawn_by_itself(run_folder):
    page = run_folder / "clients" / "vet" / "report.html"
    page.unlink()
    assert main(["report", str(page.parent)]) == 0
    assert "Dialogues" in page.read_text(encoding="utf-8")


def test_the_reported_f1_is_what_fedqa_score_gives(run_folder, capsys):
    for name, client in read_json(run_folder / "summary.json")["clients"].items():
        predictions = run_folder / "clients" / name / "predictions.jsonl"
        assert main(["score", str(SAMPLE_CORPUS / f"{name}.json"), str(predictions), "--json"]) == 0
        figures = json.loads(capsys.readouterr().out)
        assert (figures["f1"], figures["turns"]) == (pytest.approx(client["f1"]), client["turns"]["test"])


def test_a_folder_without_a_run_is_bad_input(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 2
    assert "summary.json" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_a_sites_folder_redraws_its_own_clients(run_folder, tmp_path):
    shutil.copytree(run_folder / "clients/vet", tmp_path / "clients/vet", ignore=lambda *_: ["report.html"])
    assert main(["report", str(tmp_path)]) == 0
    assert list(tmp_path.rglob("report.html")) == [tmp_path / "clients/vet/report.html"]
