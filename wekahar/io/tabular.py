"""Tables whose cells already have types, such as Parquet and data frames, to chunks."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekahar.errors import DataError
from wekahar.io.reading import NotARecording, Reading
from wekahar.io.text import columns, roles
from wekahar.io.text.cells import numbers
from wekahar.io.text.dialect import HEAD_LINES
from wekahar.io.text.layout import Layout, device_of, no_sensor
from wekahar.io.text.records import Records
from wekahar.signals.chunks import Chunk


def from_batches(batches: Iterable[Any], reading: Reading) -> Iterator[Chunk]:
    """Chunks from Arrow record batches, whose columns are found as a text file's are."""
    batches = (batch for batch in batches if len(batch))
    first = next(batches, None)
    if first is None:
        raise NotARecording(f"{reading.name} has no samples.")
    names, named = first.schema.names, reading.options.columns
    if not (columns.triples(names) or columns.named_sensors(named)):
        raise no_sensor(reading.name, names, [])
    head = [_text(_decoded(cells[:HEAD_LINES]), reading).to_pylist() for cells in first.columns]
    rows = [list(row) for row in zip(*head, strict=True)]
    layout = Layout(names, names, rows, device_of(",".join(names), reading.name)[0])
    roles.assign(layout, reading.name, named)
    reading.place, row = "row", 1
    records = Records(layout, reading, row)
    numeric, used = layout.numeric, layout.used
    for batch in chain([first], batches):
        found = {}
        for column in used:
            cells = _decoded(batch.column(column))
            found[column] = _numbers(cells, reading) if column in numeric else _text(cells, reading)
        yield from records.chunks(found, np.arange(row, row + len(batch)))
        row += len(batch)
    records.close()


def _decoded(cells: Any) -> Any:
    """Categories as their values, and durations as seconds."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_duration(cells.type):
        return pa.array(cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    return cells


def _text(cells: Any, reading: Reading) -> Any:
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        cells = pc.cast(cells, pa.timestamp(cells.type.unit))
        return pc.fill_null(pc.binary_join_element_wise(_text(cells, reading), "Z", ""), "")
    try:
        return pc.fill_null(pc.cast(cells, pa.string()), "")
    except pa.ArrowException:
        raise DataError(
            f"{reading.name} has a column of {cells.type}. Keep numbers, times and text only."
        ) from None


def _numbers(cells: Any, reading: Reading) -> Any:
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return np.array(cells.to_numpy(zero_copy_only=False), float)
    return numbers(_text(cells, reading))
