"""Parquet files, a batch of rows at a time."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import pyarrow as pa
lazy from pyarrow import csv
lazy from pyarrow.parquet import ParquetFile

from wekahar import sources
from wekahar.errors import DataError
from wekahar.io.binary.shared import opened, standing_for
from wekahar.io.reading import Reading
from wekahar.io.tabular import from_batches
from wekahar.signals.chunks import Chunk
from wekahar.sources import Source

BATCH_VALUES = 1_000_000


def read(source: Source, reading: Reading) -> Iterator[Chunk]:
    return from_batches(batches(source), reading)


def as_text(source: Source) -> Source:
    return standing_for(source, partial(_csv, source))


@contextmanager
def _csv(source: Source) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        for index, batch in enumerate(batches(source)):
            csv.write_csv(batch, file, csv.WriteOptions(include_header=index == 0))
        file.seek(0)
        yield file


def batches(source: Source) -> Iterator[Any]:
    """Arrow batches of the columns that hold one number, time or name in a row."""
    try:
        with opened(source) as file:
            table = ParquetFile(file, buffer_size=2**20, pre_buffer=False)
            names = {f.name: name for f in table.schema_arrow if (name := _name(f))}
            values = table.metadata.num_rows * len(names)
            sources.check_size(source.name, 8 * values, file.seek(0, 2))
            rows = BATCH_VALUES // max(len(names), 1) + 1
            for batch in table.iter_batches(rows, columns=list(names), use_threads=False):
                batch.validate(full=True)
                yield batch.rename_columns([names[name] for name in batch.schema.names])
    except (pa.ArrowException, KeyError) as error:
        raise DataError(f"cannot read {source.name} as Parquet: {str(error)[:200]}") from error


def _name(field: Any) -> str | None:
    """What to call a column, if it is of use. pandas stores an unnamed index as a column."""
    if pa.types.is_nested(field.type) or pa.types.is_binary(field.type):
        return None
    if field.name.startswith("__index_level_"):
        return "time" if pa.types.is_temporal(field.type) else None
    return str(field.name)
