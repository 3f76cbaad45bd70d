import re

import pytest

from fedqa.errors import InputError
from fedqa.files import write_atomically, write_json
from fedqa.report.run import write_run_report


def page_of(folder, summary):
    write_json(folder / "summary.json", summary)
    return write_run_report(folder).read_text(encoding="utf-8")


def plots_in(folder):
    return {path.name for path in (folder / "plots").iterdir()}


def test_the_page_stands_alone_and_its_plots_follow_the_summary(tmp_path, summary, zero_shot):
    write_atomically(tmp_path / "clients" / "news" / "report.html", "")
    page = page_of(tmp_path, summary)
    assert "<h1>Federated training raised F1 from 40.0 to 50.0.</h1>" in page
    assert re.findall(r'src="(.{22})', page) == ["data:image/png;base64,"] * 4
    assert re.findall(r'href="(.*?)"', page) == ["clients/news/report.html"]
    assert "unrealistic" not in page
    names = ("clients", "rounds", "bytes", "reliability")
    assert plots_in(tmp_path) == {f"{name}.{suffix}" for name in names for suffix in ("png", "pdf")}
    assert (tmp_path / "plots" / "bytes.pdf").read_bytes().startswith(b"%PDF")

    assert "not reached" in page_of(tmp_path, zero_shot)
    assert plots_in(tmp_path) == {"clients.png", "clients.pdf", "reliability.png", "reliability.pdf"}


@pytest.mark.filterwarnings("error")
def test_names_stay_text(tmp_path, summary, client_scores):
    names = ["<script>alert(1)</script>", r"$\notmath{$", "_hidden", "販売\x1b[2J"]
    page = page_of(
        tmp_path, summary | {"clients": dict.fromkeys(names, client_scores), "backbone": "<script>"}
    )
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page


def test_gold_history_is_labelled_and_the_unmeasured_is_absent(tmp_path, summary, client_scores):
    unmeasured = dict.fromkeys(["f1_interval", "untrained_f1", "gain_interval", "ece", "uce", "reliability"])
    changes = dict.fromkeys(["macro_f1_interval", "macro_untrained_f1", "macro_gain_interval"])
    clients = {"news": client_scores | unmeasured}
    page = page_of(tmp_path, summary | changes | {"history": "gold", "clients": clients})
    assert "test F1, history: gold (unrealistic)" in page
    assert "<td>–</td>" in page
    assert not re.search(r">(None|nan|\+?0\.0+)<", page)
    assert "reliability.png" not in plots_in(tmp_path)


def test_a_thousand_clients_all_appear_on_a_small_page(tmp_path, summary, client_scores):
    clients = {f"site-{number}": client_scores | {"f1": number / 10} for number in range(1000)}
    page = page_of(tmp_path, summary | {"clients": clients})
    assert len(set(re.findall(r">(site-\d+)<", page))) == 1000
    assert len(page) < 1_000_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [(None, "finished run"), ("{", "not JSON"), ('{"format": 2}', "'format': Input should be 1")],
)
def test_a_bad_summary_is_one_error(tmp_path, text, cause):
    if text:
        (tmp_path / "summary.json").write_text(text)
    with pytest.raises(InputError, match=f"summary.json.*{cause}"):
        write_run_report(tmp_path)


def test_the_page_pools_calibration_and_the_precision_reached(tmp_path, summary, client_scores):
    reached = {"asked": 0.9, "precision": 0.95, "coverage": 0.5, "answers": 20}
    client = client_scores | {"brier": 0.18, "constant_brier": 0.23, "selective": reached}
    page = page_of(tmp_path, summary | {"clients": {"news": client, "tales": client}})
    assert "by 0.150 on average (pooled ECE)" in page and "0.180: better than the 0.230" in page
    assert "answered 40 of 80 test questions" in page and page.count("<td>95.0%</td>") == 2


@pytest.mark.parametrize(("task", "backbone"), [("rank", "some/encoder"), ("template", "tree-lstm")])
def test_another_task_has_its_own_words(tmp_path, summary, for_task, task, backbone, monkeypatch):
    monkeypatch.setattr("fedqa.report.run.write_plots", lambda *_: {"clients": "", "rounds": ""})
    text = page_of(tmp_path, for_task(summary | {"backbone": backbone}, task)).partition("</style>")[2]
    assert f"raised {'MAP' if task == 'rank' else 'accuracy'} from 40.0 to 50.0" in text
    assert "<th>Fit no template</th>" in text and "<td>26</td>" in text
    assert ("is not pretrained" in text) == (backbone == "tree-lstm")
    assert not re.search("F1|istory|passage|unanswerable", text)
