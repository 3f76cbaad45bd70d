import json

import pytest

from experiments.cli import main


@pytest.fixture
def files(tmp_path):
    (tmp_path / "gold.csv").write_text(
        "id,domain,passage,question,reply\nq,[b]farm,A fox met a hen.,Who?,fox\nr,sea,A cod swam.,What?,cod\n"
    )
    (tmp_path / "answers.json").write_text('{"q": "the fox"}')
    return [str(tmp_path / "gold.csv"), str(tmp_path / "answers.json"), "--column", "answer=reply"]


def test_json_is_all_that_is_printed(files, capsys):
    assert main(["score", *files, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == 50


def test_the_table_names_each_domain_and_what_is_missing(files, capsys):
    assert main(["score", *files]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "[b]farm 100.00" in shown
    assert "overall 50.00" in shown
    assert "cover 1 of 2 gold turns; the others score 0" in shown
