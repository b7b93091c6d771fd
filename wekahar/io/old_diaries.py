"""Labels from a separate file of intervals: start, end, activity, and subject or recording."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa

from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.io import devices
from wekahar.io.text import columns
from wekahar.io.text.cells import numbers
from wekahar.io.text.dates import DAY, Dates, MonthFirst
from wekahar.io.text.dialect import kind, sniff, under_header
from wekahar.signals.clock import TO_SECONDS
from wekahar.sources import file_source
from wekahar.text import match_key, tidy

_NAMES = {
    "start": r"(time )?(start|begin|from|onset).*",
    "end": r"(time )?(end|stop|to\b|until|offset|finish).*",
    "date": r"(start )?(date|day)",
    "end date": r"end (date|day)",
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
    line: int = 0
    elapsed: tuple[float, float] = (0, 0)  # start and end, if 1:30 means a minute and a half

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
    used: set[int] = field(default_factory=set)  # the lines that have labelled something

    def unused(self) -> list[int]:
        return [row.line for row in self.rows if row.line and row.line not in self.used]

    def place(self, rows: list[Interval], line: Timeline) -> tuple[Floats, str]:
        """Starts and ends on a recording's clock, and how they were read."""
        bounds = np.array([(row.start, row.end) for row in rows])
        if self.dates and not self.dates.has_days and not (line.dates or line.zoned):
            return np.array([row.elapsed for row in rows]) + line.first, "as time since the start"
        if self.dates:
            if line.zoned != self.dates.zoned:
                raise DataError(
                    f"of {self.name} and the recordings, only one gives a time zone (times since "
                    "1970 are in UTC). Write the intervals as the recordings do, such as "
                    "2026-03-04T09:30:00+01:00."
                )
            if not self.dates.has_days:
                if line.last - line.first > DAY:
                    raise DataError(f"a recording spans several days. Add dates to {self.name}.")
                days = np.ceil((line.first - bounds[:, 1:]) / DAY)
                return bounds + days * DAY, "as times of day"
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
        if {"start", "end", "activity"} <= (roles := _roles(header)).keys():
            break
    else:
        raise DataError(f"{source.name} needs the columns start, end and activity.")
    body = [
        (line, {role: (cells + [""] * len(header))[column] for role, column in roles.items()})
        for line, cells in under_header(list(records))
    ]
    if not body:
        raise DataError(f"{source.name} has a header but no intervals.")
    stamps = [
        f"{row.get(f'{side} date', row.get('date', ''))} {row[side]}".strip()
        if kind(row[side]) == "d"
        else row[side]
        for _, row in body
        for side in ("start", "end")
    ]
    times, elapsed, dates = _times(pa.array(stamps), source.name, date_order, dialect.separator)
    rows = []
    for (line, row), (start, end), other in zip(body, times, elapsed, strict=True):
        end += DAY * bool(dates and start - DAY < end < start - DAY / 2)  # over midnight
        if not start < end:
            raise DataError(
                f"{source.name}, line {line}: {row['start']!r} and {row['end']!r} are not a start "
                "and a later end."
            )
        names = [tidy(row.get(role, "")) for role in ("activity", "subject", "recording")]
        rows.append(Interval(start, end, names[0], names[1], names[2], line, tuple(other)))
    unit = columns.unit_in(header[roles["start"]], devices.TIME_UNITS)
    return Intervals(source.name, rows, dates, TO_SECONDS.get(unit or ""))


def _roles(header: list[str]) -> dict[str, int]:
    """Each role's column. `start date` is the start itself, unless there is a `start time` too."""
    found = {
        role: [j for j, name in enumerate(header) if re.fullmatch(pattern, columns.words(name))]
        for role, pattern in _NAMES.items()
    }
    for side, day in (("start", "date"), ("end", "end date")):
        found[side] = [column for column in found[side] if column not in found[day]] or found[side]
        found[day] = [column for column in found[day] if column not in found[side]]
    return {role: places[0] for role, places in found.items() if places}


def _times(
    stamps: Any, name: str, order: str | None, separator: str
) -> tuple[Floats, Floats, Dates | None]:
    """Pairs of seconds as clock times and as elapsed times, and their dates if they have any."""
    if kind(stamps[0].as_py()) != "d":
        pairs = numbers(stamps, "." if separator == "," else ",").reshape(-1, 2)
        return pairs, pairs, None
    dates = Dates(name, order)
    try:
        dates.seconds(stamps)
    except MonthFirst:
        dates = Dates(name, order, month_first=True)
    return (
        dates.seconds(stamps).reshape(-1, 2),
        dates.as_written(stamps, True)[0].reshape(-1, 2),
        dates,
    )
