"""The report of a whole run, which holds no text from any client's data."""

from pathlib import Path
from urllib.parse import quote

from fedqa.report.calibration import calibration_finding, precision_finding
from fedqa.report.findings import findings, headline
from fedqa.report.page import write_page
from fedqa.report.plots import write_plots
from fedqa.report.results import Summary, read_result


def write_run_report(folder: Path) -> Path:
    """Draws report.html and plots/ from summary.json."""
    summary = read_result(folder / "summary.json", Summary)
    clients = list(summary.clients.values())
    # In a deployment the clients' pages stay with their owners.
    present = {page.parent.name for page in folder.glob("clients/*/report.html")}
    return write_page(
        folder,
        "run",
        run=summary,
        system=summary.system,
        headline=headline(summary),
        findings=findings(summary),
        notes=list(dict.fromkeys(label for client in clients for label in client.notes)),
        calibration=calibration_finding(clients),
        precision=precision_finding(clients),
        plots=write_plots(summary, folder / "plots"),
        links={name: f"clients/{quote(name)}/report.html" for name in present},
    )
