"""Recordings: what was read, with the samples kept out of memory once they grow large."""

import hashlib
import tempfile
import threading
import weakref
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wekahar.errors import DataError, WekaharError
from wekahar.header import Floats
from wekahar.options import Names
from wekahar.signals.notes import Fault, Note
from wekahar.signals.sensors import Samples, Sensor
from wekahar.text import natural, pick, spellings

SIMULATED = (
    "Simulated data: these figures say nothing about real people. For real data, run "
    "make exp3 DATA=FOLDER, or give wekahar a folder in place of demo."
)


class Spool:
    """Arrays put aside: in memory at first, and in a temporary file past 128 MB."""

    def __init__(self) -> None:
        self._kept: list[Sequence[Any] | int] = []  # the rows, or their offset in the file
        self._room = 128 * 2**20
        self._lock = threading.Lock()

    @cached_property
    def _file(self) -> Any:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def put(self, rows: Any) -> tuple[int, int]:
        """Keep rows of one length, which the caller must leave alone. Returns their ticket."""
        with self._lock:
            self._room -= 8 * len(rows) * len(rows[0])
            self._kept.append(rows if self._room > 0 else self._write(rows))
            return len(self._kept) - 1, len(rows[0])

    def _write(self, rows: Any) -> int:
        try:
            offset: int = self._file.seek(0, 2)
            self._file.writelines(np.ascontiguousarray(row, float).data for row in rows)
            self._file.flush()
        except OSError as error:
            raise WekaharError(
                f"cannot keep samples in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room."
            ) from error
        return offset

    def get(self, tickets: Sequence[tuple[int, int]], rows: int) -> Floats:
        """A copy of the first `rows` rows of each, side by side."""
        array, start = np.empty((rows, sum(size for _, size in tickets))), 0
        for index, size in tickets:
            kept, place = self._kept[index], array[:, start : start + size]
            if isinstance(kept, int):
                with self._lock:
                    self._file.seek(kept)
                    for row in place:
                        self._file.readinto(row.data)
            else:
                np.stack(kept[:rows], out=place)
            start += size
        return array


@dataclass(frozen=True)
class Segment:
    """A run of one subject and one activity. Either is "" where unknown."""

    recording: str
    subject: str
    activity: str
    start: float  # seconds since the recording's first sample
    duration: float
    rate: float
    pieces: tuple[tuple[int, int], ...]  # in the spool
    clock: float = 0.0  # the file's own time at `start`, in seconds
    dated: bool = False  # whether `clock` counts from 1970
    utc: bool = False  # whether it does so in a known zone
    joined: bool = False  # whether only a change of label parts it from the segment before
    scale: float = 1.0  # to m/s²

    @property
    def samples(self) -> int:
        return sum(size for _, size in self.pieces)


@dataclass(frozen=True)
class FileInfo:
    name: str
    device: str
    columns: str
    units: str
    units_from: str
    gravity: bool


@dataclass(frozen=True)
class Origin:
    """Where data came from, and what is known about it as a whole."""

    name: str
    dataset: str = ""  # the name of a public or simulated data set
    citation: str = ""
    simulated: bool = False
    gravity: bool = True
    rate: float | None = None  # nominal
    labels: tuple[str, ...] = ()  # in the publisher's order
    scenarios: dict[str, list[str]] = field(default_factory=dict)
    test_subjects: tuple[str, ...] = ()
    paths: tuple[Path, ...] = ()


def median_rate(segments: Iterable[Segment]) -> float:
    """The median of the segments' rates, weighted by duration, to three significant figures."""
    measured = np.array([(s.rate, s.duration) for s in segments if s.samples > 1])
    if not len(measured):
        raise DataError(
            "no two samples lie within 1 s of each other, so there is no sampling rate. "
            "Check the time column, or pass --time-unit."
        )
    middle = np.quantile(measured[:, 0], 0.5, weights=measured[:, 1], method="inverted_cdf")
    return float(f"{middle:.3g}")


@dataclass(frozen=True, repr=False)
class Recordings:
    """Segments in order of subject, then as recorded. `load` gives a segment's samples."""

    origin: Origin
    segments: list[Segment]
    spool: Spool
    files: list[FileInfo] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    sensors: tuple[Sensor, ...] = (Sensor(),)
    others: dict[str, list[Segment]] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)

    def __repr__(self) -> str:
        return (
            f"<Recordings {self.origin.name}: {self.samples:,} samples, "
            f"{len(self.subjects)} subjects, {len(self.activities)} activities>"
        )

    @property
    def samples(self) -> int:
        return sum(segment.samples for segment in self.segments)

    @property
    def subjects(self) -> list[str]:
        return sorted({segment.subject for segment in self.segments} - {""}, key=natural)

    @property
    def activities(self) -> list[str]:
        found = {segment.activity for segment in self.segments} - {""}
        known = [label for label in self.origin.labels if label in found]
        return known + sorted(found.difference(known), key=natural)

    @property
    def labelled(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.activity]

    @property
    def rate(self) -> float:
        """The working rate, in Hz, when none is asked for."""
        return self.origin.rate or median_rate(self.labelled or self.segments)

    def load(self, segment: Segment) -> tuple[Floats, Samples]:
        """Times in seconds, and each sensor's samples."""
        rows = self.spool.get(segment.pieces, 4)
        rows[1:] *= segment.scale
        return rows[0], {"acc": rows[1:]}

    def choose(self, sensors: Names = None) -> "Recordings":
        """These sensors alone, on one clock. None keeps an earlier choice, else the first."""
        if sensors not in (None, "all"):
            pick("sensor", sensors or (), [sensor.name for sensor in self.sensors])
        return self

    def digest(self) -> str:
        total = hashlib.sha256()
        for segment in self.segments:
            total.update(repr((segment.subject, segment.activity)).encode())
            times, samples = self.load(segment)
            for array in (times, *samples.values()):
                total.update(array.data)
        return total.hexdigest()

    def only(self, *, activities: Names = None, subjects: Names = None) -> "Recordings":
        kept, origin = self.segments, self.origin
        if activities is not None:
            origin = replace(
                origin, labels=tuple(dict.fromkeys([*origin.labels, *self.activities]))
            )
            names = pick("activity", activities, self.activities)
            kept = [replace(s, joined=False) for s in kept if s.activity in names]
        if subjects is not None:
            names = pick("subject", subjects, self.subjects)
            kept = [segment for segment in kept if segment.subject in names]
        return replace(self, origin=origin, segments=kept)

    def continuous(self) -> list[list[Segment]]:
        """The segments, grouped into the stretches that the clock alone gives."""
        groups: list[list[Segment]] = []
        for segment in self.segments:
            if not (segment.joined and groups):
                groups.append([])
            groups[-1].append(segment)
        return groups


def harmonise(segments: list[Segment]) -> tuple[list[Segment], dict[str, str]]:
    """Give each subject and activity one spelling, and sort. Also returns what was respelt."""
    subjects, activities = Counter[str](), Counter[str]()
    for segment in segments:
        subjects[segment.subject] += segment.samples
        activities[segment.activity] += segment.samples
    who, what = spellings(subjects), spellings(activities)
    respelt = {old: new for old, new in (who | what).items() if old != new}
    if respelt:
        segments = [replace(s, subject=who[s.subject], activity=what[s.activity]) for s in segments]
    order = {subject: natural(subject) for subject in who.values()}
    return sorted(segments, key=lambda segment: order[segment.subject]), respelt
