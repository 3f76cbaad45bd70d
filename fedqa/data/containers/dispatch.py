"""From a path to the records of its file, by the file's type."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from fedqa.data import limits
from fedqa.data.columns import Columns
from fedqa.data.containers.delimited import delimited_records
from fedqa.data.containers.json_text import json_records
from fedqa.data.containers.record import Record
from fedqa.data.notes import Note
from fedqa.errors import InputError

SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet")


def unzipped_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def open_records(path: Path, columns: Columns, skipped: list[Note]) -> Iterator[Record]:
    """Parts of the file that hold no records are noted in `skipped`."""
    content = _unpacked(path)
    if not content.strip():
        raise InputError("the file is empty")
    match unzipped_name(path).suffix.lower():
        case ".json" | ".jsonl" | ".ndjson":
            return json_records(content)
        case ".csv" | ".tsv" | ".txt":
            return delimited_records(content, columns)
        case ".xlsx":
            from fedqa.data.containers.workbook import workbook_records

            return workbook_records(content, columns, skipped)
        case ".parquet":
            from fedqa.data.containers.parquet import parquet_records

            return parquet_records(content)
    raise InputError(f"unknown type of file; save it as one of {', '.join(SUFFIXES)}")


def _unpacked(path: Path) -> bytes:
    chunks, size = [], 0
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            while chunk := stream.read(1 << 22):
                size += len(chunk)
                limits.check_unpacked_size(size)
                chunks.append(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("the gzip file is damaged or cut short") from error
    except OSError as error:
        raise InputError(error.strerror) from error
    return b"".join(chunks)
