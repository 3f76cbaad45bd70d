import pytest

from fedqa.errors import InputError
from fedqa.scores.predictions import Prediction, read_predictions

QUAC_LINE = '{"qid": ["q"], "best_span_str": ["fox"], "yesno": ["x"], "followup": ["y"]}'


@pytest.mark.parametrize(
    ("text", "format_", "predictions"),
    [
        ('\ufeff{"q": "fox", "id": ""}', "squad", [Prediction("q", "fox"), Prediction("id", "")]),
        ('[{"id": "s", "turn_id": 2, "answer": "fox"}]', "coqa", [Prediction("2", "fox", "s")]),
        (f"{QUAC_LINE}\r\n\r\n{QUAC_LINE}", "quac", [Prediction("q", "fox", acts=("x", "y"))] * 2),
        ('{"dialogue": "s", "id": "2", "answer": ""}', "fedqa", [Prediction("2", "", "s")]),
    ],
)
def test_the_format_is_told_from_the_content(tmp_path, text, format_, predictions):
    (tmp_path / "answers").write_bytes(text.encode())
    assert read_predictions(tmp_path / "answers") == (format_, predictions)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b" []", "holds no predictions"),
        (b"\xff\xfe{", "UTF-8"),
        (b"[" * 100_000, "not JSON"),
        (QUAC_LINE.encode() + b"\n{oops", "line 2"),
        (b'[{"id": "s", "turn_id": 1, "answer": ""}, {"id": "s", "turn_id": 2}]', "record 2, 'answer'"),
        (b'{"q": null}', "'q': Input should be a valid string"),
        (b"[3]", "record 1"),
        (QUAC_LINE.replace('["q"]', '["q", "r"]').encode(), "differ in length"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "answers").write_bytes(content)
    with pytest.raises(InputError, match=f"answers.*{cause}"):
        read_predictions(tmp_path / "answers")
