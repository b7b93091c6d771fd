"""The one table reader: a file of any layout to segments."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from wekahar.errors import DataError, listing
from wekahar.header import Floats
from wekahar.io import devices, units
from wekahar.io.diaries import Timeline
from wekahar.io.text.dates import MonthFirst
from wekahar.io.text.records import LABEL, LINE, TIME, XYZ, Options, Records
from wekahar.signals import clock
from wekahar.signals.notes import Log
from wekahar.signals.recordings import FileInfo, Segment, Spool
from wekahar.sources import Source
from wekahar.text import match_key


def read_file(
    source: Source, options: Options, from_path: Mapping[str, str], spool: Spool
) -> tuple[list[Segment], FileInfo, Log]:
    try:
        return _segments(Records(source, options, from_path, month_first=False), from_path, spool)
    except MonthFirst:
        return _segments(Records(source, options, from_path, month_first=True), from_path, spool)


def _segments(
    records: Records, from_path: Mapping[str, str], spool: Spool
) -> tuple[list[Segment], FileInfo, Log]:
    layout, streams = records.layout, []
    for subject, name, rows in records.streams():
        recording = f"{records.name} ({name})" if records.several else records.name
        found = list(_cut(records, rows, recording, {"subject": subject, **from_path}, spool))
        rate = np.nan_to_num(max(found, key=lambda segment: segment.samples).rate)
        streams.append((found, units.steady_part(rows[XYZ], round(rate))))
    if not streams:
        reasons = listing(f"line {note.lines[0]}: {note.reason}" for note in records.log.notes())
        raise DataError(f"{records.name} has no usable samples ({reasons}).")
    whole = np.concatenate([sizes for _, sizes in streams])
    stated = layout.unit or records.options.units
    usual = None if stated or units.guess(whole) else layout.usual_unit
    unit = units.settle(records.name, whole, stated, usual)
    gravity = units.has_gravity(whole, unit) if layout.gravity is None else layout.gravity
    segments = []
    for found, sizes in streams:  # Recordings pasted into one file may be of different kinds.
        own = units.settle(found[0].recording, sizes, stated, unit)
        if layout.gravity is None and len(sizes) > 2 and units.has_gravity(sizes, own) != gravity:
            raise units.mixed(
                *(found[0].recording, "the rest of that file")[:: 1 if gravity else -1]
            )
        segments += [replace(segment, scale=devices.TO_METRES[own]) for segment in found]
    info = FileInfo(
        records.name,
        layout.device,
        listing(layout.names[layout.roles[axis]] for axis in "xyz"),
        unit,
        "header" if layout.unit else "option" if stated else "device" if usual else "gravity",
        gravity,
    )
    return segments, info, records.log


def _cut(
    records: Records, rows: Floats, recording: str, known: Mapping[str, str], spool: Spool
) -> Iterator[Segment]:
    """One stream's segments. `known` holds its subject, and its activity if the path gives one."""
    dates, subject = records.dates, known["subject"]
    origin = rows[TIME, 0] if records.tick else records.start
    epoch = not dates and clock.is_epoch(origin)
    utc = epoch or bool(dates and dates.zoned)
    dated = epoch or bool(dates and dates.has_days and not dates.doubt())
    if records.tick:
        rows[TIME] -= origin
        rows[TIME].round(6, out=rows[TIME])
    parts = list(clock.stretches(rows, records.name, records.rate, records.log))
    if records.options.intervals:
        span = origin + rows[TIME].min(), origin + rows[TIME].max()
        subject = _label(
            records, parts, subject, Timeline(*span, records.tick or 1, dates, utc), origin
        )
    shift, reached = -parts[0][TIME, 0], -np.inf
    for part in parts:
        if part[TIME, 0] + shift <= reached:  # After a restart, time runs on from before it.
            shift = reached + clock.GAP - part[TIME, 0]
        part[TIME] += shift
        reached = part[TIME, -1]
        edges = [0, *(np.flatnonzero(part[LABEL, 1:] != part[LABEL, :-1]) + 1), part.shape[1]]
        for start, end in pairwise(edges):
            times = part[TIME, start:end]
            yield Segment(
                recording,
                subject,
                known.get("activity") or _activity(records, part[:, start:end]),
                start=float(times[0]),
                duration=float(times[-1] - times[0]),
                rate=clock.rate(times),
                pieces=(spool.put(part[:4, start:end].copy()),),
                clock=float(origin + times[0] - shift),
                dated=dated,
                utc=utc,
                joined=bool(start),
            )


def _activity(records: Records, rows: Floats) -> str:
    name = records.names["activity"][int(rows[LABEL, 0])]
    if name and name.casefold() in devices.BLANK:
        records.log.repair(f"the label '{name}' was taken as no label", rows[LINE])
        return ""
    return name


def _label(
    records: Records, parts: list[Floats], subject: str, line: Timeline, origin: float
) -> str:
    """Write the intervals' labels into the records. Returns the subject, which they may name."""
    intervals = records.options.intervals
    assert intervals
    rows = [row for row in intervals.rows if row.covers(records.name, subject)]
    for part in parts:
        part[LABEL] = 0
    if not rows:
        return subject
    bounds, how = intervals.place(rows, line)
    subjects = set()
    for part in parts:
        spans = np.searchsorted(part[TIME], bounds - origin - 2e-6)
        for index in np.flatnonzero(spans[:, 1] > spans[:, 0]):
            row, labels = rows[index], part[LABEL, slice(*spans[index])]
            code = records.names["activity"].code(row.activity)
            if ((labels != 0) & (labels != code)).any():
                raise DataError(
                    f"{intervals.name}, line {row.line}: this interval overlaps one of another "
                    f"activity in {records.name}. Mend it, or add a recording column."
                )
            labels[:] = code
            intervals.used.add(row.line)
            subjects.add(row.subject)
    if subjects and not intervals.scale:
        records.log.choose(f"labelled from {intervals.name}, read {how}", parts[0][LINE, :1])
    if not subject and len(set(map(match_key, subjects))) > 1:
        raise DataError(
            f"{intervals.name} gives {records.name} several subjects "
            f"({listing(sorted(subjects))}). "
            "Name each file's subject with --pattern, or add a recording column."
        )
    return subject or min(subjects, default="")
