"""The CSV files that wekahar writes, and reading them back."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from wekahar.text import guard, unguard


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        append_csv(frame, file, header=True)


def append_csv(frame: pd.DataFrame, file: IO[bytes], header: bool) -> None:
    """Write a table in which no text can run as a spreadsheet formula."""
    columns = []
    for _, column in frame.items():
        if not pd.api.types.is_numeric_dtype(column):
            column = column.astype("category")
            column = column.cat.rename_categories([guard(str(v)) for v in column.cat.categories])
        columns.append(pa.array(column, from_pandas=True))
    table = pa.table(columns, names=[guard(str(name)) for name in frame.columns])
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=header))


def read_csv(path: Path, numeric: Iterable[str] = (), separator: str = ",") -> pd.DataFrame:
    """Read what `write_csv` wrote. Columns are text, unless named as numeric."""
    frame = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    numeric = set(numeric)
    for name in frame.columns:
        text = frame[name]
        frame[name] = (
            text.replace("", "nan").astype(float) if name in numeric else text.map(unguard)
        )
    return frame
