"""A program: a workbook on standard input, to the text of its sheets as JSON.

It has a process of its own because calamine sets aside room for every cell up to the furthest, and
aborts if there is none. One stray cell or damaged byte can ask for hundreds of gigabytes.
"""

import csv
import io
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from typing import Any

MOST_CELLS = 12_000_000  # from A1 to a sheet's furthest row and column
MOST_MEMORY = 2 * 2**30


def main() -> None:
    from python_calamine import SheetVisibleEnum, load_workbook

    with suppress(ImportError, ValueError, OSError):  # Not every system can set these limits.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    book, texts = load_workbook(io.BytesIO(sys.stdin.buffer.read())), {}
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name)
            if sheet.end is None:
                continue
            if (sheet.end[0] + 1) * (sheet.end[1] + 1) > MOST_CELLS:
                raise MemoryError
            texts[about.name] = _text(sheet.iter_rows())
    json.dump(texts, sys.stdout)


def _text(rows: Iterator[list[Any]]) -> str:
    head = list(islice(rows, 200))
    # A time at midnight comes as a bare date, as does a day whose times have their own column.
    kinds = {type(cell) for row in head for cell in row}
    stamped = datetime in kinds and time not in kinds
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [_cell(cell, stamped) for cell in row] for row in chain(head, rows)
    )
    return text.getvalue()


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


if __name__ == "__main__":
    main()
