"""Data frames and arrays, read as files are."""

import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from wekahar.errors import DataError
from wekahar.io import devices
from wekahar.io.reading import Reading
from wekahar.io.tabular import from_batches
from wekahar.io.text.columns import words
from wekahar.signals.chunks import Chunk
from wekahar.sources import Source

BATCH_ROWS = 100_000


def from_array(array: Any, by_position: bool) -> pd.DataFrame:
    """An array of shape (samples, 3) as a frame. With --columns, it may have any width."""
    array = np.asarray(array)
    if array.ndim != 2 or array.dtype.kind not in "fiu" or not (by_position or array.shape[1] == 3):
        raise DataError(
            f"the array has the shape {array.shape} and holds {array.dtype}. Give numbers of shape "
            "(samples, 3), or say where the sensors are, like columns='acc=1-3,gyro=4-6'."
        )
    places = [str(place + 1) for place in range(array.shape[1])]
    return pd.DataFrame(array, columns=places if by_position else list("xyz"), copy=False)


def as_source(frame: pd.DataFrame, name: str) -> Source:
    """A small frame, such as a diary, as the CSV file that it would be saved as."""
    named = any(level is not None for level in frame.index.names)
    return Source(name, Path(name), partial(BytesIO, frame.to_csv(index=named).encode()))


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """With one level of names, and with an index that has a name or holds times as columns."""
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis([" ".join(map(str, name)).strip() for name in frame.columns], axis=1)
    names = list(frame.index.names)
    for level, name in enumerate(names):
        if _holds_times(frame.index.get_level_values(level)) and (name is None or len(names) == 1):
            names[level] = "time"
    levels = {
        str(name): frame.index.get_level_values(level)
        for level, name in enumerate(names)
        if name is not None and name not in frame.columns
    }
    frame = frame.assign(**levels) if levels else frame
    if any(re.search(devices.TIME, words(str(name))) for name in frame.columns):
        return frame
    stamps = [name for name, column in frame.items() if _holds_times(column)]
    return frame.rename(columns={stamps[0]: "time"}) if stamps else frame


def _holds_times(cells: pd.Series | pd.Index) -> bool:
    return cells.dtype.kind in "mM"


def chunks(frame: pd.DataFrame, reading: Reading) -> Iterator[Chunk]:
    names = [str(name) for name in frame.columns]
    parts = (frame.iloc[start : start + BATCH_ROWS] for start in range(0, len(frame), BATCH_ROWS))
    batches = (pa.record_batch([_cells(each) for _, each in part.items()], names) for part in parts)
    return from_batches(batches, reading)


def _cells(column: pd.Series) -> Any:
    """A column for Arrow. One that may mix types goes as text."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if (
        column.dtype.kind == "c"
        or column.dtype == object
        or isinstance(column.dtype, pd.CategoricalDtype)
    ):
        column = column.astype("string")
    cells = pa.array(column, from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
