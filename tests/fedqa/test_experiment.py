import pytest

from fedqa.errors import InputError
from fedqa.experiment import default_folder, load_settings, parse_changes


@pytest.mark.parametrize(
    "assignment, message",
    [
        ("round=3", "unknown setting 'round'; did you mean 'rounds'"),
        ("max_train=3", "did you mean 'data.max_train'"),
        ("date.max_val=3", "unknown setting 'date.max_val'; did you mean 'data.max_val'"),
        ("rounds=many", "rounds='many'"),
        ("history=some", "There are soft"),
        ("target=nan", "target"),
        ("data.test_share=0.9", "together must be below 1"),
        ("rounds", "expected KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(InputError, match=message):
        load_settings(changes=parse_changes([assignment]))


def test_changes_go_on_top_of_a_file_whose_paths_are_its_own(tmp_path):
    path = tmp_path / "study.toml"
    path.write_text('rounds = 2\nseed = 5\n[data]\npaths = ["a.json"]\nmax_val = 3\n', encoding="utf-8-sig")
    settings = load_settings(
        path, changes=parse_changes(["rounds=7", "data.max_test=1", "data.columns.answer=007"])
    )
    assert (settings.rounds, settings.seed, settings.data.max_val, settings.data.max_test) == (7, 5, 3, 1)
    assert settings.data.paths == (str(tmp_path / "a.json"),)
    assert settings.data.columns == {"answer": "007"}


def test_a_clients_name_may_hold_dots():
    settings = load_settings(changes={"data": {"clients": {"acme.com": {"train": "a.csv"}}}})
    assert list(settings.data.clients) == ["acme.com"]


def test_a_malformed_file_is_named_with_its_line(tmp_path):
    (tmp_path / "study.toml").write_text("seed = 1\nrounds = \n")
    with pytest.raises(InputError, match=r"study\.toml.*line 2"):
        load_settings(tmp_path / "study.toml")


def test_the_default_folder_follows_only_the_settings_that_cannot_change():
    usual, longer, other = (
        default_folder(load_settings(changes=c)) for c in ({}, {"rounds": 9}, {"seed": 1})
    )
    assert usual == longer != other
