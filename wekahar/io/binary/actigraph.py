"""ActiGraph's .gt3x files: a zip with a log of records, or in the older format, bare samples."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.io.binary import actigraph_log
from wekahar.io.binary.actigraph_log import Record
from wekahar.io.binary.members import Member, members
from wekahar.io.binary.shared import CUT_SHORT, describe, opened
from wekahar.io.reading import Reading
from wekahar.signals.chunks import Chunk
from wekahar.signals.notes import Fault
from wekahar.sources import Source

BATCH = 1000  # records of one second
BARE_BYTES = 2**19
# Types of record. Samples are 12 bits as y, x, z; 16 bits as x, y, z; or 12 bits as x, y, z.
_ACTIVITY, _ACTIVITY2, _ACTIVITY3 = 0x00, 0x1A, 0x1B
_EVENT, _PARAMETERS, _IMU = 0x03, 0x15, 0x19
_FALLS_ASLEEP, _WAKES = b"\x08", b"\x09"
_CODES_PER_G = {"NEO": 341, "MRA": 341, "CLE": 341, "MOS": 256, "TAS": 256}  # by serial number
_YEAR_1_TO_1970 = 62_135_596_800  # seconds


@dataclass
class _Settings:
    name: str
    rate: float | None
    codes_per_g: float | None
    calibration: dict[str, Any]

    def in_g(self, codes: Any) -> Any:
        if self.calibration.get("isCalibrated", True):
            if not 1 <= (self.codes_per_g or 0) < 1e6:
                raise _lost(self.name, "scale")
            return (codes / self.codes_per_g).astype(np.float32)
        matrix, zeros = _calibration(self)
        return (matrix @ (codes - zeros)).astype(np.float32)

    def hertz(self) -> float:
        if not self.rate or not 1 <= self.rate <= 10_000:
            raise _lost(self.name, "sampling rate")
        return self.rate


def _lost(name: str, what: str) -> DataError:
    return DataError(
        f"{name} is damaged or cut short, and has lost its {what}. Download it from the device "
        "again."
    )


def read(source: Source, reading: Reading) -> Iterator[Chunk]:
    with opened(source) as file:
        found = members(file)
        text = _small(found.get("info.txt"), source.name)
        info = dict(re.findall(r"(?m)^([\w ]+): *(.*?)\s*$", text))
        scale = _CODES_PER_G.get(info.get("Serial Number", "")[:3])
        settings = _Settings(
            source.name,
            _number(info, "Sample Rate"),
            _number(info, "Acceleration Scale") or scale,
            _stated_calibration(found.get("calibration.json"), source.name),
        )
        if "log.bin" in found:
            yield from _logged(found["log.bin"], settings, _date(info, "Last Sample Time"), reading)
        elif "activity.bin" in found:
            yield from _bare(found["activity.bin"], settings, _date(info, "Start Date"), reading)
        else:
            raise _lost(source.name, "samples, or is no .gt3x file")


def _small(member: Member | None, name: str) -> str:
    """A member's text, if it is whole."""
    if member is None or member.size > 10**6:
        return ""
    content = b"".join(islice(member.pieces(name), 20))
    return content.decode("utf-8-sig", errors="replace") if member.sound else ""


def _number(info: dict[str, str], key: str) -> float | None:
    text = info.get(key, "").replace(",", ".")
    return float(text) if re.fullmatch(r"\d{1,20}(\.\d+)?", text) else None


def _date(info: dict[str, str], key: str) -> float | None:
    ticks = _number(info, key)  # of 100 ns
    return round(ticks / 1e7 - _YEAR_1_TO_1970, 3) if ticks else None


def _stated_calibration(member: Member | None, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(_small(member, name))) if member else {}
    except ValueError, TypeError:
        raise _lost(name, "calibration") from None


def _calibration(settings: _Settings) -> tuple[Floats, Floats]:
    """The matrix and the zeros for a device that logs raw codes. They depend on the rate."""
    stated, rate, matrix = settings.calibration, f"{settings.hertz():g}", np.empty((3, 3))
    if stated.get("calibrationMethod") != 2:
        raise DataError(f"{settings.name} has an unknown calibration. Export it as raw CSV.")
    try:
        for row, column in zip(*np.triu_indices(3), strict=True):
            codes = float(stated[f"sensitivity{'XYZ'[row]}{'XYZ'[column]}_{rate}"]) / 100
            gain = 1 / codes if row == column else 1 / (250 + codes) - 1 / 250
            matrix[row, column] = matrix[column, row] = gain
        return matrix, np.array([[float(stated[f"offset{axis}_{rate}"])] for axis in "XYZ"])
    except KeyError, ValueError, TypeError, ZeroDivisionError:
        raise _lost(settings.name, "calibration") from None


def _twelve_bits(rows: Any) -> Any:
    """Rows of bytes, each holding whole samples from its start, to codes of shape (3, samples)."""
    values = rows.shape[1] * 8 // 36 * 3
    padded = np.pad(rows, [(0, 0), (0, -rows.shape[1] % 3)]).astype(np.uint16)
    first, second, third = padded[:, ::3], padded[:, 1::3], padded[:, 2::3]
    at_top = np.stack([first << 8 | second, second << 12 | third << 4], axis=2)
    codes = at_top.view(np.int16).reshape(len(rows), -1)[:, :values] >> 4
    return codes.reshape(-1, 3).T


def _bare(
    member: Member, settings: _Settings, start: float | None, reading: Reading
) -> Iterator[Chunk]:
    rate, done, content = settings.hertz(), 0, b""
    if start is None:
        raise _lost(settings.name, "start")
    describe(reading, "ActiGraph", "sample", rate)

    def chunk(whole: bytes) -> Chunk:
        codes = _twelve_bits(np.frombuffer(whole, np.uint8)[None])[[1, 0, 2]]
        places = done + np.arange(codes.shape[1])
        return Chunk(start + places / rate, {"acc": settings.in_g(codes)}, places + 1)

    for piece in member.pieces(settings.name):
        content += piece
        if len(content) >= BARE_BYTES:
            pairs = len(content) // 9  # Two samples fill nine bytes.
            yield chunk(content[: 9 * pairs])
            content, done = content[9 * pairs :], done + 2 * pairs
    if member.cut:
        reading.log.skip(CUT_SHORT, [done + len(content) * 8 // 36 + 1])
    elif not member.sound:
        raise DataError(
            f"{settings.name} is damaged, and this older format has no records that would show "
            "where. Download it from the device again."
        )
    if len(content) >= 5:
        yield chunk(content)


def _logged(
    member: Member, settings: _Settings, end: float | None, reading: Reading
) -> Iterator[Chunk]:
    describe(reading, "ActiGraph", "record", settings.rate)
    held: list[Record] = []
    asleep: float | None = None  # since when
    last = Record(0, 0, 0, b"")
    for record in actigraph_log.records(member.pieces(settings.name), reading.log):
        last, event = record, record.payload if record.type == _EVENT else b""
        # A payload of one byte marks a USB connection.
        sampled = record.type in (_ACTIVITY, _ACTIVITY2, _ACTIVITY3) and len(record.payload) > 5
        if asleep is not None and (sampled or event == _WAKES):
            _slept(reading, asleep, record.second)
            asleep = None
        if sampled:
            shape = record.type, len(record.payload)
            if held and (len(held) == BATCH or shape != (held[0].type, len(held[0].payload))):
                yield from _seconds(held, settings, reading)
                held = []
            held.append(record)
        elif event == _FALLS_ASLEEP and asleep is None:
            asleep = record.second
        elif record.type == _PARAMETERS:
            scale = actigraph_log.parameter(record.payload, 0, 55)
            settings.codes_per_g = actigraph_log.as_float(scale) if scale else settings.codes_per_g
            settings.rate = settings.rate or actigraph_log.parameter(record.payload, 1, 10)
        elif record.type == _IMU:
            reading.log.remark("from the GT9X's IMU, which is not read", [record.number])
    if held:
        yield from _seconds(held, settings, reading)
    if asleep is not None:
        _slept(reading, asleep, end or last.second)
    if not member.sound and not any(note.action == "skipped" for note in reading.log.notes()):
        reading.log.skip("the file is damaged or cut short by here", [last.number + 1])


def _slept(reading: Reading, start: float, end: float) -> None:
    if end > start:
        reading.faults.append(Fault("idle", start, end, cut=True))


def _seconds(records: list[Record], settings: _Settings, reading: Reading) -> Iterator[Chunk]:
    """The samples of records of one type and size."""
    numbers, types, seconds, payloads = zip(*records, strict=True)
    rows = np.frombuffer(b"".join(payloads), np.uint8).reshape(len(records), -1)
    if types[0] == _ACTIVITY2:
        codes = rows[:, : rows.shape[1] // 6 * 6].view("<i2").reshape(-1, 3).T
    else:
        codes = _twelve_bits(rows)[[1, 0, 2] if types[0] == _ACTIVITY else [0, 1, 2]]
    each = codes.shape[1] // len(records)
    reading.rate = rate = settings.hertz()
    if each > rate:
        reading.log.skip("a damaged record", numbers)
        return
    times = np.add.outer(seconds, np.arange(each) / rate).ravel()
    values = np.ascontiguousarray(settings.in_g(codes))
    yield Chunk(times, {"acc": values}, np.repeat(numbers, each))
