import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedqa.errors import InputError
from fedqa.files import write_json, write_json_lines
from fedqa.report.client import mark_answers, write_client_report
from fedqa.report.results import Prediction

PASSAGE = "A <i>red</i> fox met a hen."
ROW = {
    "dialogue": '"><script>',
    "turn": 1,
    "passage": 0,
    "question": "<script>Who?",
    "references": ["<script>fox"],
    "kind": "span",
    "answer": "<i>red</i> fox",
    "start": 2,
    "end": 16,
    "confidence": 0.9,
    "uncertainty": 0.1,
    "kept": True,
    "f1": 66.7,
    "counted": True,
}
ABSTAINED = ROW | {"turn": 2, "kind": "unanswerable", "answer": "", "start": None, "end": None, "kept": False}


@pytest.fixture
def page_of(tmp_path, client_scores):
    def page(rows, history="combined"):
        about = {"name": "<script>", "method": "hyper", "history": history, "round": 2}
        write_json(tmp_path / "scores.json", client_scores | about)
        write_json(tmp_path / "passages.json", [PASSAGE])
        write_json_lines(tmp_path / "predictions.jsonl", rows)
        return write_client_report(tmp_path).read_text(encoding="utf-8")

    return page


def test_the_page_shows_answers_in_their_passage_as_text(page_of):
    page = page_of([ROW, ABSTAINED | {"counted": False}])
    assert "A <mark>&lt;i&gt;red&lt;/i&gt; fox</mark><sup>1</sup> met a hen.</p>" in page
    assert "&lt;script&gt;fox" in page
    assert "<script" not in page
    assert page.index("<td>kept</td>") < page.index("<i>unanswerable</i>") < page.index("<td>left out</td>")
    assert "<td>(67)</td>" in page


def test_nothing_is_called_kept_where_no_answer_is_selected(page_of):
    assert "kept" not in page_of([ROW, ROW])
    gold = page_of([ROW, ABSTAINED], "gold")
    assert "kept" not in gold
    assert "unrealistic" in gold


def test_a_row_without_its_passage_is_one_error(page_of):
    with pytest.raises(InputError, match=r"line 2: passages\.json has no passage 1"):
        page_of([ROW, ROW | {"passage": 1}])


@given(st.lists(st.lists(st.integers(0, len(PASSAGE)), min_size=2, max_size=2, unique=True).map(sorted)))
def test_marks_cover_exactly_the_spans_however_they_overlap(spans):
    pieces = mark_answers(PASSAGE, [Prediction(**ROW | {"start": start, "end": end}) for start, end in spans])
    assert "".join(piece.text for piece in pieces) == PASSAGE
    inside = [any(start <= place < end for start, end in spans) for place in range(len(PASSAGE))]
    assert [piece.marked for piece in pieces for _ in piece.text] == inside
    assert sorted(number for piece in pieces for number in piece.ends) == list(range(1, len(spans) + 1))


def test_a_client_imports_nothing_heavy_for_its_report():
    code = "import sys, fedqa.report.client; print(*{'matplotlib', 'torch', 'fedqa.data'} & set(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3], text=True)
    assert not loaded.strip()


def test_a_ranking_client_has_every_score_and_its_questions_as_text(tmp_path, client_scores, for_task):
    about = {"name": "faq", "method": "hyper", "history": "none", "round": 2, "untrained_mrr": 38.0}
    row = {key: ROW[key] for key in ("dialogue", "question", "references", "answer", "confidence", "counted")}
    write_json(tmp_path / "scores.json", for_task(client_scores | about, "rank"))
    write_json_lines(tmp_path / "predictions.jsonl", [row | {"group": 0, "map": 50, "mrr": 50, "p_at_1": 0}])
    page = write_client_report(tmp_path).read_text(encoding="utf-8").partition("</style>")[2]
    assert "This model</td><td>55.0</td><td>41.0</td><td>33.0</td>" in page
    assert "Untrained</td><td>40.0</td><td>38.0</td><td>–</td>" in page
    assert "Fit no template</td><td>26</td>" in page and "<svg" in page and '"text wrong"' in page
    assert not any(word in page for word in ("<script", "F1", "istory", "passage", "unanswerable"))
