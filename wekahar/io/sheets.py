"""Workbooks. Each sheet becomes text, so that columns are found in it as in any export."""

import io
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from wekahar.errors import DataError, listing, notice
from wekahar.io import devices, parquet, workbook
from wekahar.io.binary.shared import opened, standing_for
from wekahar.io.formats import PARQUET, WORKBOOK
from wekahar.io.reading import NotARecording, Reading
from wekahar.io.text import reader
from wekahar.io.text.columns import kind_in, words
from wekahar.io.text.dialect import HEAD_LINES, filled
from wekahar.signals.chunks import Chunk
from wekahar.sources import Source
from wekahar.text import match_key

MOST_BYTES = 100 * 2**20
MOST_SECONDS = 120


def read(source: Source, reading: Reading) -> Iterator[Chunk]:
    """Sheets of different sensors were worn together. Sheets of one sensor are recordings apart."""
    found: dict[str, list[Chunk]] = {}
    tabs, passed_over, named_kind = sheets(source), {}, reading.named_kind
    for name, sheet in tabs.items():
        reading.named_kind, units = kind_in(words(name)) or named_kind, dict(reading.units)
        place = " ".join(re.sub(rf"\b({devices.SENSOR_WORDS})\b", "", words(name)).split())
        reading.named_position = (
            place if tabs.keys() - {name} and re.fullmatch(devices.BODY, place) else ""
        )
        try:
            found[name] = list(reader.read(sheet, reading))
        except NotARecording as error:
            passed_over[name] = error
        if not units.items() <= reading.units.items():
            raise DataError(f"the sheets of {source.name} differ in their units. Save them apart.")
    reading.named_kind, reading.place = named_kind, "row"
    if not found:
        raise next(iter(passed_over.values()))
    for name in passed_over:
        reading.log.remark(f"the sheet {name} holds no recording", [1])
    streams = Counter(
        stream
        for chunks in found.values()
        for stream in {(each.subject, each.trial, *each.samples) for each in chunks}
    )
    apart = max(streams.values(), default=0) > 1
    for name, chunks in found.items():
        for chunk in chunks:
            yield replace(chunk, trial=f"{name} {chunk.trial}".strip()) if apart else chunk


def as_text(source: Source) -> Source:
    """A Parquet file, or a workbook's table, as a text table. Any other file as it is."""
    return joined(source)[0]


def joined(source: Source) -> tuple[Source, list[str]]:
    """As `as_text`, with the names of the sheets read: the first, and those with its header."""
    if source.suffix in PARQUET.suffixes:
        return parquet.as_text(source), []
    if source.suffix not in WORKBOOK.suffixes:
        return source, []
    (first, text), *others = ((name, sheet.read()) for name, sheet in sheets(source).items())
    header, read, unread = _headed(text)[0], [first], []
    for name, other in others:
        own, rows = _headed(other)
        if own == header:
            text += rows
            read.append(name)
        elif sorted(own) == sorted(header):
            raise DataError(
                f"the sheet {name} of {source.name} has the columns of {first} in another order. "
                "Give them one order."
            )
        else:
            unread.append(name)
    if unread:
        notice(f"{source.name}: read {listing(read)}, and not {listing(unread)}, of its sheets.")
    return standing_for(source, partial(io.BytesIO, text.encode())), read


def _headed(text: str) -> tuple[list[str], str]:
    """A sheet's column names, which are its first row of the greatest width, and the text below."""
    lines = text.split("\n")
    rows = [[match_key(cell) for cell in line.split("\t")] for line in lines[:HEAD_LINES]]
    header = max(rows, key=filled)
    return header[: filled(header)], "\n".join(lines[rows.index(header) + 1 :])


def sheets(source: Source) -> dict[str, Source]:
    """The text of each visible sheet that holds anything, by name.

    One that cannot be opened may hold recordings, so it is an error in a folder too.
    """
    with opened(source) as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise DataError(f"{source.name} is over {MOST_BYTES >> 20} MB, the limit. Save it as CSV.")
    program = [sys.executable, "-P", workbook.__file__]
    try:
        done = subprocess.run(program, input=content, capture_output=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise _unreadable(source.name, f"it takes over {MOST_SECONDS} s") from None
    if re.search(rb"MemoryError|memory allocation|Cell limit", done.stderr):
        raise DataError(
            f"a sheet of {source.name} reaches over {workbook.MOST_CELLS:,} cells, the limit. "
            "Delete any stray cell far from the data, or save it as CSV."
        )
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise _unreadable(source.name, last_line.partition(": ")[2][:100])
    if not (texts := json.loads(done.stdout)):
        raise NotARecording(f"{source.name} is empty.")
    return {
        name: standing_for(source, partial(io.BytesIO, text.encode()))
        for name, text in texts.items()
    }


def _unreadable(name: str, reason: str) -> DataError:
    return DataError(
        f"cannot read {name} as a workbook ({reason}). If a spreadsheet program opens it, save it "
        "as CSV."
    )
