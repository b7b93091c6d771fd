"""Writing ARFF that Weka reads back bit for bit."""

import re
from pathlib import Path

import arff

from wekahar.errors import DataError
from wekahar.header import Floats, Header, Ints
from wekahar.text import slug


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
    nominal = [(column, values) for column, (_, values) in enumerate(attributes) if values]

    def cells(row: Floats, label: int) -> list[object]:
        values = [*row.tolist(), label]
        for column, names in nominal:
            values[column] = names[int(values[column])] if values[column] >= 0 else None
        return values

    with path.open("w", encoding="utf-8", newline="\n") as file:
        content = {
            "description": comment.replace("\r", " "),
            "relation": slug(relation),
            "attributes": [(name, list(values or ()) or "NUMERIC") for name, values in attributes],
            "data": (cells(*row) for row in zip(X, y, strict=True)),
        }
        arff.dump(content, file)
