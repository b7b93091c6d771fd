"""The same samples under two names, found by content."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekahar.header import Floats, Ints
from wekahar.signals import marks
from wekahar.signals.recordings import Recordings
from wekahar.signals.segments import Segment
from wekahar.signals.sensors import Sensor
from wekahar.signals.spool import Spool
from wekahar.sources import unzipped
from wekahar.text import natural

CHUNK = 2**15  # samples marked at once
MOST_MARKS = 2_000_000  # Past this many, an even share of them is kept.
TRIES = 10  # shifts, and places at each, at which two recordings' samples are compared


@dataclass(frozen=True, eq=False)
class Trace:
    """One accelerometer in one recording of one subject, with its segments end to end."""

    spool: Spool
    sensor: str
    name: str
    subject: str
    segments: list[Segment]

    @cached_property
    def edges(self) -> Ints:
        return np.cumsum([0, *(segment.samples for segment in self.segments)])

    @property
    def size(self) -> int:
        return int(self.edges[-1])

    def index(self, place: int) -> int:
        return int(np.searchsorted(self.edges, place, side="right")) - 1

    def load(self, start: int, stop: int) -> Floats:
        parts = []
        for index in range(self.index(start), self.index(min(stop, self.size) - 1) + 1):
            segment, offset = self.segments[index], int(self.edges[index])
            low, high = max(start - offset, 0), min(stop - offset, segment.samples)
            parts.append(segment.rows(self.spool, low, high)[1:])
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def marks(self, share: float = 1) -> tuple[Ints, Ints]:
        """Keys and their places. A share of them is the same share in every copy."""
        keys, places = [], []
        for start in range(0, self.size, CHUNK):
            key, place = marks.marks(self.load(start, start + CHUNK + marks.SPAN + marks.SPACING))
            kept = (key < share * marks.KEYS) | (start + place == 0)
            keys.append(key[kept])
            places.append(start + place[kept])
        return np.concatenate(keys), np.concatenate(places)

    def seconds(self, place: int) -> float:
        segment, offset = self.segments[self.index(place)], self.edges[self.index(place)]
        return float(segment.start + segment.duration * (place - offset) / segment.samples)


@dataclass(frozen=True)
class Overlap:
    """At each of `places`, `first` has the mark that `second` has `shift` samples later."""

    first: Trace
    second: Trace
    shift: int
    places: Ints

    def holds_at(self, place: int) -> bool:
        count = min(marks.SPAN, self.first.size - place, self.second.size - place - self.shift)
        other = place + self.shift
        return marks.same(
            self.first.load(place, place + count), self.second.load(other, other + count)
        )

    def confirmed(self) -> bool:
        return any(map(self.holds_at, spread(self.places, TRIES)))

    def whole(self) -> bool:
        """Whether the two recordings are one, from end to end."""
        alike = (self.first.sensor, self.first.size) == (self.second.sensor, self.second.size)
        if self.first is self.second or self.shift or not alike:
            return False
        starts = range(0, self.first.size, CHUNK)
        pairs = ([each.load(s, s + CHUNK) for each in (self.first, self.second)] for s in starts)
        return all(np.allclose(a, b) or marks.same(a, b) for a, b in pairs)

    def __str__(self) -> str:
        start = int(self.places.min())
        sides = [(self.first, start), (self.second, start + self.shift)]
        return " and ".join(f"{each.name} at {each.seconds(at):.0f} s" for each, at in sides)


def spread(values: Ints, count: int) -> list[int]:
    """At most `count` of the values, evenly spaced."""
    chosen = np.linspace(0, len(values) - 1, min(count, len(values))).astype(int)
    return [int(value) for value in values[chosen]]


def traces_of(recordings: Recordings) -> list[Trace]:
    """In order of preference: of two copies, the first is kept."""
    groups = defaultdict(list)
    first = {recordings.sensors[0].name: recordings.segments}
    for sensor, segments in (first | recordings.others).items():
        for segment in segments if Sensor.named(sensor).kind == "acc" else ():
            groups[sensor, segment.recording, segment.subject].append(segment)
    traces = [Trace(recordings.spool, *names, segments) for names, segments in groups.items()]

    def preference(trace: Trace) -> tuple[object, ...]:
        labelled = any(segment.activity for segment in trace.segments)
        return not trace.subject, natural(trace.subject), not labelled, len(trace.name)

    return sorted(traces, key=preference)


def _candidates(traces: list[Trace]) -> Iterator[Overlap]:
    """Marks that occur twice, grouped by their two recordings and the shift between them."""
    share = MOST_MARKS * marks.SPACING / sum(trace.size for trace in traces)
    found = [trace.marks(share) for trace in traces]
    owners = np.repeat(np.arange(len(traces)), [len(keys) for keys, _ in found])
    keys, places = (np.concatenate(arrays) for arrays in zip(*found, strict=True))
    order = np.argsort(keys, kind="stable")
    again = np.flatnonzero(np.diff(keys[order]) == 0)
    a, b = order[again], order[again + 1]
    groups = defaultdict(list)
    columns = (owners[a], owners[b], places[b] - places[a], places[a])
    for first, second, shift, place in zip(*(each.tolist() for each in columns), strict=True):
        groups[first, second, shift].append(place)
    for (first, second, shift), starts in sorted(groups.items(), key=lambda item: -len(item[1])):
        yield Overlap(traces[first], traces[second], shift, np.sort(starts))


def overlaps_among(traces: list[Trace]) -> list[Overlap]:
    """The longest true overlap of each pair of recordings, and of each with itself."""
    found: dict[tuple[Trace, Trace], Overlap] = {}
    tried: dict[tuple[Trace, Trace], int] = defaultdict(int)
    for overlap in _candidates(traces):
        pair = overlap.first, overlap.second
        if pair not in found and tried[pair] < TRIES and not _repeats_itself(overlap):
            tried[pair] += 1
            if overlap.confirmed():
                found[pair] = overlap
    return sorted(found.values(), key=lambda overlap: natural(overlap.first.name))


def _repeats_itself(overlap: Overlap) -> bool:
    """Whether this is a short cycle within one recording, such as a test signal's."""
    return overlap.first is overlap.second and abs(overlap.shift) < 4 * marks.SPAN


def backups(traces: list[Trace]) -> Iterator[Overlap]:
    """Files that an archive holds again by name, since a still or very short one has no marks."""
    firsts: dict[tuple[object, ...], Trace] = {}
    for trace in traces:
        name = unzipped(trace.name).rpartition("/")[2].removesuffix(".zip")
        labels = tuple(segment.activity for segment in trace.segments)
        first = firsts.setdefault((trace.subject, trace.sensor, name, labels), trace)
        if first is not trace and re.search(r"(?i)\.(zip|t?gz)\b", f"{first.name} {trace.name}"):
            yield Overlap(first, trace, 0, np.zeros(1, np.int64))
