"""Data frames and arrays, read as files are."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from wekahar.errors import DataError
from wekahar.io.reading import Reading
from wekahar.io.tabular import from_batches
from wekahar.signals.chunks import Chunk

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


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """With one level of names, and with an index that has a name or holds times as columns."""
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis([" ".join(map(str, name)).strip() for name in frame.columns], axis=1)
    if isinstance(frame.index, pd.DatetimeIndex | pd.TimedeltaIndex):
        frame = frame.rename_axis("time")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if not levels:
        return frame
    return frame.assign(**{str(name): frame.index.get_level_values(name) for name in levels})


def chunks(frame: pd.DataFrame, reading: Reading) -> Iterator[Chunk]:
    names = [str(name) for name in frame.columns]
    parts = (frame.iloc[start : start + BATCH_ROWS] for start in range(0, len(frame), BATCH_ROWS))
    batches = (pa.record_batch([_cells(each) for _, each in part.items()], names) for part in parts)
    return from_batches(batches, reading)


def _cells(column: pd.Series) -> Any:
    """A column for Arrow. One that may mix types goes as text."""
    if column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype("string")
    cells = pa.array(column, from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
