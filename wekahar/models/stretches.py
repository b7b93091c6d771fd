"""Recordings as a model meets them: unbroken stretches, with any labels kept to one side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wekahar.header import Floats, Ints
from wekahar.signals import windows
from wekahar.signals.notes import Fault
from wekahar.signals.recordings import Recordings
from wekahar.signals.segments import Segment
from wekahar.signals.windows import Block, Cut

CONTINUOUS_SHARE = 0.25  # of labelled time, in stretches with a change of activity


@dataclass(frozen=True)
class Bouts:
    """A stretch's labelled intervals, in order of time. Ends are not included."""

    starts: Floats
    ends: Floats
    activities: tuple[str, ...]

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> Bouts:
        own = [segment for segment in segments if segment.activity]
        starts = np.array([segment.start for segment in own])
        ends = starts + [each.duration + np.nan_to_num(1 / each.rate) for each in own]
        # A bout runs to the next one's first sample, unless unlabelled samples lie between.
        touching = np.flatnonzero(starts[1:] - ends[:-1] < 0.05)
        ends[touching] = starts[touching + 1]
        return cls(starts, ends, tuple(segment.activity for segment in own))

    def at(self, times: Floats) -> Ints:
        """The bout that holds each time, or -1."""
        index = np.searchsorted(self.starts, times + 1e-6, "right") - 1
        return np.where(times + 1e-6 < np.append(self.ends, -np.inf)[index], index, -1)

    def near(self, times: Floats, seconds: float) -> NDArray[np.bool_]:
        index = np.searchsorted(self.starts, times + seconds, "right") - 1
        return np.asarray(times - seconds < np.append(self.ends, -np.inf)[index])


class Stretches:
    """`segments[i]` is a whole stretch, and `bouts[i]` its labels."""

    def __init__(self, recordings: Recordings) -> None:
        self.recordings, found = recordings, recordings.stretches()
        self.segments = [stretch.whole for stretch in found]
        self.bouts = [Bouts.of(stretch.labels) for stretch in found]

    @cached_property
    def continuous(self) -> bool:
        """Whether labels change inside unbroken recordings, and not only from one to the next."""
        seconds = np.array([(each.ends - each.starts).sum() for each in self.bouts])
        changing = [len(set(each.activities)) > 1 for each in self.bouts]
        return bool(any(changing) and seconds[changing].sum() >= CONTINUOUS_SHARE * seconds.sum())

    def cuts(self) -> list[Fault]:
        """Where these sensors' samples were left out, in order of time. No two overlap."""
        names = [sensor.name for sensor in self.recordings.sensors]
        found, reached = [], dict[str, float]()
        for fault in sorted(self.recordings.faults, key=lambda fault: fault.start):
            start = max(fault.start, reached.get(fault.recording, -np.inf))
            if fault.cut and fault.sensor in names and start < fault.end:
                found.append(replace(fault, start=start))
                reached[fault.recording] = fault.end
        return found

    def labelled_cuts(self) -> list[Fault]:
        """The cuts that a label reaches, to within a second. Their own labels went with them."""
        edges: dict[str, Floats] = defaultdict(lambda: np.empty(0))
        for segment, bouts in zip(self.segments, self.bouts, strict=True):
            name = segment.recording
            edges[name] = np.concatenate([edges[name], bouts.starts[:1], bouts.ends[-1:]])
        found = []
        for cut in self.cuts():
            own = edges[cut.recording]
            if np.any((own > cut.start - 1) & (own < cut.end + 1)):
                found.append(cut)
        return found

    def blocks(self, cut: Cut) -> Iterator[Block]:
        return windows.rebatch(windows.within(self.recordings, self.segments, cut))

    def _each(self, owners: Ints) -> Iterator[tuple[Bouts, slice]]:
        """Windows come stretch by stretch, so `owners` never falls."""
        found, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
        for owner, first, count in zip(found, firsts, counts, strict=True):
            yield self.bouts[owner], slice(first, first + count)

    def codes(self, owners: Ints, times: Floats, labels: Sequence[str]) -> Ints:
        """The index in `labels` of the activity at each time, or -1."""
        found, places = np.full(len(times), -1), {name: i for i, name in enumerate(labels)}
        for bouts, rows in self._each(owners):
            known = np.array([*(places.get(name, -1) for name in bouts.activities), -1])
            found[rows] = known[bouts.at(times[rows])]
        return found

    def cross_a_border(self, owners: Ints, starts: Floats, cut: Cut) -> NDArray[np.bool_]:
        """Which windows begin in one bout, or none, and end in another."""
        found = np.zeros(len(starts), bool)
        for bouts, rows in self._each(owners):
            first, middle, last = (
                bouts.at(starts[rows] + sample / cut.rate)
                for sample in (0, cut.length / 2, cut.length - 1)
            )
            found[rows] = (first != middle) | (last != middle)
        return found

    def near_labels(self, owners: Ints, starts: Floats, seconds: float) -> NDArray[np.bool_]:
        found = np.zeros(len(starts), bool)
        for bouts, rows in self._each(owners):
            found[rows] = bouts.near(starts[rows], seconds)
        return found

    def durations(self) -> dict[str, list[float]]:
        """The seconds that each bout of each activity lasted."""
        found = defaultdict(list)
        for bouts in self.bouts:
            for activity, seconds in zip(bouts.activities, bouts.ends - bouts.starts, strict=True):
                found[activity].append(float(seconds))
        return found
