"""Workbooks. Each sheet becomes text, so that columns are found in it as in any export."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import chain, islice
from typing import Any

from wekahar import sources
from wekahar.errors import DataError, WekaharError, listing, notice
from wekahar.io import parquet
from wekahar.io.binary.shared import whole
from wekahar.sources import Source

SUFFIXES = (".xlsx", ".xlsm", ".xls")
MOST_BYTES = 100 * 2**20  # of a workbook
MOST_UNPACKED_BYTES = 600 * 2**20
MOST_CELLS = 12_000_000  # from A1 to a sheet's furthest row and column
_INSTEAD = "Save it as CSV, which has no such limit."


def as_text(source: Source) -> Source:
    """A Parquet file, or a workbook's first sheet, as a text table. Any other file as it is."""
    if source.suffix in parquet.SUFFIXES:
        return parquet.as_text(source)
    if source.suffix not in SUFFIXES:
        return source
    (name, first), *others = sheets(source).items()
    if others:
        notice(f"{source.name}: read the sheet {name}, and not {listing(dict(others))}.")
    return first


def sheets(source: Source) -> dict[str, Source]:
    """The text of each visible sheet that holds anything, by name."""
    try:
        import python_calamine as calamine
    except ImportError:
        raise WekaharError(
            f"{source.name} is a spreadsheet. To read it, run: pip install 'wekahar[sheets]'"
        ) from None
    content, texts = whole(source, MOST_BYTES, _INSTEAD), {}
    if content.startswith(b"PK"):
        _check_size(content, source.name)
    with _refusing(source.name), calamine.load_workbook(io.BytesIO(content)) as book:
        for about in book.sheets_metadata:
            if about.visible == calamine.SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name)
                if sheet.height:
                    texts[about.name] = _text(sheet.iter_rows())
    if not texts:
        raise DataError(f"{source.name} is empty.")
    return {
        name: Source(source.name, source.path, partial(io.BytesIO, text))
        for name, text in texts.items()
    }


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine's Rust is no Exception.
        raise DataError(
            f"cannot read {name} as a workbook ({str(error)[:100]}). If a spreadsheet program "
            "opens it, save it as CSV."
        ) from error


def _check_size(content: bytes, name: str) -> None:
    """calamine sets aside room for every cell up to the furthest, however few are filled."""
    archive = sources.open_zip(io.BytesIO(content), name)
    if "content.xml" in archive.namelist():
        raise DataError(f"{name} is an OpenDocument sheet. Save it as .xlsx or CSV.")
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise DataError(
            f"{name} unpacks to over {MOST_UNPACKED_BYTES // 2**20} MB, the limit. {_INSTEAD}"
        )
    for member in archive.namelist():
        with _refusing(name):
            rows, columns = _extent(archive, member) if "sheet" in member.lower() else (0, 0)
        if rows * columns > MOST_CELLS:
            raise DataError(
                f"{name} has a sheet that reaches row {rows:,} and column {columns:,}. The limit "
                f"is {MOST_CELLS:,} cells. Delete any stray cell, or save it as CSV."
            )


def _extent(archive: zipfile.ZipFile, member: str) -> tuple[int, int]:
    rows, letters, before = 0, set[bytes](), b""
    with archive.open(member) as file:
        while piece := file.read(2**22):
            text, before = before + piece, piece[-100:]
            # Only cells with content: an empty one that merely has a style closes itself.
            cells = re.findall(rb"""\sr=["']([A-Z]{1,7})(\d{1,10})["'][^>/]{0,80}>""", text)
            letters.update(column for column, _ in cells)
            rows = max(rows, 0, *(int(row) for _, row in cells))
    columns = 0
    for letter in max(letters, key=lambda name: (len(name), name), default=b""):
        columns = 26 * columns + letter - ord("A") + 1
    return rows, columns


def _text(rows: Iterator[list[Any]]) -> bytes:
    head = list(islice(rows, 200))
    # A time at midnight comes as a bare date.
    stamped = {j for row in head for j, cell in enumerate(row) if isinstance(cell, datetime)}
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [_cell(cell, j in stamped) for j, cell in enumerate(row)] for row in chain(head, rows)
    )
    return text.getvalue().encode()


def _cell(value: object, stamped: bool) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime):
        return value.isoformat(" ", "milliseconds")
    if isinstance(value, date) and stamped:
        return f"{value} 00:00:00.000"
    if isinstance(value, time):
        return value.isoformat("milliseconds")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return " ".join(str(value).splitlines())
