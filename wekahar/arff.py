"""Writing ARFF that Weka reads back bit for bit."""

import re
from pathlib import Path

import arff
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekahar.errors import DataError
from wekahar.header import Floats, Header, Ints
from wekahar.text import slug

BLOCK_VALUES = 400_000


def check(header: Header) -> None:
    """Refuse any name or label that would not come back from Weka unchanged."""
    for name, values in header.attributes():
        if not name or name == "?" or re.search(r"""["'\\\x00-\x1f]""", name):
            raise DataError(
                f"the column name {name!r} cannot be written to ARFF. "
                "Rename it without quotes, backslashes or tabs."
            )
        for value in values or ():
            bare = arff.encode_string(value) == value
            if value in ("", "?") or (bare and re.search(r"[{}\x00-\x1f]", value)):
                raise DataError(
                    f"the label {value!r} cannot be written to ARFF. "
                    "Rename it: a label cannot be empty or '?', or hold braces or control codes."
                )


def write(
    path: Path, header: Header, X: Floats, y: Ints, *, relation: str, comment: str = ""
) -> None:
    """Write the features and then the class. A class of -1 is written as missing."""
    check(header)
    attributes = header.attributes()
    declared = [(name, list(values or ()) or "NUMERIC") for name, values in attributes]
    opening = {"description": comment, "relation": slug(relation), "attributes": declared}
    quoted = [pa.array(map(arff.encode_string, values or ())) for _, values in attributes]
    size = BLOCK_VALUES // len(attributes) + 1
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(arff.dumps(opening))
        for start in range(0, len(y), size):
            labels = y[start : start + size]
            block = np.column_stack([X[start : start + size], np.where(labels < 0, np.nan, labels)])
            # Arrow writes the shortest digits that give the same float, many times faster.
            columns = [pa.array(column, from_pandas=True) for column in block.T]
            cells = [
                names.take(column.cast("int64")) if len(names) else column.cast("string")
                for column, names in zip(columns, quoted, strict=True)
            ]
            rows = pc.binary_join_element_wise(
                *cells, ",", null_handling="replace", null_replacement="?"
            )
            file.writelines(row + "\n" for row in rows.to_pylist())
