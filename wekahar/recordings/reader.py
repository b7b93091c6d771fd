"""The one table reader: a file of any layout to segments."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from re import search
from typing import Any

import numpy as np

from wekahar.errors import DataError, listing
from wekahar.header import Floats, Ints
from wekahar.recordings import clock, devices, units
from wekahar.recordings.cells import Splitter
from wekahar.recordings.columns import words
from wekahar.recordings.dates import DAY, Dates, MonthFirst
from wekahar.recordings.intervals import Intervals, Timeline
from wekahar.recordings.layout import detect
from wekahar.recordings.segments import FileInfo, Log, Segment, Spool
from wekahar.recordings.sources import Source
from wekahar.text import match_key, tidy

# The rows of the arrays that hold a file's records while it is read.
TIME, XYZ, LABEL, LINE = 0, slice(1, 4), 4, 5
LARGEST_VALUE = 1e9


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)
    units: str | None = None
    time_unit: str | None = None
    source_rate: float | None = None
    date_order: str | None = None
    intervals: Intervals | None = None


class Names:
    """Numbers the names in a text column, with one number for all spellings of a name."""

    def __init__(self) -> None:
        self._codes = {"": 0}
        self._spellings: list[dict[str, int]] = [{"": 0}]

    def code(self, text: str, count: int = 1) -> int:
        code = self._codes.setdefault(match_key(text), len(self._codes))
        if code == len(self._spellings):
            self._spellings.append(defaultdict(int))
        self._spellings[code][tidy(text)] += count
        return code

    def encode(self, cells: Any) -> Ints:
        encoded = cells.dictionary_encode()
        indices = encoded.indices.to_numpy()
        pairs = zip(encoded.dictionary.to_pylist(), np.bincount(indices), strict=True)
        return np.take(
            np.array([self.code(*pair) for pair in pairs], np.int64), np.asarray(indices)
        )

    def __getitem__(self, code: int) -> str:
        return max(self._spellings[code], key=self._spellings[code].__getitem__)


class FileReader:
    """Reads one file. Its records wait in a spool until the clock and the units are known."""

    def __init__(
        self,
        source: Source,
        options: Options,
        from_path: Mapping[str, str],
        month_first: bool = False,
    ) -> None:
        self.name, self.options, self.from_path = source.name, options, from_path
        self.log = Log(self.name)
        self.names = {role: Names() for role in ("subject", "stream", "activity")}
        self.scratch = Spool()
        self.streams: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        self.least_time = np.inf
        with closing(source.blocks()) as blocks:
            first = next(blocks, "")
            self.layout = layout = detect(first, self.name, options.columns)
            for role in from_path:
                layout.roles.pop(role, None)
            self.dates = Dates(self.name, options.date_order, month_first) if layout.dated else None
            splitter, line = Splitter(layout, self.name, self.log), layout.first_line
            for block in chain([first.split("\n", line - 1)[-1]], blocks):
                found, lines, count = splitter.split(block, line)
                line += count
                if len(lines):
                    self._store(found, lines)

    def _store(self, found: dict[str, Any], lines: Ints) -> None:
        zeros = np.zeros(len(lines), np.int64)
        subject, stream, label = (
            names.encode(found[role]) if role in found else zeros
            for role, names in self.names.items()
        )
        ticks = self.dates.seconds(found["time"]) if self.dates else found.get("time", zeros)
        self.least_time = (
            np.min(ticks, where=ticks > 0, initial=self.least_time) if "time" in found else 0
        )
        rows = np.stack([ticks, found["x"], found["y"], found["z"], label, lines], dtype=float)
        keys = subject << 32 | stream
        if (np.diff(keys) < 0).any():
            order = np.argsort(keys, kind="stable")
            keys, rows = keys[order], rows[:, order]
        for start, end in pairwise([0, *(np.flatnonzero(np.diff(keys)) + 1), len(keys)]):
            piece = (self.scratch.put(rows[:, start:end]), end - start)
            self.streams[divmod(int(keys[start]), 2**32)].append(piece)

    def _tick(self) -> float | None:
        """Seconds in one tick of the time column, or None if the file has no usable clock."""
        layout, options = self.layout, self.options
        if self.dates:
            return 1.0
        if "time" in layout.roles:
            longest = max(self.streams.values(), key=lambda pieces: sum(n for _, n in pieces))
            ticks = self.scratch.get(longest[:2], 1)[TIME]
            if unit := clock.unit(ticks, layout.time_unit, options.time_unit, self.name):
                return devices.TO_SECONDS[unit]
        if layout.rate or options.source_rate:
            if "time" in layout.roles and layout.names[0] == "1" and len(layout.names) == 4:
                self.log.choose("the first column is no clock, and was left out", [1])
            return None
        if "time" in layout.roles:
            column = layout.roles["time"]
            raise DataError(
                f"the time column of {self.name} ({layout.names[column]}: "
                f"{listing(layout.cells(column)[:3])}) does not tell its unit. "
                "Pass --time-unit s, ms, us or ns, or --source-rate if it is no clock."
            )
        raise DataError(
            f"{self.name} has no time column, so its sampling rate is unknown. "
            "Pass --source-rate, such as --source-rate 50."
        )

    def _clean(self, rows: Floats, tick: float | None) -> Floats:
        """Drop the records that cannot be used, and put time in seconds."""
        faults = {"x, y or z is missing or not a number": np.zeros(rows.shape[1], bool)}
        for axis in rows[XYZ]:
            faults["x, y or z is missing or not a number"] |= ~(np.abs(axis) < LARGEST_VALUE)
        if tick is None:
            rate = self.layout.rate or self.options.source_rate or 1
            jumps = np.diff(rows[LINE], prepend=rows[LINE, 0]) - 1  # over other subjects' rows
            rows[TIME] = (np.arange(rows.shape[1]) + np.cumsum(jumps * (jumps > rate))) / rate
        else:
            faults["the time is missing or not a time"] = ~np.isfinite(rows[TIME])
            if not self.dates and 2 < self.least_time * tick < np.inf:
                faults["the time is zero"] = rows[TIME] == 0
            rows[TIME] *= tick
        keep = np.ones(rows.shape[1], bool)
        for reason, bad in faults.items():
            self.log.skip(reason, rows[LINE][bad & keep])
            keep &= ~bad
        timeless = np.isnan(rows[TIME]) & ~np.isnan(rows[1])
        if np.count_nonzero(timeless) > max(10, len(timeless) / 5):
            raise DataError(
                f"{self.name}, line {rows[LINE][timeless][0]:.0f}: this and many other times "
                "cannot be read. Write them as plain numbers, or like 2026-03-04 09:30:00.020."
            )
        rows = rows if keep.all() else rows[:, keep]
        if self.dates and not self.dates.has_days:  # Times of day wrap at midnight.
            rows[TIME, 1:] += DAY * np.cumsum(np.diff(rows[TIME]) < clock.GAP - DAY)
        if self.dates and self.dates.doubt():
            self.dates.settle(rows[TIME])
        return rows

    def _label(self, parts: list[Floats], subject: str, line: Timeline, origin: float) -> str:
        """Write the intervals' labels into the rows. Returns the subject, which they may name."""
        intervals = self.options.intervals
        assert intervals
        rows = [row for row in intervals.rows if row.covers(self.name, subject)]
        for part in parts:
            part[LABEL] = 0
        if not rows:
            return subject
        bounds, how = intervals.place(rows, line)
        used = set()
        for part in parts:
            spans = np.searchsorted(part[TIME], bounds - origin - 2e-6)
            for index in np.flatnonzero(spans[:, 1] > spans[:, 0]):
                row, labels = rows[index], part[LABEL, slice(*spans[index])]
                code = self.names["activity"].code(row.activity)
                if ((labels != 0) & (labels != code)).any():
                    raise DataError(
                        f"in {intervals.name}, an interval of {row.activity} overlaps one of "
                        f"another activity in {self.name}. Mend it, or add a recording column."
                    )
                labels[:] = code
                used.add(row.subject)
        if used and not intervals.scale:
            self.log.choose(f"labelled from {intervals.name}, read {how}", parts[0][LINE, :1])
        if not subject and len(set(map(match_key, used))) > 1:
            raise DataError(
                f"{intervals.name} gives {self.name} several subjects ({listing(sorted(used))}). "
                "Name each file's subject with --pattern, or add a recording column."
            )
        return subject or min(used, default="")

    def _cut(
        self, rows: Floats, recording: str, subject: str, tick: float | None, spool: Spool
    ) -> Iterator[Segment]:
        origin = rows[TIME, 0] if tick else 0.0
        epoch = not self.dates and clock.is_epoch(origin)
        dated = epoch or bool(self.dates and self.dates.has_days and not self.dates.doubt())
        rows[TIME] -= origin
        if tick:
            rows[TIME] = rows[TIME].round(6)
        rate = self.layout.rate or self.options.source_rate
        parts = list(clock.stretches(rows, self.name, rate, self.log))
        if self.options.intervals:
            zoned = epoch or bool(self.dates and self.dates.zoned)
            first, last = origin + rows[TIME].min(), origin + rows[TIME].max()
            line = Timeline(first, last, tick or 1, self.dates, zoned)
            subject = self._label(parts, subject, line, origin)
        shift, reached = -parts[0][TIME, 0], -np.inf
        for part in parts:
            if part[TIME, 0] + shift <= reached:  # After a restart, time runs on from before it.
                shift = reached + clock.GAP - part[TIME, 0]
            part[TIME] += shift
            reached = part[TIME, -1]
            edges = [0, *(np.flatnonzero(np.diff(part[LABEL])) + 1), part.shape[1]]
            for start, end in pairwise(edges):
                times = part[TIME, start:end]
                activity = self.from_path.get("activity") or self._activity(part[:, start:end])
                yield Segment(
                    recording,
                    subject,
                    activity,
                    start=float(times[0]),
                    duration=float(times[-1] - times[0]),
                    rate=clock.rate(times),
                    pieces=((spool.put(part[:4, start:end]), int(end - start)),),
                    clock=float(origin + times[0] - shift),
                    dated=dated,
                    joined=bool(start),
                )

    def _activity(self, rows: Floats) -> str:
        name = self.names["activity"][int(rows[LABEL, 0])]
        if name and name.casefold() in devices.UNLABELLED:
            self.log.repair(f"the label '{name}' was taken as no label", rows[LINE])
            return ""
        return name

    def segments(self, spool: Spool) -> tuple[list[Segment], FileInfo]:
        layout, cut = self.layout, []
        tick = self._tick() if self.streams else None
        for (who, which), pieces in self.streams.items():
            subject, stream = self.names["subject"][who], self.names["stream"][which]
            rows = self._clean(self.scratch.get(pieces, 6), tick)
            if not who and any(other for other, _ in self.streams):
                self.log.skip("the subject is missing", rows[LINE])
            elif rows.shape[1] == 1 and len(self.streams) > 1:
                self.log.skip(f"the only record of '{subject or stream}'", rows[LINE])
            elif len(stream) > 1 and search(devices.OTHER_SENSORS, words(stream)):
                self.log.skip(f"from another sensor ({stream})", rows[LINE])
            elif rows.shape[1]:
                parts = ", ".join(filter(None, (subject, stream)))
                recording = f"{self.name} ({parts})" if len(self.streams) > 1 else self.name
                subject = self.from_path.get("subject", subject)
                found = list(self._cut(rows, recording, subject, tick, spool))
                rate = np.nan_to_num(max(found, key=lambda s: s.samples).rate)
                cut.append((found, units.steady_part(rows[XYZ], round(rate))))
        if not cut:
            reasons = listing(f"line {note.lines[0]}: {note.reason}" for note in self.log.notes())
            raise DataError(f"{self.name} has no usable samples ({reasons}).")
        size = float(np.median(np.concatenate([sizes for _, sizes in cut])))
        stated = layout.unit or self.options.units
        usual = layout.usual_unit if not (stated or units.guess(size)) else None
        unit = units.settle(self.name, size, stated, usual)
        segments = []
        for found, sizes in cut:  # Subjects pasted into one file may differ in their units.
            own = stated or units.guess(float(np.median(sizes))) or unit
            segments += [replace(segment, scale=devices.TO_METRES[own]) for segment in found]
        if layout.choice:
            self.log.choose(layout.choice, [layout.first_line - 1])
        info = FileInfo(
            self.name,
            layout.device,
            listing(layout.names[layout.roles[axis]] for axis in "xyz"),
            unit,
            "header" if layout.unit else "option" if stated else "device" if usual else "gravity",
            units.has_gravity(size, unit) if layout.gravity is None else layout.gravity,
        )
        return segments, info


def read_file(
    source: Source, options: Options, from_path: Mapping[str, str], spool: Spool
) -> tuple[list[Segment], FileInfo, Log]:
    try:
        reader = FileReader(source, options, from_path)
        return *reader.segments(spool), reader.log
    except MonthFirst:
        reader = FileReader(source, options, from_path, month_first=True)
        return *reader.segments(spool), reader.log
