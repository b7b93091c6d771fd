"""GENEActiv's .bin files: a header, then pages of 300 samples in hexadecimal."""

import binascii
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import IO, Any

import numpy as np

from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.io.binary.shared import CUT_SHORT, describe, opened
from wekahar.io.reading import NotARecording, Reading
from wekahar.signals.chunks import Chunk
from wekahar.sources import Source

BATCH_BYTES = 2**20
PAGE_SAMPLES, SAMPLE_DIGITS = 300, 12
_MARK = b"Recorded Data"
_LONGEST = 20_000  # bytes: well above any header or page
_PAGE = re.compile(
    rb"Page Time:(\d{4})-(\d\d?)-(\d\d?) (\d\d?):(\d\d):(\d\d):(\d{3})\s"
    rb"(?s:.{0,300}?)Measurement Frequency:[^\n]{0,20}\n(.*)"
)


def read(source: Source, reading: Reading) -> Iterator[Chunk]:
    with opened(source) as file:
        opening = file.read(_LONGEST)
        if not re.search(rb"Device Identity|GENEActiv", opening):
            raise NotARecording(f"{source.name} is not GENEActiv's, the only .bin that is read.")
        header, _, rest = opening.partition(_MARK)
        rate = _number(header, "Measurement Frequency", source.name, 1, 10_000)
        gains = [[_number(header, f"{axis} gain", source.name, 1e4, 1e5)] for axis in "xyz"]
        zeros = [[_number(header, f"{axis} offset", source.name, -1e5, 1e5)] for axis in "xyz"]
        describe(reading, "GENEActiv", "page", rate)
        steps, first = np.arange(PAGE_SAMPLES) / rate, 1
        for pages, last in _pages(file, rest):
            parsed = [_parse(page, first + j, last, reading) for j, page in enumerate(pages)]
            sizes = np.array([len(content) // 6 for _, content in parsed])
            if sizes.any():
                times = np.concatenate([t + steps[: len(content) // 6] for t, content in parsed])
                codes = _decode(b"".join(content for _, content in parsed))
                values: Any = ((100 * codes - zeros) / gains).astype(np.float32)
                yield Chunk(times, {"acc": values}, np.repeat(first + np.arange(len(sizes)), sizes))
            first += len(pages)
    stated = re.search(rb"Number of Pages: *(\d{1,9})\s", header)
    told = any(note.reason == CUT_SHORT for note in reading.log.notes())
    if stated and first <= int(stated[1]) and not told:
        reading.log.skip(f"the file has fewer than its {int(stated[1]):,} pages", [first])


def _number(header: bytes, key: str, name: str, least: float, most: float) -> float:
    found = re.search(rf"{key}: *(-?\d+(?:[.,]\d+)?)\s", header.decode("latin-1"))
    value = float(found[1].replace(",", ".")) if found else np.nan
    if not least <= value <= most:
        raise DataError(
            f"the header of {name} is damaged: it gives no usable '{key}'. "
            "Extract the file from the device again."
        )
    return value


def _pages(file: IO[bytes], rest: bytes) -> Iterator[tuple[list[bytes], bool]]:
    """Batches of pages, and whether a batch is the last page alone."""
    while True:
        more = file.read(BATCH_BYTES)
        *pages, rest = (rest + more).split(_MARK)
        yield pages, False
        if not more:
            yield [rest], True
            return
        if len(rest) > 2 * _LONGEST:  # Damage, which must not pile up in memory.
            rest = rest[:_LONGEST] + rest[-len(_MARK) :]


def _parse(page: bytes, number: int, last: bool, reading: Reading) -> tuple[float, bytes]:
    """A page's time, and six bytes for each sample. A damaged page has none."""
    found, whole = _PAGE.search(page), PAGE_SAMPLES * SAMPLE_DIGITS
    digits = found[8].rstrip() if found else b""
    if last and len(digits) < whole:
        reading.log.skip(CUT_SHORT, [number])
        digits = digits[: len(digits) // SAMPLE_DIGITS * SAMPLE_DIGITS]
        if not digits:
            return 0, b""
    elif len(digits) != whole:
        reading.log.skip("a damaged page", [number])
        return 0, b""
    assert found
    try:
        year, month, day, hour, minute, second, millis = map(int, found.groups()[:7])
        start = datetime(year, month, day, hour, minute, second, 1000 * millis, UTC)
        content = binascii.unhexlify(digits)
    except ValueError:
        reading.log.skip("a damaged page", [number])
        return 0, b""
    if page[found.end() :].strip():
        reading.log.skip("a damaged page follows this one", [number])
    return start.timestamp(), content


def _decode(content: bytes) -> Floats:
    """Each sample opens with x, y and z as signed 12-bit numbers. Light and a button follow."""
    first, second, third = np.frombuffer(content, ">u2").reshape(-1, 3).T.astype(np.uint16)
    at_top = np.stack([first, first << 12 | second >> 4, second << 8 | third >> 8])
    return (at_top.view(np.int16) >> 4).astype(float)
