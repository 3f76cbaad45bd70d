"""`fedqa run` and `fedqa.run`, as a user meets them."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import fedqa
from experiments.cli import main
from fedqa.experiment import setting_keys
from fedqa.files import read_json

ROOT = Path(__file__).parents[2]
HEAVY = ("torch", "transformers", "numpy", "pydantic", "flwr", "matplotlib")


def test_the_default_backbone_learns_and_uploads_at_most_55_kb(tmp_path):
    small = {"data.max_train": 6, "data.max_val": 2, "cache.folder": tmp_path / "cache"}
    summary = fedqa.run(out=tmp_path / "run", rounds=3, set=small)
    assert summary["macro_f1"] > summary["macro_untrained_f1"] + 8
    with (tmp_path / "run" / "ledger.csv").open() as file:
        uploads = [
            int(row["bytes"])
            for row in csv.DictReader(file)
            if (row["direction"], row["purpose"]) == ("up", "training")
        ]
    assert 40_000 < max(uploads) <= 55_000


def test_the_command_and_python_give_the_same_summary(tiny_changes, tmp_path):
    assert (
        main(["run", "--out", str(tmp_path / "cli"), *(f"--set={k}={v}" for k, v in tiny_changes.items())])
        == 0
    )
    from_python = fedqa.run(out=tmp_path / "python", set=tiny_changes)
    assert read_json(tmp_path / "cli" / "summary.json") | {"seconds": 0} == from_python | {"seconds": 0}


def test_hostile_names_and_markup_stay_text_inside_the_run_folder(tiny_changes, tmp_path):
    rows = [
        {
            "domain": domain,
            "passage": f"<script>Cat {n}</script> sat.",
            "question": "<b>Who?",
            "answer": f"Cat {n}",
        }
        for domain in ("../x", "=1+1", "-2")
        for n in range(3)
    ]
    (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = tmp_path / "inner" / "run"
    summary = fedqa.run(data=tmp_path / "data.jsonl", out=run, set=tiny_changes)
    assert list(run.parent.iterdir()) == [run]
    assert {path.name for path in (run / "clients").iterdir()} == set(summary["clients"]) > {"x"}
    for table in ("rounds.csv", "ledger.csv"):
        assert not re.search(r"(^|,)[=+@-]", (run / table).read_text(encoding="utf-8"), re.MULTILINE)
    pages = [page.read_text(encoding="utf-8") for page in run.glob("clients/*/report.html")]
    assert all("&lt;b&gt;Who?" in page and "<script" not in page for page in pages) and len(pages) == 3
    assert summary["history"] == "none", "single turns have no history"


@pytest.mark.parametrize(
    "content, arguments, message",
    [
        (None, "--data {file}", r"cats\.json.*[Nn]o such"),
        ('{"data": [\n}', "--data {file}", r"cats\.json.*line 2"),
        ('{"passage": "A cat.", "question": "Who?", "answer": "cat"}', "--data {file}", "'cats'.*passage"),
        (None, "--set round=2", "did you mean 'rounds'"),
        (None, "--set backbone=./no/such/folder", "backbone './no/such/folder' cannot be loaded"),
    ],
)
def test_bad_input_gives_one_message_and_leaves_nothing(tmp_path, capsys, content, arguments, message):
    file = tmp_path / "cats.json"
    if content:
        file.write_text(content)
    assert (
        main(["run", "--out", str(tmp_path / "run"), *(a.format(file=file) for a in arguments.split())]) == 2
    )
    (line,) = capsys.readouterr().err.splitlines()
    assert re.search(message, line)
    assert not (tmp_path / "run").exists()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "experiments.cli", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT).stderr
    assert "experiments.commands.options" in imports
    assert not [package for package in HEAVY if f" {package}" in imports]


def test_a_script_beside_its_own_clients_py_is_told_the_cause(tmp_path):
    (tmp_path / "clients.py").touch()
    result = subprocess.run(
        [sys.executable, "-c", "import fedqa; fedqa.run"], capture_output=True, cwd=tmp_path
    )
    assert b"clients.py hides FedQA's package" in result.stderr


def test_the_manual_lists_every_setting():
    listed = re.findall(
        r"^\| `([\w.]+)` \|", (ROOT / "docs/settings.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert listed == list(setting_keys())
