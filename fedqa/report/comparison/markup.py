"""Tables as CSV, Markdown and LaTeX. In each, a user's text stays text."""

import re
from collections.abc import Mapping
from pathlib import Path

from fedqa.files import write_atomically, write_csv
from fedqa.report.comparison.tables import Table
from fedqa.report.formats import WHOLE, printable

_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    # After the \\ that ends a row, a bracket or a star would be read as its option.
    | {letter: f"{{{letter}}}" for letter in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "–": "--", "×": r"$\times$"}
)


def write_tables(tables: Mapping[str, Table], folder: Path) -> None:
    for name, table in tables.items():
        paths = [folder / f"{name}.{suffix}" for suffix in ("csv", "md", "tex")]
        if not table:
            for path in paths:
                path.unlink(missing_ok=True)
            continue
        rows = [[value for entry in row for value in entry.values.values()] for row in table]
        write_csv(paths[0], [key for entry in table[0] for key in entry.values], rows)
        write_atomically(paths[1], markdown(table))
        write_atomically(paths[2], latex(table))


def markdown(table: Table) -> str:
    heads, *rows = (
        [re.sub(r"[\\`*_\[\]<>|&~$@]", r"\\\g<0>", text) for text in row] for row in _texts(table)
    )
    rule = ["---" if entry.prose else "--:" for entry in table[0]]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heads, rule, *rows))


def latex(table: Table) -> str:
    heads, *rows = (" & ".join(map(_latex_text, row)) + r" \\" for row in _texts(table))
    columns = "".join("l" if entry.prose else "r" for entry in table[0])
    opening = [r"% Needs \usepackage{booktabs}", rf"\begin{{tabular}}{{{columns}}}", r"\toprule"]
    return "\n".join([*opening, heads, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])


def _latex_text(text: str) -> str:
    """A hyphen that starts a number is a minus."""
    return re.sub(r"(?<![^ (])-(?=\d)", "$-$", text.translate(_LATEX))


def _texts(table: Table) -> list[list[str]]:
    rows = [[entry.head for entry in table[0]], *([entry.line for entry in row] for row in table)]
    return [[printable(text, WHOLE) for text in row] for row in rows]
