"""Small tables that people type: diaries, scenarios and lists of names."""

import re
from collections.abc import Iterable

from wekahar.io.sheets import as_text
from wekahar.io.text.dialect import sniff
from wekahar.sources import Source

Row = tuple[int, list[str]]  # a line's number, and its cells


def typed_rows(source: Source) -> list[Row]:
    """The rows that hold anything, from text with any separator or from a sheet."""
    return text_rows(as_text(source))


def text_rows(source: Source) -> list[Row]:
    text = source.read()
    dialect, _ = sniff(text, source.name, numbers=0)
    return [row for row in dialect.records(text, source.name) if any(row[1])]


def decimal_mark(cells: Iterable[str]) -> str:
    """The comma, if it is the last mark in some number, and the point is in none."""
    text = "\n".join(cells)
    comma = re.search(r"(?m)^-?[\d.]*,\d+$", text)
    return "," if comma and not re.search(r"(?m)^-?[\d,]*\.(?!\d{3}$)\d+$", text) else "."
