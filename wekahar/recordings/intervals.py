"""Labels from a separate file of intervals: start, end, activity, and subject or recording."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa

from wekahar.errors import DataError, listing
from wekahar.header import Floats
from wekahar.recordings import columns, devices
from wekahar.recordings.cells import numbers
from wekahar.recordings.dates import DAY, Dates, MonthFirst
from wekahar.recordings.dialect import kind, sniff, under_header
from wekahar.recordings.sources import file_source
from wekahar.text import match_key, tidy

_NAMES = {
    "start": r"(time )?(start|begin|from|onset).*",
    "end": r"(time )?(end|stop|to\b|until|offset|finish).*",
    "recording": r"(recording|file) ?(name)?",
    "activity": devices.ROLES["activity"],
    "subject": devices.ROLES["subject"],
}


@dataclass(frozen=True)
class Interval:
    start: float
    end: float  # not included
    activity: str
    subject: str = ""
    recording: str = ""

    def covers(self, recording: str, subject: str) -> bool:
        path = re.sub(r"\.gz$", "", recording.casefold())
        names = (recording.casefold(), path, path.removesuffix(PurePosixPath(path).suffix))
        wanted = "/" + self.recording.casefold().replace("\\", "/")
        if self.recording and not any(f"/{name}".endswith(wanted) for name in names):
            return False
        return not (self.subject and subject) or match_key(self.subject) == match_key(subject)


@dataclass(frozen=True)
class Timeline:
    """How a recording tells the time."""

    first: float  # seconds on its own clock
    last: float
    scale: float  # seconds in one tick of its time column
    dates: Dates | None
    zoned: bool


@dataclass
class Intervals:
    name: str
    rows: list[Interval]
    dates: Dates | None = None
    scale: float | None = None  # seconds in one unit of start and end, if the header says

    def place(self, rows: list[Interval], line: Timeline) -> tuple[Floats, str]:
        """Starts and ends on a recording's clock, and how they were read."""
        bounds = np.array([(row.start, row.end) for row in rows])
        if self.dates:
            if line.zoned != self.dates.zoned:
                raise DataError(
                    f"of {self.name} and the recordings, only one gives a time zone (times since "
                    "1970 are in UTC). Write the intervals as the recordings do, such as "
                    "2026-03-04T09:30:00+01:00."
                )
            if not self.dates.has_days:
                return bounds + line.first // DAY * DAY, "as times of day"
            doubts = [dates.doubt() for dates in (self.dates, line.dates) if dates]
            if not all(doubts) and any(doubts):
                raise next(filter(None, doubts))
            return bounds, "as dates"
        readings = {
            "on the recording's own clock": bounds * (self.scale or line.scale),
            "as seconds on the recording's own clock": bounds * (self.scale or 1),
            "as time since the recording's start": bounds * (self.scale or 1) + line.first,
        }

        def fit(how: str) -> float:
            low, high = readings[how].min(), readings[how].max()
            shared = max(0, min(high, line.last) - max(low, line.first))
            return float(shared / (max(high, line.last) - min(low, line.first)))

        best = max(map(fit, readings))
        how = next(how for how in readings if fit(how) >= 0.9 * best)
        return readings[how], how


def read_intervals(path: Path, date_order: str | None) -> Intervals:
    source = file_source(path)
    text = source.read()
    dialect, _ = sniff(text, source.name, numbers=2)
    records = iter([row for row in dialect.records(text, source.name) if any(row[1])])
    for _, header in records:
        roles = {
            role: column
            for column, name in reversed(list(enumerate(header)))
            for role, pattern in _NAMES.items()
            if re.fullmatch(pattern, columns.words(name))
        }
        if {"start", "end", "activity"} <= roles.keys():
            break
    else:
        raise DataError(f"{source.name} needs the columns start, end and activity.")
    body = [(line, cells + [""] * len(header)) for line, cells in under_header(list(records))]
    if not body:
        raise DataError(f"{source.name} has a header but no intervals.")
    stamps = pa.array([cells[roles[role]] for _, cells in body for role in ("start", "end")])
    dates = Dates(source.name, date_order) if kind(stamps[0].as_py()) == "d" else None
    try:
        times = dates.seconds(stamps) if dates else numbers(stamps, ",."[dialect.separator == ","])
    except MonthFirst:
        dates = Dates(source.name, date_order, month_first=True)
        times = dates.seconds(stamps)
    rows = []
    for (line, cells), (start, end) in zip(body, times.reshape(-1, 2), strict=True):
        if not start < end:
            shown = listing(cells[roles[role]] for role in ("start", "end"))
            raise DataError(
                f"{source.name}, line {line}: '{shown}' is not a start and a later end."
            )
        named = {role: tidy(cells[roles[role]]) for role in roles.keys() - {"start", "end"}}
        rows.append(Interval(start, end, **named))
    unit = columns.unit_in(header[roles["start"]], devices.TIME_UNITS)
    return Intervals(source.name, rows, dates, devices.TO_SECONDS.get(unit or ""))
