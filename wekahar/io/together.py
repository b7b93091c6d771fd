"""Streams to sensors: which were worn together, and what each is called."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from wekahar.errors import listing, notice
from wekahar.io import units
from wekahar.io.intervals import Diary, Spans
from wekahar.io.streams import ACCELERATION, Series
from wekahar.signals import align
from wekahar.signals.recordings import PAGE
from wekahar.signals.segments import Segment, cut_by, stretches
from wekahar.signals.sensors import Sensor
from wekahar.signals.spool import Spool


def _overlap(some: list[Series], others: list[Series]) -> bool:
    """Whether two sensors were worn at once, by one subject, for at least half a stretch."""
    lead, other = ([s for stream in group for s in stream.segments] for group in (some, others))
    for stretch, partners in align.together(lead, other):
        own = stretch.whole
        for each in partners:
            end = min(own.clock + own.duration, each.clock + each.duration)
            if end - max(own.clock, each.clock) > min(own.duration, each.duration) / 2:
                return True
    return False


def share_subjects(streams: list[Series]) -> None:
    """Where only one file of a recording names its subject, give the others that subject too."""
    named = defaultdict(set)
    for stream in streams:
        if stream.timeline.subject:
            named[stream.key[1]].add(stream.timeline.subject)
    for stream in streams:
        if not stream.timeline.subject and len(named[stream.key[1]]) == 1:
            stream.give_to(*named[stream.key[1]])


def settle_positions(streams: list[Series]) -> None:
    """Drop the positions that only a word suggested, unless two of them were worn at once."""
    worn: dict[str, list[Series]] = defaultdict(list)
    for stream in streams:
        if stream.sensor.kind in ACCELERATION:
            worn[stream.sensor.position].append(stream)
    loose = [stream for stream in streams if stream.loose and stream.sensor.position]
    if not loose or any(_overlap(*pair) for pair in combinations(worn.values(), 2)):
        return
    named = dict.fromkeys(s.sensor.position for s in loose)
    if len(named) > 1:
        notice(f"{listing(named, 8)} never overlap in time, so they are read as one sensor.")
    for stream in loose:
        take = stream.segments[0].take + (stream.sensor.position if stream.reading.loose else "")
        stream.segments = [replace(segment, take=take) for segment in stream.segments]
        stream.sensor = replace(stream.sensor, position="")


def notice_pooled(streams: list[Series]) -> None:
    """Say where two files that count as one sensor show one subject at one time."""
    groups = defaultdict(list)
    for stream in streams:
        first = stream.segments[0]
        if stream.sensor.kind == "acc" and first.dated and first.subject:
            groups[stream.sensor, first.subject, first.activity].append(stream)
    for group in groups.values():
        group.sort(key=lambda stream: stream.timeline.first)
        for a, b in zip(group, group[1:], strict=False):
            if a.reading is not b.reading and a.timeline.last - b.timeline.first > 5:
                notice(
                    f"{a.reading.name} and {b.reading.name} overlap in time, but are read as two "
                    "recordings. If they were worn together, put {position} in --pattern."
                )
                return


def date_exports(streams: list[Series]) -> None:
    """Date the clocks that count from zero, where their export tells when that was."""
    for stream in streams:
        if not stream.timeline.dated and (epoch := stream.timeline.epoch):
            stream.date(epoch)


def timezone(streams: list[Series]) -> str | None:
    """The zone that the phones were in, if every clock in UTC has the same."""
    exports = [stream.named.export for stream in streams if stream.segments[0].utc]
    names = {export.timezone if export else None for export in exports}
    return names.pop() if len(names) == 1 else None


def with_totals(streams: list[Series], spool: Spool) -> list[Series]:
    """With an `acc` for each linear stream that lacks one: plus gravity, or else as it is."""
    found = {(stream.key, stream.sensor): stream for stream in streams}
    result = []
    for stream in streams:
        total, gravity = (Sensor(kind, stream.sensor.position) for kind in ("acc", "gravity"))
        if stream.sensor.kind == "linear" and (stream.key, total) not in found:
            pull = found.get((stream.key, gravity))
            segments = list(_sums(stream.segments, pull.segments, spool)) if pull else []
            if pull and segments:
                stream.reading.log.choose("added gravity to its linear acceleration", [1])
                result.append(replace(stream, sensor=total, segments=segments))
            else:
                result.append(replace(stream, sensor=replace(total, gravity=False)))
                continue
        result.append(stream)
    _refuse_mixed([stream for stream in result if stream.sensor.kind == "acc"])
    return result


def _sums(linear: list[Segment], gravity: list[Segment], spool: Spool) -> Iterator[Segment]:
    for segment in align.aligned(spool, linear, gravity):
        pieces = []
        for start in range(0, segment.samples, PAGE):
            rows = segment.rows(spool, start, start + PAGE)
            rows[1:] += align.sampled(spool, segment.beside[0], segment, rows[0])
            pieces.append(spool.put(rows))
        yield replace(segment, pieces=tuple(pieces), scale=1.0, zero=0.0, beside=())


def _refuse_mixed(streams: list[Series]) -> None:
    including = {s.sensor.name: s.reading.name for s in streams if s.sensor.gravity}
    without = [s for s in streams if not s.sensor.gravity and s.sensor.name in including]
    if without:
        names = listing(dict.fromkeys(stream.reading.name for stream in without), 3)
        raise units.mixed(names, including[without[0].sensor.name])


def label(streams: list[Series], diary: Diary, spool: Spool) -> None:
    """Label from a diary. Sensors of one recording share what its first accelerometer gets."""
    leads: dict[tuple[str, str], tuple[Sensor, Spans]] = {}
    for stream in sorted(streams, key=lambda stream: stream.sensor.kind != "acc"):
        sensor, spans = leads.get(stream.key, (stream.sensor, None))
        if spans is None or sensor == stream.sensor:
            if stream.sensor.kind != "acc" and not stream.timeline.dated:
                continue
            spans = diary.label(stream.timeline)
            leads.setdefault(stream.key, (stream.sensor, spans))
            if spans.how:
                stream.reading.log.choose(spans.how, [1])
        segments = []
        for stretch in stretches(stream.segments):
            whole = replace(stretch.whole, subject=spans.subject)
            bounds = np.array([spans.starts, spans.ends]) - whole.epoch - 2e-6
            near = np.flatnonzero((bounds[1] > whole.start) & (bounds[0] <= whole.pieces[-1].last))
            places = spool.places(whole.pieces, bounds[:, near]).tolist()
            names = [spans.activities[index] for index in near]
            segments += cut_by(spool, whole, zip(*places, names, strict=True))
        stream.segments = segments
