import pytest

from fedqa.asked import checked
from fedqa.errors import InputError


@pytest.mark.parametrize(
    "text, cause",
    [(" \n", "empty"), (None, "not text"), ("Who won?!", "9 characters, over"), ("caf\udce9?", "UTF-8")],
)
def test_what_no_tokenizer_could_read_is_refused(text, cause):
    with pytest.raises(InputError, match=f"the question .*{cause}"):
        checked(text, "the question", 8)
