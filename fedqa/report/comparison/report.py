"""Writes a comparison's own files, which hold no text from any client's data."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from fedqa.files import write_json
from fedqa.report.comparison.costs import check_costs, with_costs
from fedqa.report.comparison.findings import baselines, cautions, floor_role, headline
from fedqa.report.comparison.markup import write_tables
from fedqa.report.comparison.plots import write_plots
from fedqa.report.comparison.results import LEAST_GAIN, Comparison
from fedqa.report.comparison.tables import tables
from fedqa.report.page import write_page
from fedqa.report.results import read_result


def write_comparison(comparison: Comparison, folder: Path) -> Path:
    write_json(folder / "comparison.json", comparison.model_dump(mode="json"))
    write_tables(all_tables := tables(comparison), folder / "tables")
    runs = (run for variant in comparison.variants for run in variant.runs)
    return write_page(
        folder,
        "comparison",
        comparison=comparison,
        system=comparison.system,
        floor=baselines(comparison.system)[floor_role(comparison.system)],
        headline=headline(comparison),
        cautions=cautions(comparison),
        least_gain=LEAST_GAIN,
        tables=all_tables,
        plots=write_plots(comparison, folder / "plots"),
        links={run: f"{quote(run)}/report.html" for run in runs if (folder / run / "report.html").exists()},
    )


def redraw_comparison(
    folder: Path, targets: Sequence[float] | None = None, bandwidth: float | None = None
) -> Comparison:
    """From comparison.json alone, with other targets or another bandwidth if they are given."""
    check_costs(targets, bandwidth)
    comparison = with_costs(read_result(folder / "comparison.json", Comparison), targets, bandwidth)
    write_comparison(comparison, folder)
    return comparison
