"""Rows of cells as records: finding the header below any title, and passing over empty rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from fedqa.data.columns import Columns
from fedqa.data.containers.record import Record
from fedqa.errors import InputError

HEADER_WITHIN = 30


def no_header(columns: Columns) -> InputError:
    return InputError(
        f"none of the first {HEADER_WITHIN} rows is a header; "
        f"name the columns {columns.usual}, or map yours with --column PLAIN=YOURS"
    )


def find_header(rows: Iterable[Sequence[str]], columns: Columns) -> tuple[int, int]:
    """How many plain columns the likeliest header has, and its index: -1 for an implied one."""
    first_rows = list(islice(rows, HEADER_WITHIN)) or [[]]
    scores = [columns.recognised(row) for row in first_rows]
    if max(scores) < 2 and (implied := columns.implied_header(_first_full_row(first_rows)[1])):
        return len(implied), -1
    return max(scores), scores.index(max(scores))


def grid_records(
    rows: Sequence[Sequence[str]], header_index: int, columns: Columns, sheet: str = ""
) -> Iterator[Record]:
    """Rows are numbered as a spreadsheet shows them."""
    if header_index >= 0:
        start, names = header_index + 1, rows[header_index]
    else:
        start, first = _first_full_row(rows)
        names = columns.implied_header(first)
    header = [name.strip() for name in names]
    columns.match(header)  # a column that is there twice would vanish in a record
    for number, row in islice(enumerate(rows, 1), start, None):
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells == header:
            continue
        values = {name: cell for name, cell in zip_longest(header, row, fillvalue="") if name}
        fault = (
            "the row has more cells than the header; quote its text" if any(cells[len(header) :]) else None
        )
        yield Record(f"{sheet}row {number}", values, fault)


def _first_full_row(rows: Iterable[Sequence[str]]) -> tuple[int, Sequence[str]]:
    """With its index. Those above are empty or a title, which may have a comma or be padded with cells."""
    full = (
        pair for pair in enumerate(rows) if len(pair[1]) > 2 and sum(map(bool, map(str.strip, pair[1]))) > 1
    )
    return next(full, (0, ()))
