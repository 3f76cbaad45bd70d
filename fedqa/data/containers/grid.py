"""Rows of cells as records: finding the header below any title, and passing over empty rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from fedqa.data.columns import Columns
from fedqa.data.containers.record import Record

HEADER_WITHIN = 30
NO_HEADER = (
    f"none of the first {HEADER_WITHIN} rows is a header; "
    "name the columns passage, question and answer, or map yours with --column PLAIN=YOURS"
)


def find_header(rows: Iterable[Sequence[str]], columns: Columns) -> tuple[int, int]:
    """How many plain columns the likeliest header has, and its index."""
    scores = [columns.recognised(row) for row in islice(rows, HEADER_WITHIN)] or [0]
    return max(scores), scores.index(max(scores))


def grid_records(
    rows: Iterable[Sequence[str]], header_index: int, columns: Columns, sheet: str = ""
) -> Iterator[Record]:
    """Rows are numbered as a spreadsheet shows them."""
    numbered = islice(enumerate(rows, 1), header_index, None)
    header = [name.strip() for name in next(numbered)[1]]
    columns.match(header)  # a column that is there twice would vanish in a record
    for number, row in numbered:
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells == header:
            continue
        values = {name: cell for name, cell in zip_longest(header, row, fillvalue="") if name}
        fault = (
            "the row has more cells than the header; quote its text" if any(cells[len(header) :]) else None
        )
        yield Record(f"{sheet}row {number}", values, fault)
