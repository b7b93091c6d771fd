"""Segments: labelled intervals of one sensor's stored samples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.signals.spool import Piece, Spool


@dataclass(frozen=True)
class Segment:
    """A run of one subject and one activity. Either is "" where unknown."""

    recording: str
    subject: str
    activity: str
    start: float  # seconds since the recording's first sample
    duration: float
    rate: float
    pieces: tuple[Piece, ...]  # in the spool
    clock: float = 0.0  # the file's own time at `start`, in seconds
    dated: bool = False  # whether `clock` counts from 1970
    utc: bool = False  # whether it does so in a known zone
    time_of_day: bool = False  # whether `clock` counts from a midnight of no known date
    joined: bool = False  # whether only a change of label parts it from the segment before
    scale: float = 1.0  # a value in SI units is (stored - zero) * scale
    zero: float = 0.0
    take: str = ""  # equal for files that differ only in their sensor
    lap: int = 0  # how often the file's clock has restarted before it
    beside: tuple[Segment, ...] = ()  # a stretch that covers it, of each other chosen sensor
    position: str = ""  # the part of the body that its file names, whatever its sensor is called

    @cached_property
    def samples(self) -> int:
        return sum(piece.size for piece in self.pieces)

    @property
    def lost(self) -> int:
        """Samples missing in short holes."""
        return sum(piece.lost for piece in self.pieces)

    @property
    def epoch(self) -> float:
        """Add it to the recording's time for the file's own."""
        return self.clock - self.start

    def over(self, pieces: Sequence[Piece], **changes: Any) -> Segment:
        """The like segment for other pieces of the same stretch."""
        start, duration = pieces[0].first, pieces[-1].last - pieces[0].first
        timed = [(each.size - 1 + each.lost, each.rate) for each in pieces if each.size > 1]
        if len(pieces) == 1:
            rate = pieces[0].rate
        elif timed:
            rate = sum(steps for steps, _ in timed) / sum(steps / rate for steps, rate in timed)
        else:
            rate = (len(pieces) - 1) / duration
        changes |= {"start": start, "duration": duration, "rate": rate, "pieces": tuple(pieces)}
        return replace(self, clock=self.clock + (start - self.start), **changes)

    def rows(self, spool: Spool, start: int = 0, stop: int | None = None) -> Floats:
        """Times, x, y and z in SI units, of shape (4, n), for a range of its samples."""
        rows = spool.get(self.pieces, start, stop)
        if self.zero:
            rows[1:] -= self.zero
        rows[1:] *= self.scale
        return rows


@dataclass(frozen=True)
class Stretch:
    """Samples that no gap parts. `whole` has them all, and `labels` are its intervals in order."""

    whole: Segment
    labels: list[Segment]


def merged(run: Sequence[Segment]) -> Segment:
    """One unlabelled segment from segments that only their labels parted."""
    whole = replace(run[0], activity="", joined=False)
    return whole.over([piece for each in run for piece in each.pieces]) if run[1:] else whole


def stretches(segments: Iterable[Segment]) -> list[Stretch]:
    runs: list[list[Segment]] = []
    for segment in segments:
        if not (segment.joined and runs):
            runs.append([])
        runs[-1].append(segment)
    return [Stretch(merged(run), run) for run in runs]


def cut_by(
    spool: Spool, whole: Segment, intervals: Iterable[tuple[int, int, str]]
) -> list[Segment]:
    """A stretch as segments, from the first sample, end and activity of intervals in order."""
    edges, reached = [(0, "")], 0
    for start, stop, activity in intervals:
        start, stop = max(start, reached), min(stop, whole.samples)
        if start < stop:
            if edges[-1][0] == start:
                edges.pop()
            if not edges or edges[-1][1] != activity:
                edges.append((start, activity))
            if activity:
                edges.append((stop, ""))
            reached = stop
    if edges[-1][0] < whole.samples:
        edges.append((whole.samples, ""))
    return [
        whole.over(spool.cut(whole.pieces, start, stop), activity=activity, joined=start > 0)
        for (start, activity), (stop, _) in pairwise(edges)
    ]


def recording_rates(segments: Iterable[Segment]) -> dict[str, float]:
    """Each recording's median rate, by its name."""
    by_recording: dict[str, list[Segment]] = {}
    for segment in segments:
        by_recording.setdefault(segment.recording, []).append(segment)
    return {name: median_rate(own) for name, own in by_recording.items()}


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
