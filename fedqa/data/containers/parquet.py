"""Parquet."""

from collections.abc import Iterator

import pyarrow
import pyarrow.parquet

from fedqa.data.containers.record import Record
from fedqa.data.limits import check_unpacked_size
from fedqa.errors import InputError


def parquet_records(content: bytes) -> Iterator[Record]:
    size, number = 0, 0
    try:
        # Small batches, because a repeated passage is stored once and grows only when it is read.
        for batch in pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content)).iter_batches(256):
            size += batch.nbytes
            check_unpacked_size(size)
            for row in batch.to_pylist():
                number += 1
                yield Record(f"row {number}", row)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError("not a Parquet file, or a damaged one") from error
