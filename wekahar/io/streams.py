"""One file's chunks to streams: each sensor of each recording, as segments in SI units."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from wekahar.errors import DataError, listing
from wekahar.io import devices, units, zones
from wekahar.io.paths import Named
from wekahar.io.placing import Timeline
from wekahar.io.reading import NoSignal, Reading, SensorColumn, TypeColumn
from wekahar.io.text.dates import MonthFirst
from wekahar.io.units import Conversion, Evidence
from wekahar.signals import quality
from wekahar.signals.chunks import Chunk
from wekahar.signals.clock import Clock
from wekahar.signals.notes import MOST_LINES, Fault, Log
from wekahar.signals.segments import Segment, cut_by
from wekahar.signals.sensors import Sensor
from wekahar.signals.spool import Shelf, Spool
from wekahar.signals.track import Track
from wekahar.text import match_key

MOST_WAITING = 3_000_000  # samples in memory, of all streams, whose clocks are still to be mended
_INVENTED = {
    "filler": "filler of 0, 0, 0",
    "idle": "idle sleep, in which the last sample is repeated",
    "stuck": "a stuck sensor",
}
ACCELERATION = ("acc", "linear")
Key = tuple[int, str, str]  # a subject's code, a trial and a sensor's name


@dataclass
class Series:
    """One sensor of one recording."""

    sensor: Sensor
    segments: list[Segment]
    conversion: Conversion
    timeline: Timeline
    reading: Reading
    named: Named
    columns: str
    loose: bool  # whether its position counts only if another is worn at the same time
    faults: list[Fault] = field(default_factory=list)
    sites: set[str] = field(default_factory=set)  # that a column names

    @property
    def key(self) -> tuple[str, str]:
        return match_key(self.segments[0].subject), self.segments[0].take

    def give_to(self, subject: str) -> None:
        if subject != self.timeline.subject:
            self.segments = [replace(segment, subject=subject) for segment in self.segments]
            self.timeline = replace(self.timeline, subject=subject)

    def date(self, epoch: float) -> None:
        """Give dates to a clock that showed zero at this time in UTC."""
        self.segments = [
            replace(s, clock=s.clock + epoch, dated=True, utc=True) for s in self.segments
        ]
        self.faults = [replace(f, epoch=f.epoch + epoch, dated=True, utc=True) for f in self.faults]


def read_streams(
    chunks: Callable[[Reading], Iterable[Chunk]], reading: Reading, named: Named, spool: Spool
) -> list[Series]:
    """A file is read again if its later rows show that its first were misunderstood."""
    while True:
        try:
            return _File(reading, named, spool).read(chunks)
        except MonthFirst:
            reading = replace(reading, month_first=True)
        except SensorColumn as found:
            reading = replace(reading, sensor_columns=(*reading.sensor_columns, *found.args))
        except TypeColumn as found:
            reading = replace(reading, type_columns=(*reading.type_columns, *found.args))


class _File:
    def __init__(self, like: Reading, named: Named, spool: Spool) -> None:
        self.reading = Reading(like.name, like.options, like.from_path, repeatable=True)
        self.reading.month_first = like.month_first
        self.reading.sensor_columns = like.sensor_columns
        self.reading.type_columns = like.type_columns
        self.reading.named_kind = named.kind
        self.named, self.spool = named, spool
        self.tracks: dict[Key, Track] = {}
        self._trials: dict[str, str] = {}  # as first spelt
        self._sites: dict[Key, set[str]] = defaultdict(set)
        self._several = False  # whether it holds several recordings
        self._nameless: dict[int, Log] = {}  # the lines of each blank subject

    def read(self, chunks: Callable[[Reading], Iterable[Chunk]]) -> list[Series]:
        reading, shelf, unchecked = self.reading, Shelf(), 0
        for chunk in chunks(reading):
            self._push(chunk)
            unchecked += len(chunk) * len(chunk.samples)
            if unchecked > MOST_WAITING // 4:
                unchecked = 0
                if sum(track.clock.waiting for track in self.tracks.values()) > MOST_WAITING:
                    for track in self.tracks.values():
                        track.clock.shelve(shelf)
        reading.log.place = reading.place
        self._close()
        if reading.signs == "either" and self.named.signs:
            reading.signs = self.named.signs
        self._drop_lifeless()
        streams = [stream for stream in self._streams() if stream.segments]
        if not any(stream.sensor.kind in ACCELERATION for stream in streams):
            self._refuse_empty(other_sensors=bool(streams))
        return streams

    def _refuse_empty(self, other_sensors: bool) -> None:
        """A file with no acceleration may give its other sensors, unless its own was dead."""
        reading, notes = self.reading, self.reading.log.notes()
        reasons = listing(f"{note.place} {note.lines[0]}: {note.reason}" for note in notes)
        message = f"{reading.name} has no usable samples ({reasons or 'it is empty'})."
        if any(note.reason in _INVENTED.values() for note in notes):
            raise NoSignal(message)
        if other_sensors:
            return
        if notes and max(notes, key=lambda note: note.count).reason == quality.SENTINEL_REASON:
            raise NoSignal(message)
        if reading.unread and not self.tracks:
            raise Unwanted(reading.unread)
        raise DataError(message)

    def _push(self, chunk: Chunk) -> None:
        reading = self.reading
        subject = reading.subjects.code(chunk.subject, 0)
        if chunk.subject.casefold() in devices.BLANK and reading.has_subjects:
            self._nameless.setdefault(subject, Log(reading.name)).skip("", chunk.lines)
        for place, (name, values) in enumerate(chunk.samples.items()):
            key = subject, match_key(chunk.trial), name
            if key not in self.tracks:
                log = Log(reading.name, most=0) if place else reading.log  # One tells for all.
                rate = reading.rate or reading.options.source_rate
                self.tracks[key] = Track(Clock(log, rate, reading.steady), self.spool)
                self._trials[key[1]] = chunk.trial
            self._sites[key] |= {s for s in chunk.sites if s.casefold() not in devices.BLANK}
            self.tracks[key].push(replace(chunk, samples={name: values}))

    def _close(self) -> None:
        """Finish the tracks, less those with no subject among others, and stray records."""
        reading = self.reading
        if any(key[0] not in self._nameless for key in self.tracks):
            for code, lines in self._nameless.items():
                reading.log.skip_all(f"the subject is missing ('{reading.subjects[code]}')", lines)
            self.tracks = {
                k: track for k, track in self.tracks.items() if k[0] not in self._nameless
            }
        self._several = len(set(map(self._about, self.tracks))) > 1
        for key, track in list(self.tracks.items()):
            track.close()
            if track.count == 1 and self._several:
                reading.log.skip(f"the only record of '{self._about(key)}'", track.lines(0, 1))
            if track.count <= self._several:
                del self.tracks[key]

    def _drop_lifeless(self) -> None:
        """Leave out the accelerometers that show neither movement nor gravity."""
        reading, several = self.reading, len({key[2] for key in self.tracks}) > 1
        for key, track in list(self.tracks.items()):
            dead = Sensor.named(key[2]).kind == "acc" and track.lifeless
            if dead and not units.shows_gravity(key[2], reading, _evidence(track)):
                reason = _INVENTED["filler" if track.screen.mostly_zeros() else "stuck"]
                reading.log.skip(reason, track.lines(0, min(track.count, MOST_LINES)), track.count)
                if several:
                    whose = f" of {self._subject(key)}" if self._subject(key) else ""
                    reading.log.choose(f"left out {key[2]}{whose}: {reason}", [1])
                del self.tracks[key]

    def _subject(self, key: Key) -> str:
        return "" if key[0] in self._nameless else self.reading.subjects[key[0]]

    def _about(self, key: Key) -> str:
        position = Sensor.named(key[2]).position if self.reading.loose else ""
        return ", ".join(filter(None, (self._subject(key), position, self._trials[key[1]])))

    def _streams(self) -> Iterator[Series]:
        by_name: dict[str, dict[Key, Evidence]] = defaultdict(dict)
        for key, track in self.tracks.items():
            by_name[key[2]][key] = _evidence(track)
        pooled = {name: units.pooled(list(parts.values())) for name, parts in by_name.items()}
        for name, whole in units.settle_all(self.reading, pooled).items():
            pasted = len(by_name[name]) > 1 and Sensor.named(name).kind == "acc"
            for key, evidence in by_name[name].items():  # Recordings in one file may differ.
                apart = pasted and len(evidence.sizes()) > 2
                own = units.settle(name, self.reading, evidence, whole) if apart else whole
                yield self._stream(key, own)

    def _stream(self, key: Key, conversion: Conversion) -> Series:
        reading, track, own = self.reading, self.tracks[key], Sensor.named(key[2])
        kind = "linear" if own.kind == "acc" and not conversion.gravity else own.kind
        worn_at = reading.positions.get(key[2], "")
        position = own.position or self.named.position or worn_at
        if own.position and not self.named.loose:
            position = f"{self.named.position}_{own.position}"
        doubt = reading.dates.doubt() if reading.dates else None
        subject, sites = reading.from_path.get("subject") or self._subject(key), self._sites[key]
        if subject and sites and "site" in reading.options.columns:  # Each site is a track.
            subject = f"{min(sites)}/{subject}"
        name = self.named.recording or reading.name
        like = Segment(
            f"{name} ({self._about(key)})" if self._several else name,
            subject,
            "",
            0.0,
            0.0,
            np.nan,
            (),
            clock=reading.start,
            dated=reading.dated and not doubt,
            utc=reading.utc,
            time_of_day=bool(reading.dates and not reading.dated),
            scale=conversion.scale,
            zero=conversion.zero,
            take=f"{self.named.take}/{key[1]}",
            position=worn_at,
        )
        unbroken = track.stretches(like)
        wholes = [whole for _, whole in unbroken]
        spans = [(whole.clock, whole.clock + whole.duration) for whole in wholes]
        timeline = Timeline(
            reading.name,
            like.subject,
            min(first for first, _ in spans),
            max(last for _, last in spans),
            reading.tick,
            reading.dated,
            reading.utc,
            time_of_day=like.time_of_day,
            doubt=doubt,
            rate=reading.rate or max(wholes, key=lambda whole: whole.duration).rate,
            stretches=spans,
        )
        if export := self.named.export:
            zone = zones.named(export.timezone)
            timeline = replace(timeline, export=export.name, zone=zone, epoch=export.epoch)
        sleeps = reading.device == "ActiGraph" and not reading.scales
        watched = Sensor("acc", gravity=False) if kind == "linear" else Sensor(kind)
        runs = [] if kind == "gravity" else track.screen.runs(watched, conversion.scale, sleeps)
        if invented := [run for run in runs if run.kind in quality.INVENTED]:
            self._note_invented(track, invented, kind)
            unbroken = track.stretches(like, invented)
        if kind == "acc" and any(r.kind == "flat" and r.samples == track.count - 1 for r in runs):
            reason = "never varies, but is kept: a coarse sensor at rest looks like a stuck one"
            reading.log.choose(f"{key[2]} {reason}", [1])
        segments = self._segments(track, unbroken)
        loose = reading.loose if own.position else self.named.loose
        columns = reading.columns.get(key[2], "")
        faults = list(self._faults(runs, wholes))
        sensor = Sensor(kind, position)
        return Series(
            sensor,
            segments,
            conversion,
            timeline,
            reading,
            self.named,
            columns,
            loose,
            faults,
            sites,
        )

    def _note_invented(self, track: Track, invented: list[quality.Run], kind: str) -> None:
        log = self.reading.log
        for run in invented:
            lines = track.lines(run.first, run.first + min(run.samples, MOST_LINES))
            if kind == "acc":
                log.skip(_INVENTED[run.kind], lines, run.samples)
            else:
                log.remark(f"left out of {kind}: {_INVENTED[run.kind]}", lines)

    def _segments(self, track: Track, unbroken: list[tuple[int, Segment]]) -> list[Segment]:
        """A track's stretches, cut where its label changes."""
        labels = [(0, track.count, self.reading.from_path.get("activity", ""))]
        if not labels[0][2]:
            labels = [(a, b, self._activity(track, a, b, code)) for a, b, code in track.labels]
        stops, segments = np.array([stop for _, stop, _ in labels]), []
        for first, whole in unbroken:
            low, high = np.searchsorted(stops, [first, first + whole.samples])
            own = [
                (start - first, stop - first, name) for start, stop, name in labels[low : high + 1]
            ]
            segments += cut_by(self.spool, whole, own)
        return segments

    def _activity(self, track: Track, start: int, stop: int, code: int) -> str:
        name = self.reading.activities[code]
        if name and name.casefold() in devices.BLANK:
            track.clock.log.repair(
                f"the label '{name}' was taken as no label", track.lines(start, stop)
            )
            return ""
        return name

    def _faults(self, runs: list[quality.Run], wholes: list[Segment]) -> Iterator[Fault]:
        """The faults that were found, and those that the file records, on the recording's time."""
        first, starts = wholes[0], [whole.start for whole in wholes]
        about = Fault("", 0, 0, recording=first.recording, dated=first.dated, utc=first.utc)
        about = replace(about, time_of_day=first.time_of_day)
        for run in runs:
            whole = wholes[int(np.searchsorted(starts, run.start, "right")) - 1]
            end, cut = run.end + np.nan_to_num(1 / whole.rate), run.kind in quality.INVENTED
            yield replace(
                about, kind=run.kind, start=run.start, end=float(end), cut=cut, epoch=whole.epoch
            )
        for fault in self.reading.faults:
            start, end = fault.start - first.epoch, fault.end - first.epoch
            yield replace(
                about, kind=fault.kind, start=start, end=end, cut=fault.cut, epoch=first.epoch
            )


def _evidence(track: Track) -> Evidence:
    return Evidence(*track.means, track.peak, track.whole_numbers)


class Unwanted(Exception):
    """A file holds only sensors that were not asked for. Its argument is their names."""
