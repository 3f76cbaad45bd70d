import json

import pytest

from experiments.cli import main


@pytest.fixture
def folder(tmp_path):
    def rows(numbers):
        return "passage,question,said\n" + "".join(f"Box {n} is blue.,Colour?,blue\n" for n in numbers)

    (tmp_path / "hr.csv").write_text(
        rows(range(17)) + "A is red.,Hue?,RED\nB is red.,Hue?,\nC is red.,Is it?,yes\nD.,Hue?,pink\n"
    )
    (tmp_path / "it.csv").write_text(rows(range(15, 20)))
    return tmp_path


def check(capsys, *arguments):
    assert main(["data", "check", *map(str, arguments), "--column", "answer=said"]) == 0
    return capsys.readouterr().out


def test_json_gives_each_clients_figures(folder, capsys):
    figures = json.loads(check(capsys, folder, "--json"))
    expected = {
        "dialogues": 20,
        "turns": 20,
        "unanswerable": 1,
        "yes": 1,
        "repaired": 1,
        "dropped": 1,
        "passages_in_other_clients": 2,
        "weight": 12 / 15,
        "enough_to_calibrate": False,
    }
    assert {key: figures["clients"]["hr"][key] for key in expected} == expected
    assert [note["place"] for note in figures["files"][str(folder / "hr.csv")]["notes"]] == [
        "row 19",
        "row 22",
    ]


def test_text_lists_drops_by_file_and_row_and_offers_equal_weights(folder, capsys):
    text = check(capsys, folder)
    assert (
        "hr.csv\n  dropped: 1\n    the answer is not in its passage, and no span comes close (row 22)" in text
    )
    assert "80.0% of the average" in text
    assert "--set weighting=equal" in text
    equal = check(capsys, folder, "--set", "weighting=equal")
    assert "50.0% of the average" in equal
    assert "--set weighting=equal" not in equal


def test_repairs_follow_their_dialogues_through_a_partition(folder, capsys):
    text = check(capsys, folder, "--json", "--set", "data.partition=iid", "--set", "data.client_count=2")
    assert sorted(client["repaired"] for client in json.loads(text)["clients"].values()) == [0, 1]


def test_passages_that_official_splits_share_are_counted(folder, capsys):
    (folder / "study.toml").write_text('[data.clients.north]\ntrain = "hr.csv"\ntest = "it.csv"\n')
    figures = json.loads(check(capsys, folder / "study.toml", "--json"))
    assert figures["clients"]["north"]["passages_in_other_splits"] == 2


def test_a_client_too_small_to_run_is_still_described(tmp_path, capsys):
    (tmp_path / "one.csv").write_text("passage,question,said\nA cat.,Who?,\n")
    text = check(capsys, tmp_path)
    assert "1 passage, 1 dialogue, 1 turn" in text
    assert "the answer column may be empty: one." in text
    assert "A run would stop: client 'one' has too few passages" in text


def test_a_refused_file_exits_with_one_message(folder, capsys):
    assert main(["data", "check", str(folder), "--json"]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert "hr.csv: there is no answer column" in error
