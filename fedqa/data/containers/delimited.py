"""CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from itertools import dropwhile

from fedqa.data import limits
from fedqa.data.columns import Columns
from fedqa.data.containers.grid import find_header, grid_records, no_header
from fedqa.data.containers.record import Record
from fedqa.data.containers.text import decode
from fedqa.errors import InputError

_DELIMITERS = ",;\t|"


def delimited_records(content: bytes, columns: Columns) -> Iterator[Record]:
    """The delimiter is the one that gives the best header: passages are too full of commas to count them."""
    csv.field_size_limit(limits.FILE_BYTES)
    text = decode(content)
    headers = {
        mark: find_header(csv.reader(io.StringIO(text), delimiter=mark), columns) for mark in _DELIMITERS
    }
    delimiter = max(headers, key=lambda mark: headers[mark][0])
    recognised, header_index = headers[delimiter]
    if not recognised:
        raise no_header(columns)
    if recognised == 1:  # a lone column's header fits any delimiter, and its text may hold the others
        alike = [mark for mark in _DELIMITERS if headers[mark] == headers[delimiter]]
        delimiter = min(alike, key=lambda mark: max(map(len, csv.reader(io.StringIO(text), delimiter=mark))))
    return grid_records(_rows(text, delimiter), header_index, columns)


def _rows(text: str, delimiter: str) -> list[list[str]]:
    # Blanks are passed over only before a quote: a passage's own leading blanks count in its offsets.
    spaced = f'{delimiter} "' in text and f'{delimiter}"' not in text
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=spaced))
    except csv.Error:
        if delimiter == "\t":  # TSV is as often written with no quoting at all
            return _unquoted(text)
        raise InputError(
            f"row {len(rows) + 1}: a quoted cell is not closed, or has a quote inside that is not doubled"
        ) from None
    if delimiter == "\t" and any("\n" in cell for row in rows for cell in row):
        # If all lines have as many cells, the quotes that seem to join some of them are text.
        lines = _unquoted(text)
        below_title = dropwhile(lambda line: len(line) < 2, lines)
        width = next((len(row) for row in rows if len(row) > 1), 0)
        return lines if {len(line) for line in below_title if any(line)} == {width} else rows
    return rows


def _unquoted(text: str) -> list[list[str]]:
    return [line.split("\t") for line in text.split("\n")]
