"""The same samples under two names, found by content."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from wekahar.errors import DataError, listing, notice
from wekahar.header import Floats, Ints
from wekahar.signals import marks
from wekahar.signals.notes import Note
from wekahar.signals.recordings import Recordings, Segment
from wekahar.signals.sensors import Sensor
from wekahar.signals.spool import Spool
from wekahar.text import natural

CHUNK = 2**15  # samples marked at once
MOST_MARKS = 2_000_000  # Past this many, an even share of them is kept.
FINGERPRINT = 64  # marks of one subject
TRIES = 10  # shifts, and places at each, at which two recordings' samples are compared


@dataclass(frozen=True, eq=False)
class _Track:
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
class _Overlap:
    """At each of `places`, `first` has the mark that `second` has `shift` samples later."""

    first: _Track
    second: _Track
    shift: int
    places: Ints

    def holds_at(self, place: int) -> bool:
        count = min(marks.SPAN, self.first.size - place, self.second.size - place - self.shift)
        other = place + self.shift
        return marks.same(
            self.first.load(place, place + count), self.second.load(other, other + count)
        )

    def confirmed(self) -> bool:
        return any(map(self.holds_at, _spread(self.places, TRIES)))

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


def _spread(values: Ints, count: int) -> list[int]:
    """At most `count` of the values, evenly spaced."""
    chosen = np.linspace(0, len(values) - 1, min(count, len(values))).astype(int)
    return [int(value) for value in values[chosen]]


def _tracks(recordings: Recordings) -> list[_Track]:
    """In order of preference: of two copies, the first is kept."""
    groups = defaultdict(list)
    first = {recordings.sensors[0].name: recordings.segments}
    for sensor, segments in (first | recordings.others).items():
        for segment in segments if Sensor.named(sensor).kind == "acc" else ():
            groups[sensor, segment.recording, segment.subject].append(segment)
    tracks = [_Track(recordings.spool, *names, segments) for names, segments in groups.items()]

    def preference(track: _Track) -> tuple[object, ...]:
        labelled = any(segment.activity for segment in track.segments)
        return not track.subject, natural(track.subject), not labelled, len(track.name)

    return sorted(tracks, key=preference)


def _candidates(tracks: list[_Track]) -> Iterator[_Overlap]:
    """Marks that occur twice, grouped by their two recordings and the shift between them."""
    share = MOST_MARKS * marks.SPACING / sum(track.size for track in tracks)
    found = [track.marks(share) for track in tracks]
    owners = np.repeat(np.arange(len(tracks)), [len(keys) for keys, _ in found])
    keys, places = (np.concatenate(arrays) for arrays in zip(*found, strict=True))
    order = np.argsort(keys, kind="stable")
    again = np.flatnonzero(np.diff(keys[order]) == 0)
    a, b = order[again], order[again + 1]
    groups = defaultdict(list)
    columns = (owners[a], owners[b], places[b] - places[a], places[a])
    for first, second, shift, place in zip(*(each.tolist() for each in columns), strict=True):
        groups[first, second, shift].append(place)
    for (first, second, shift), starts in sorted(groups.items(), key=lambda item: -len(item[1])):
        yield _Overlap(tracks[first], tracks[second], shift, np.sort(starts))


def _overlaps(tracks: list[_Track]) -> list[_Overlap]:
    """The longest true overlap of each pair of recordings, and of each with itself."""
    found: dict[tuple[_Track, _Track], _Overlap] = {}
    tried: dict[tuple[_Track, _Track], int] = defaultdict(int)
    for overlap in _candidates(tracks):
        pair = overlap.first, overlap.second
        if pair not in found and tried[pair] < TRIES and not _repeats_itself(overlap):
            tried[pair] += 1
            if overlap.confirmed():
                found[pair] = overlap
    return sorted(found.values(), key=lambda overlap: natural(overlap.first.name))


def _repeats_itself(overlap: _Overlap) -> bool:
    """Whether this is a short cycle within one recording, such as a test signal's."""
    return overlap.first is overlap.second and abs(overlap.shift) < 4 * marks.SPAN


def _backups(tracks: list[_Track]) -> Iterator[_Overlap]:
    """Files that an archive holds again by name, since a still or very short one has no marks."""
    firsts: dict[tuple[object, ...], _Track] = {}
    for track in tracks:
        name = track.name.rpartition("/")[2].removesuffix(".gz").removesuffix(".zip")
        labels = tuple(segment.activity for segment in track.segments)
        first = firsts.setdefault((track.subject, track.sensor, name, labels), track)
        if first is not track and re.search(r"(?i)\.(zip|t?gz)\b", f"{first.name} {track.name}"):
            yield _Overlap(first, track, 0, np.zeros(1, np.int64))


def without_copies(recordings: Recordings) -> Recordings:
    """Refuse samples that two subjects share, and count a subject's duplicate recording once."""
    tracks = _tracks(recordings)
    if len({(s.recording, s.subject, s.activity) for each in tracks for s in each.segments}) < 2:
        return recordings
    overlaps = _overlaps(tracks)
    if across := [o for o in overlaps if len({o.first.subject, o.second.subject} - {""}) > 1]:
        raise _refusal(across)
    twins = {o.second: o.first for o in (*overlaps, *_backups(tracks)) if o.whole()}
    for twin, own in twins.items():
        _refuse_relabelled(twin, own)
    partial = [overlap for overlap in overlaps if overlap.second not in twins]
    again = {twin.name: (twin, own) for twin, own in twins.items()}.values()
    notes = [_note(twin, "ignored", f"it is a copy of {own.name}") for twin, own in again]
    if again:
        pairs = [f"{twin.name} is {own.name} again" for twin, own in again]
        notice(f"counted the same samples once: {_some(pairs)}.")
    if partial:
        notice(f"some samples occur twice, and both are kept: {_some(partial)}.")
    notes += [_note(o.second, "noted", f"some samples occur twice: {o}") for o in partial]
    recordings = replace(recordings, notes=[*recordings.notes, *notes])
    return _without(recordings, list(twins), tracks) if twins else recordings


def _without(recordings: Recordings, twins: list[_Track], tracks: list[_Track]) -> Recordings:
    """Less these recordings, and the other sensors' files that go with them alone."""
    dropped = {(twin.subject, twin.name) for twin in twins}
    takes = {(twin.subject, twin.segments[0].take) for twin in twins}
    takes -= {(t.subject, t.segments[0].take) for t in tracks if (t.subject, t.name) not in dropped}
    for segment in chain(*recordings.others.values()):
        if (segment.subject, segment.take) in takes:
            dropped.add((segment.subject, segment.recording))

    def kept(segments: list[Segment]) -> list[Segment]:
        return [s for s in segments if (s.subject, s.recording) not in dropped]

    names = {name for _, name in dropped}
    return replace(
        recordings,
        segments=kept(recordings.segments),
        others={name: kept(segments) for name, segments in recordings.others.items()},
        faults=[f for f in recordings.faults if (f.subject, f.recording) not in dropped],
        files=[file for file in recordings.files if names.isdisjoint((file.name, file.recording))],
    )


def _some(things: Sequence[object]) -> str:
    more = f"; and {len(things) - 3:,} more" if len(things) > 3 else ""
    return "; ".join(map(str, things[:3])) + more


def _refuse_relabelled(twin: _Track, own: _Track) -> None:
    """Nothing tells which of two labels is right."""
    other, kept = ({s.activity for s in track.segments} - {""} for track in (twin, own))
    if other - kept and kept:
        raise DataError(
            f"{own.name} and {twin.name} hold the same samples, as {listing(sorted(kept))} and as "
            f"{listing(sorted(other))}. Remove the wrong one, or if those are one activity, merge "
            "them with --rename."
        )


def _note(track: _Track, action: str, reason: str) -> Note:
    return Note(track.name, action, reason, np.empty(0, np.int64))


def _refusal(overlaps: list[_Overlap]) -> DataError:
    by_names = {(o.first.name, o.second.name): o for o in overlaps}
    pairs = [f"  '{o.first.subject}' and '{o.second.subject}': {o}" for o in by_names.values()]
    if len(pairs) > 10:
        pairs[10:] = [f"  and {len(pairs) - 10:,} more pairs"]
    return DataError(
        "the same samples appear under two subjects, so a score by subject would be too high. "
        "Remove one of each pair, or leave it out with --only-subjects:\n" + "\n".join(pairs)
    )


def _prints(track: _Track) -> Ints:
    """A hash of each two marks in a row. With no samples to compare, one mark is too little."""
    keys = track.marks()[0]
    return np.asarray((keys * 2039 + np.append(keys[1:], 0)) % 2**53)


def fingerprints(recordings: Recordings) -> dict[str, list[int]]:
    """A few hashes from all over each subject's recordings. They reveal no value of the signal."""
    found = defaultdict(list)
    for track in _tracks(recordings):
        found[track.subject].append(_prints(track))
    return {
        subject: sorted(set(_spread(np.concatenate(prints), FINGERPRINT)))
        for subject, prints in found.items()
    }


def trained_on(stored: Mapping[str, Sequence[int]], recordings: Recordings) -> list[str]:
    """The names of the recordings that share samples with those that gave these fingerprints."""
    known = np.array([each for prints in stored.values() for each in prints], np.int64)
    if not len(known):
        return []
    met = {
        track: set(np.intersect1d(_prints(track), known).tolist()) for track in _tracks(recordings)
    }
    everywhere = set().union(*met.values())
    shared = [everywhere.intersection(prints) for prints in stored.values()]
    certain = set().union(*(prints for prints in shared if len(prints) > 1))
    return list({track.name: None for track, prints in met.items() if prints & certain})
