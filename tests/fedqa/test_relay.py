import pytest

from fedqa.errors import InputError, RunError
from fedqa.relay import Relay
from fedqa.seam import WorkerDied


def test_the_launcher_hears_each_whole_line_once(tmp_path):
    launcher = Relay(tmp_path)
    assert launcher.new_lines() == ""
    with Relay(tmp_path).reporting() as progress:
        print("één\ntw", end="", file=progress, flush=True)
        assert launcher.new_lines() == "één\n"
        print("ee", file=progress)
        assert launcher.new_lines() == "twee\n"
        assert not launcher.has_outcome()
    assert launcher.has_outcome()
    launcher.raise_failure()


@pytest.mark.parametrize(
    ("raised", "heard"),
    [(InputError, InputError), (WorkerDied, WorkerDied), (RunError, RunError), (OSError, RunError)],
)
def test_a_failure_keeps_its_kind_and_message(tmp_path, raised, heard):
    with pytest.raises(raised), Relay(tmp_path).reporting():
        raise raised("the cause")
    with pytest.raises(heard, match="the cause"):
        Relay(tmp_path).raise_failure()
