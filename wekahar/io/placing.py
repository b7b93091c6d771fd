"""Where a diary's intervals fall on a recording's clock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from itertools import product
from math import floor

import numpy as np

from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.io import zones
from wekahar.io.text.dates import DAY

Span = tuple[float, float]
SHEET_EPOCH = 25_569  # 1970, in a spreadsheet's days
LEAST_STAMP = 1e8  # A larger number is a time since 1970.
AS_DATES, AS_TIMES, SINCE_1970 = "as dates", "as times of day", "as time since 1970"
_ZONE_ADVICE = "Name the zone of the times that give none, like --timezone Europe/Oslo"


@dataclass(frozen=True)
class Interval:
    """One row of a diary. Dates and times of day are in seconds on the wall clock."""

    start: float
    end: float  # not included
    activity: str
    subject: str = ""
    recording: str = ""
    line: int = 0
    elapsed: Span = (0, 0)  # start and end, if 1:30 means a minute and a half
    zones: tuple[tzinfo | None, ...] = (None, None)  # of the start and the end


@dataclass(frozen=True)
class Timeline:
    """How a recording tells the time. `first` and `last` are seconds on its own clock."""

    recording: str
    subject: str
    first: float
    last: float
    scale: float = 1.0  # seconds in one tick of its time column
    dated: bool = False  # whether its clock counts from 1970
    utc: bool = False  # whether it does so in a known zone
    time_of_day: bool = False  # whether it counts from midnight
    doubt: DataError | None = None  # if its dates could be day first or month first
    rate: float | None = None
    stretches: Sequence[Span] = ()  # the first and last time of each unbroken run
    export: str = ""  # the name of the app's zip or folder that it is in
    zone: tzinfo | None = None  # the phone's, if its app tells
    epoch: float | None = None  # when a clock with no dates showed zero, in UTC, if its app tells

    def with_dates(self, epoch: float) -> Timeline:
        first, last = self.first + epoch, self.last + epoch
        stretches = [(start + epoch, end + epoch) for start, end in self.stretches]
        return replace(self, first=first, last=last, stretches=stretches, dated=True, utc=True)

    def meets(self, span: Span) -> int:
        """How many of its stretches a span of its clock meets."""
        stretches = self.stretches or [(self.first, self.last)]
        return sum(span[0] <= last and span[1] > first for first, last in stretches)

    @cached_property
    def repeats(self) -> list[Span]:
        """Where a dated clock shows the same times twice, for over a minute."""
        found, reached = [], -np.inf
        for first, last in sorted(self.stretches) if self.dated else ():
            if min(reached, last) - first > 60:
                found.append((first, min(reached, last)))
            reached = max(reached, last)
        return found


@dataclass
class Placing:
    """A diary's rows, and how it tells the time."""

    name: str
    rows: list[Interval]
    kind: str = "numbers"  # or samples, dates, or times (of day, or elapsed)
    scale: float | None = None  # seconds in one of its numbers, if the header says
    like_hours: bool = False  # whether its numbers all look like 9.30
    zone: tzinfo | None = None  # --timezone
    doubt: DataError | None = None  # if its dates could be day first or month first

    def _error(self, row: Interval, cause: str) -> DataError:
        return DataError(f"{self.name}, line {row.line}: {cause}.")

    def _place(self, rows: list[Interval], line: Timeline) -> tuple[list[Span | None], str]:
        """Each row's span on the recording's clock, if it falls there, and how it was read."""
        if line.dated or (epoch := line.epoch) is None or not self._may_be_dated(rows, line):
            return self._place_by_clock(rows, line)
        found, how = self._place_by_clock(rows, line.with_dates(epoch))
        spans = [span and (span[0] - epoch, span[1] - epoch) for span in found]
        if self.kind == "times":
            elapsed, as_elapsed = self._place_by_clock(rows, line)
            if any(spans) and spans.count(None) == elapsed.count(None):
                raise self._error(
                    next(row for row, span in zip(rows, spans, strict=True) if span),
                    f"in {line.recording}, this could be a time of day or the time since the "
                    "start. Add dates, or give seconds",
                )
            if elapsed.count(None) <= spans.count(None):
                return elapsed, as_elapsed
        return spans, how

    def _may_be_dated(self, rows: list[Interval], line: Timeline) -> bool:
        if self.kind == "times":
            return bool(self.zone or line.zone)
        return self.kind == "dates" or (self.kind == "numbers" and rows[0].start > LEAST_STAMP)

    def _place_by_clock(
        self, rows: list[Interval], line: Timeline
    ) -> tuple[list[Span | None], str]:
        bounds = np.array([(row.start, row.end) for row in rows])
        if self.kind == "samples":
            if not line.rate:
                raise DataError(f"{self.name} counts samples. Give its times in seconds.")
            bounds, how = bounds / line.rate + line.first, "as numbers of samples"
        elif self.kind == "numbers" and line.dated and bounds.min() > LEAST_STAMP:
            scale = min((1, 1e-3, 1e-6, 1e-9), key=lambda s: abs(bounds.min() * s - line.first))
            bounds, how = bounds * scale + self._east(rows[0], line), SINCE_1970
        elif self.kind == "numbers" and not self.scale and _are_sheet_days(bounds, line):
            walls = ((bounds - SHEET_EPOCH) * DAY).round(3).tolist()
            rows = [replace(row, start=a, end=b) for row, (a, b) in zip(rows, walls, strict=True)]
            return [self._on_clock(row, line) for row in rows], AS_DATES
        elif self.like_hours and _could_be_hours(bounds, line):
            time = f"{rows[0].start:05.2f}"
            raise self._error(
                rows[0],
                f"{time} could be a time of day or seconds. Write {time.replace('.', ':')}, or "
                "call the column 'start (s)'",
            )
        elif self.kind == "numbers":
            bounds, how = self._numbers(bounds, line)
        elif self.kind == "times" and not (line.dated or line.time_of_day):
            bounds = np.array([row.elapsed for row in rows]) + line.first
            how = "as time since the start"
        else:
            doubts = [doubt for doubt in (self.doubt, line.doubt) if doubt]
            if self.kind == "dates" and len(doubts) == 1:  # Two in doubt are read alike.
                raise doubts[0]
            how = AS_DATES if self.kind == "dates" else AS_TIMES
            return [self._on_clock(row, line) for row in rows], how
        return [(a, b) if line.meets((a, b)) else None for a, b in bounds.tolist()], how

    def _numbers(self, bounds: Floats, line: Timeline) -> tuple[Floats, str]:
        """The first reading of plain numbers that fits the recording about as well as any."""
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

    def _east(self, row: Interval, line: Timeline) -> float:
        """What to add to UTC for the recording's clock. A logger keeps the offset it began with."""
        if line.utc:
            return 0
        if not (self.zone and line.dated):
            cause = f"this time is in a known time zone, but those of {line.recording} are not"
            raise self._error(row, f"{cause}. {_ZONE_ADVICE}")
        return zones.offsets(line.first, self.zone)[0]

    def _readings(self, row: Interval, line: Timeline, shift: float) -> list[Span]:
        """All that a row's times can mean on the recording's clock, `shift` seconds on."""
        walls = row.start + shift, row.end + shift
        home = self.zone or (line.zone if line.utc else None)
        zoned = [zone or (home if line.dated else None) for zone in row.zones]
        if not all(zoned):
            if line.utc:
                cause = f"this time has no time zone, but those of {line.recording} have one"
                raise self._error(row, f"{cause}. {_ZONE_ADVICE}")
            return [walls]
        east = 0 if line.utc else self._east(row, line)
        sides = [
            zones.instants(wall, zone) for wall, zone in zip(walls, zoned, strict=True) if zone
        ]
        if not all(sides) and self.kind != "times":
            raise self._error(row, "the clocks went forward, so there was no such time. Mend it")
        starts, ends = sides
        alike = len(starts) == len(ends) and row.start < row.end  # within one pass of an hour
        pairs = zip(starts, ends, strict=True) if alike else product(starts, ends)
        return [(start + east, end + east) for start, end in pairs]

    def _on_clock(self, row: Interval, line: Timeline) -> Span | None:
        days = range(floor(line.first / DAY) - 2, floor(line.last / DAY) + 2)
        shifts = [day * DAY for day in days] if self.kind == "times" else [0]
        fits = [
            (shift, (max(start, line.first - 1), min(end, line.last + 1)))
            for shift in shifts
            for start, end in self._readings(row, line, shift)
            if start < end and line.meets((start, end))
        ]
        if len({shift for shift, _ in fits}) > 1:
            raise self._error(
                row, f"this time falls on several days of {line.recording}. Add dates"
            )
        spans = {span for _, span in fits}
        twice = any(a < last and b > first for a, b in spans for first, last in line.repeats)
        if len(spans) > 1 or twice:
            advice = ", and pass --timezone" if twice else ""
            raise self._error(
                row,
                f"the clocks went back, so this time comes twice in {line.recording}. Write its "
                f"offset, as in 02:30+02:00{advice}",
            )
        return spans.pop() if spans else None


def _could_be_hours(bounds: Floats, line: Timeline) -> bool:
    """Whether numbers such as 9.30 fall within a recording as times of day."""
    times = bounds // 1 * 3600 + bounds % 1 * 6000
    within = (times - line.first) % DAY <= line.last - line.first
    return (line.dated or line.time_of_day) and bool(within.any())


def _are_sheet_days(bounds: Floats, line: Timeline) -> bool:
    """Whether numbers are a spreadsheet's dates: all within a year, and one near the recording."""
    away = np.abs((bounds - SHEET_EPOCH) * DAY - line.first)
    return line.dated and away.max() < 366 * DAY and away.min() < line.last - line.first + DAY
