import csv

import pytest

from experiments.cli import main
from fedqa.files import read_json, write_json
from fedqa.report.comparison.report import write_comparison

HOSTILE = ("=1+1", "<script>|*a*", "[$\\frac{_$%&\x1b")


def test_names_stay_text_in_every_format(comparison_of, variant_of, tmp_path):
    comparison = comparison_of(HOSTILE, [variant_of("@$\\bad{$", 45, 10, HOSTILE)])
    page = write_comparison(comparison, tmp_path).read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;|*a*" in page

    def table(name):
        return (tmp_path / "tables" / name).read_text(encoding="utf-8")

    first = next(csv.DictReader(table("verdicts.csv").splitlines()))
    assert (first["client"], first["alone"], first["alone_low"]) == ("'=1+1", "6.0", "3.0")
    assert table("clients.csv").splitlines()[0].endswith(",'@$\\bad{$")
    assert r"| \<script\>\|\*a\* | do not | 58.0 | -4.0 (-7.0 to -1.0) |" in table("verdicts.md")
    assert r"{[}\$\textbackslash{}frac\{\_\$\%\&\textbackslash{}x1b & too little" in table("verdicts.tex")
    assert "$-$4.0 ($-$7.0 to $-$1.0)" in table("verdicts.tex")
    plots = {path.name: path.read_bytes() for path in (tmp_path / "plots").iterdir()}
    assert set(plots) == {
        f"{name}.{kind}" for name in ("verdicts", "scores", "bytes") for kind in ("png", "pdf")
    }
    assert b"/Type3" not in plots["bytes.pdf"]


def test_report_changes_the_targets_from_the_json_alone(comparison_of, tmp_path, capsys):
    write_json(tmp_path / "comparison.json", comparison_of().model_dump(mode="json") | {"bandwidth": 8})
    assert main(["report", str(tmp_path), "--target", "51,45"]) == 0
    stored = read_json(tmp_path / "comparison.json")
    assert (stored["targets"], stored["variants"][2]["transfer_seconds"]) == ([45, 51], 1.5)
    assert "more than 1.5 MB" in capsys.readouterr().out
    assert "more than 1.5 MB" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("damage", [{"format": 2}, {"reference": "nobody"}])
def test_a_damaged_comparison_is_bad_input(comparison_of, tmp_path, capsys, damage):
    write_json(tmp_path / "comparison.json", comparison_of().model_dump(mode="json") | damage)
    assert main(["report", str(tmp_path)]) == 2
    assert next(iter(damage)) in capsys.readouterr().err
