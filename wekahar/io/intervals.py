"""A diary's intervals, and where they fall on each recording's clock."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from itertools import product
from math import floor
from pathlib import PurePosixPath

import numpy as np

from wekahar.errors import DataError, listing, notice
from wekahar.header import Floats
from wekahar.io import zones
from wekahar.io.text.dates import DAY
from wekahar.signals.notes import Note
from wekahar.text import match_key

Span = tuple[float, float]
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


@dataclass(frozen=True)
class Spans:
    """A recording's labels on its own clock: in order, apart, and without their ends."""

    subject: str
    starts: Floats
    ends: Floats
    activities: list[str]
    how: str  # the way in which the diary was read, where there was a choice


@dataclass
class Diary:
    name: str
    rows: list[Interval]
    kind: str = "numbers"  # or samples, dates, or times (of day, or elapsed)
    scale: float | None = None  # seconds in one of its numbers, if the header says
    zone: tzinfo | None = None  # --timezone
    doubt: DataError | None = None  # if its dates could be day first or month first
    others: dict[str, set[str]] = field(default_factory=dict)  # the values of unknown columns
    _uses: list[tuple[Interval, Timeline, float]] = field(default_factory=list)

    def label(self, line: Timeline) -> Spans:
        """The labels of one recording. Call `finish` after the last."""
        rows = self._rows_for(line)
        spans, how = self._place(rows, line) if rows else ([], "")
        placed = sorted(
            ((span, row) for span, row in zip(spans, rows, strict=True) if span),
            key=lambda each: each[0],
        )
        self._uses += [(row, line, span[0]) for span, row in placed]
        subjects = {match_key(row.subject): row.subject for _, row in placed}
        if not line.subject and len(subjects) > 1:
            raise DataError(
                f"{self.name} gives {line.recording} several subjects ({listing(subjects.values())}"
                "). Name each file's subject with --pattern, or add a recording column."
            )
        starts, ends, activities = self._apart(placed, line)
        said = f"labelled from {self.name}, read {how}" if placed and not self.scale else ""
        subject = line.subject or min(subjects.values(), default="")
        return Spans(subject, np.array(starts), np.array(ends), activities, said)

    def finish(self) -> list[Note]:
        """Check the labelling as a whole, and note the lines that labelled nothing."""
        if not self._uses:
            raise DataError(
                f"no interval in {self.name} falls within a recording. "
                "Check its times, their zone, and its subjects and recording names."
            )
        uses = defaultdict(list)
        for row, line, start in self._uses:
            uses[row].append((line, start))
        for row in sorted(uses, key=lambda row: row.line):
            self._check_uses(row, uses[row])
        if shared := [row for row in uses if len({line.subject for line, _ in uses[row]}) > 1]:
            first = min(row.line for row in shared)
            notice(f"{self.name} names no subject, so line {first} labels several people at once.")
        unused = [row.line for row in self.rows if row.line and row not in uses]
        reason = "the interval falls within no recording"
        return [Note(self.name, "unused", reason, np.array(unused))] if unused else []

    def _error(self, row: Interval, cause: str) -> DataError:
        return DataError(f"{self.name}, line {row.line}: {cause}.")

    def _check_uses(self, row: Interval, uses: list[tuple[Timeline, float]]) -> None:
        names = sorted({line.recording for line, _ in uses})
        people = {(line.subject, line.recording) for line, _ in uses}
        dated = all(line.dated for line, _ in uses)
        if self.kind == "times" and dated and np.ptp([start for _, start in uses]) > DAY / 2:
            raise self._error(
                row, f"this time falls on several days ({listing(names, 3)}). Add dates"
            )
        absolute = self.kind == "dates" or all(line.time_of_day for line, _ in uses)
        absolute |= dated and (self.kind == "times" or row.start > 1e8)
        if len(people) > 1 and not (absolute or row.subject or row.recording):
            raise DataError(
                f"{self.name} does not say which recording each interval is in. "
                "Add a subject or a recording column."
            )
        own = {match_key(row.subject) in _names(line.recording) for line, _ in uses}
        if len(own) > 1 and not any(line.subject for line, _ in uses) and not row.recording:
            raise self._error(row, f"it fits {listing(names, 3)}. Name subjects with --pattern")

    @cached_property
    def _by_subject(self) -> dict[str, list[Interval]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[match_key(row.subject)].append(row)
        return dict(groups)

    def _rows_for(self, line: Timeline) -> list[Interval]:
        """The rows of this subject and this file. A file may bear its subject's name."""
        names = {match_key(line.subject)} if line.subject else _names(line.recording)
        for column, values in self.others.items():
            if len(values) > 1 and values & (names | _names(line.recording)):
                raise DataError(
                    f"the column '{column}' of {self.name} seems to say whose each row is. Call it "
                    "subject or recording if so, and otherwise remove it."
                )
        own = names & self._by_subject.keys()
        rows = self.rows
        if "" not in self._by_subject and (line.subject or len(own) == 1):
            rows = self._by_subject[own.pop()] if own else []
        files = {name for name in {row.recording for row in rows} if _is_file(name, line.recording)}
        return [row for row in rows if row.recording in files]

    def _place(self, rows: list[Interval], line: Timeline) -> tuple[list[Span | None], str]:
        """Each row's span on the recording's clock, if it falls there, and how it was read."""
        bounds = np.array([(row.start, row.end) for row in rows])
        if self.kind == "samples":
            if not line.rate:
                raise DataError(f"{self.name} counts samples. Give its times in seconds.")
            bounds, how = bounds / line.rate + line.first, "as numbers of samples"
        elif self.kind == "numbers" and line.dated and bounds.min() > 1e8:
            scale = min((1, 1e-3, 1e-6, 1e-9), key=lambda s: abs(bounds.min() * s - line.first))
            bounds, how = bounds * scale + self._east(rows[0], line), "as time since 1970"
        elif self.kind == "numbers":
            bounds, how = self._numbers(bounds, line)
        elif self.kind == "times" and not (line.dated or line.time_of_day):
            bounds = np.array([row.elapsed for row in rows]) + line.first
            how = "as time since the start"
        else:
            if self.kind == "dates" and bool(self.doubt) != bool(line.doubt):
                raise self.doubt or line.doubt  # type: ignore[misc]
            how = "as dates" if self.kind == "dates" else "as times of day"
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
        zoned = [zone or (self.zone if line.dated else None) for zone in row.zones]
        if not all(zoned):
            if line.utc:
                cause = f"this time has no time zone, but those of {line.recording} have one"
                raise self._error(row, f"{cause}. {_ZONE_ADVICE}")
            return [walls]
        east = 0 if line.utc else self._east(row, line)
        sides = [
            zones.instants(wall, zone) for wall, zone in zip(walls, zoned, strict=True) if zone
        ]
        if not all(sides) and self.kind == "dates":
            raise self._error(row, "the clocks went forward, so there was no such time. Mend it")
        starts, ends = sides
        alike = len(starts) == len(ends) and row.start < row.end  # within one pass of an hour
        pairs = zip(starts, ends, strict=True) if alike else product(starts, ends)
        return [(start + east, end + east) for start, end in pairs]

    def _on_clock(self, row: Interval, line: Timeline) -> Span | None:
        days = range(floor(line.first / DAY) - 2, floor(line.last / DAY) + 2)
        shifts = [0] if self.kind == "dates" else [day * DAY for day in days]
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

    def _apart(
        self, placed: list[tuple[Span, Interval]], line: Timeline
    ) -> tuple[list[float], list[float], list[str]]:
        """Starts, ends and activities, with overlapping rows of one activity joined."""
        starts: list[float] = []
        ends: list[float] = []
        activities: list[str] = []
        slack, previous = 0.5 / line.rate if line.rate else 1e-5, 0
        for (start, end), row in placed:
            if not row.activity:
                continue
            if ends and start <= ends[-1] and match_key(row.activity) == match_key(activities[-1]):
                ends[-1] = max(ends[-1], end)
                continue
            if ends and start < ends[-1] - slack:
                raise self._error(
                    row,
                    f"this interval overlaps one of another activity (line {previous}) in "
                    f"{line.recording}. Mend it, or add a recording column",
                )
            starts.append(max([start, *ends[-1:]]))
            ends.append(max(end, starts[-1]))
            activities.append(row.activity)
            previous = row.line
        return starts, ends, activities


def _folder_and_stem(recording: str) -> str:
    path = PurePosixPath(re.sub(r"(?i)\.gz$", "", recording))
    return str(path).removesuffix(path.suffix)


def _names(recording: str) -> set[str]:
    """The names of a file and its folders."""
    return set(map(match_key, _folder_and_stem(recording).split("/")))


def _is_file(wanted: str, recording: str) -> bool:
    """Whether a diary's name for a file, with or without its suffix, ends this path."""
    names = (recording, re.sub(r"(?i)\.gz$", "", recording), _folder_and_stem(recording))
    ending = "/" + wanted.casefold().replace("\\", "/")
    return not wanted or any(f"/{name.casefold()}".endswith(ending) for name in names)
