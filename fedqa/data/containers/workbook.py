"""Excel workbooks, with each cell as the text that the sheet shows."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from fedqa.data.columns import Columns
from fedqa.data.containers.grid import find_header, grid_records, no_header
from fedqa.data.containers.record import Record
from fedqa.data.limits import check_unpacked_size
from fedqa.data.notes import Note
from fedqa.errors import InputError

_NUMBER_FORMAT = re.compile(r"(?P<grouped>#,##)?(?P<digits>0+)(?:\.(?P<decimals>0+))?(?P<percent>%)?")


def workbook_records(content: bytes, columns: Columns, skipped: list[Note]) -> Iterator[Record]:
    sheets = {name: rows for name, rows in _sheets(content).items() if any(map(any, rows))}
    headers = {name: find_header(rows, columns) for name, rows in sheets.items()}
    best = max((recognised for recognised, _ in headers.values()), default=0)
    if not best:
        raise no_header(columns)
    for name, (recognised, header_index) in headers.items():
        if recognised < min(best, 2):  # a cover sheet may well have a cell that says "Title"
            skipped.append(Note("skipped", f"sheet '{name}'", "the sheet has no header"))
        else:
            yield from grid_records(
                sheets[name], header_index, columns, f"sheet '{name}' " * (len(sheets) > 1)
            )


def _sheets(content: bytes) -> dict[str, list[list[str]]]:
    try:
        check_unpacked_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            results, formulas = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only).worksheets
                for data_only in (True, False)
            )
            return {sheet.title: _rows(sheet, twin) for sheet, twin in zip(results, formulas, strict=True)}
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError("not an xlsx workbook, or one that is damaged or has a password") from error


def _rows(results: Any, formulas: Any) -> list[list[str]]:
    """A formula that was never computed stays text: empty, it would mean "unanswerable"."""
    results.reset_dimensions()  # some writers state a size of one cell
    formulas.reset_dimensions()
    rows = [
        [
            _shown(twin if cell.value is None and cell.data_type == "n" else cell)
            for cell, twin in zip(*pair, strict=True)
        ]
        for pair in zip(results.rows, formulas.rows, strict=True)
    ]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _shown_number(value, cell.number_format)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(unescape(str(value))).replace("\r\n", "\n")


def _shown_number(value: float, number_format: str | None) -> str:
    parts = _NUMBER_FORMAT.fullmatch(number_format or "")
    if not parts:
        return f"{value:.15g}"
    decimals = len(parts["decimals"] or "")
    width = len(parts["digits"]) + (decimals and decimals + 1)
    return format(value, f"0{width}{',' if parts['grouped'] else ''}.{decimals}{parts['percent'] or 'f'}")
