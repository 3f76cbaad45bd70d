"""The close of a comparison in the terminal: as much of the page as fits there."""

from pathlib import Path

from rich.table import Table as Printed

from fedqa.report.comparison.findings import cautions, headline
from fedqa.report.comparison.results import Comparison
from fedqa.report.comparison.tables import Table, tables
from fedqa.report.formats import WHOLE, capital, printable
from fedqa.report.terminal import MOST_ROWS, print_parts, report_line, text_table


def print_comparison(comparison: Comparison, folder: Path) -> None:
    found, lead = tables(comparison), printable(comparison.reference, WHOLE)
    verdicts, left_out = found["verdicts"][:MOST_ROWS], len(found["verdicts"]) - MOST_ROWS
    labels = list(comparison.system.scores.values())
    sections = [
        (f"Verdicts on {lead}", verdicts, ("Client", "Verdict", "Over alone", "Why")),
        (
            "Test scores, as means of the clients",
            found["scores"],
            ("Variant", "Seeds", "95% interval", "Answerable F1", "Answered", *map(capital, labels)),
        ),
        (
            f"What {lead} gains, with 95% intervals",
            found["differences"],
            ("Against", f"Difference in {labels[0]}", "Finding"),
        ),
        (
            f"Cost of one run, with transfer at {comparison.bandwidth:,g} Mbit/s",
            found["costs"],
            ("Variant", "Shared", "Time", "Traffic", "Transfer"),
        ),
        ("Cost to the target", found["targets"], ("Target", "Variant", "Reached", "Bytes", "Relative bytes")),
    ]
    notes = [f"The report has the verdicts of {left_out:,} more."] * (left_out > 0) + cautions(comparison)
    print_parts(
        "",
        headline(comparison),
        "",
        *(part for title, table, heads in sections if table for part in (title, _printed(table, heads))),
        *(printable(note, WHOLE) for note in notes),
        report_line(folder),
    )


def _printed(table: Table, heads: tuple[str, ...]) -> Printed:
    rows = [[entry for entry in row if entry.head in heads] for row in table]
    printed = text_table(
        [entry.head for entry in rows[0]], ([printable(entry.line, 120) for entry in row] for row in rows)
    )
    for column, entry in zip(printed.columns, rows[0], strict=True):
        column.justify, column.no_wrap, column.overflow = (
            "left" if entry.prose else "right",
            not entry.prose,
            "fold",
        )
    return printed
