"""One pass over a sensor's samples, for its mean and the faults that reading leaves in place."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from wekahar.header import Floats
from wekahar.signals.notes import Fault
from wekahar.signals.quality import SENTINEL_REASON, Mask, spans
from wekahar.signals.recordings import PAGE, Recordings
from wekahar.signals.segments import Segment
from wekahar.signals.sensors import GRAVITY, Sensor

DEAD_SECONDS = 5  # for which one axis must be constant while another moves
MOVING = 0.3  # that axis's standard deviation, in SI units
CLIPPED_SAMPLES = 5  # at exactly a recording's furthest value
# By kind, in SI units: the least value at which a flat top is clipping, and the narrowest range
# that sensors commonly have.
_LIMITS = {"acc": (1.15 * GRAVITY, 1.9 * GRAVITY), "gyro": (2.0, 4.0), "mag": (100.0, 1000.0)}


@dataclass(frozen=True)
class Survey:
    recordings: Recordings  # of this sensor alone
    mean: Floats
    faults: list[Fault]

    @property
    def sensor(self) -> Sensor:
        return self.recordings.sensors[0]

    def seconds(self, kind: str) -> float:
        return float(sum(fault.duration for fault in self.faults if fault.kind == kind))

    @property
    def span(self) -> float:
        """Seconds in all, with those that were left out."""
        kept = sum(s.duration + _period(s) for s in self.recordings.segments)
        return kept + sum(fault.duration for fault in self.faults if fault.cut)


def survey(recordings: Recordings, sensor: Sensor) -> Survey:
    if sensor == recordings.sensors[0]:
        segments = [replace(segment, beside=()) for segment in recordings.segments]
        own = replace(recordings, segments=segments, sensors=(sensor,))
    else:
        own = recordings.choose(sensor.name)
    faults = [f for f in recordings.faults if f.sensor == sensor.name and f.kind != "holes"]
    total, clipping = np.zeros(3), _Clipping(sensor)
    for segment in own.segments:
        block = max(round(DEAD_SECONDS / _period(segment)), 2) if segment.samples > 1 else 2
        for times, values in _pages(own, segment, block):
            total += values.sum(axis=1)
            clipping.push(segment, times, values)
            for first, stop in zip(*spans(_dead(values, block)), strict=True):
                faults.append(_fault("dead_axis", segment, times[first * block : stop * block]))
    faults += clipping.faults()
    faults += _missing(own)
    return Survey(own, total / own.samples, faults)


def _period(segment: Segment) -> float:
    return 1 / segment.rate if segment.samples > 1 else 0.0


def _fault(kind: str, segment: Segment, times: Floats) -> Fault:
    """A fault in the samples that were taken at these times."""
    period = _period(segment)
    fault = Fault(kind, float(times[0]), float(times[-1]) + period, seconds=len(times) * period)
    return replace(fault, recording=segment.recording, subject=segment.subject)


def _missing(own: Recordings) -> list[Fault]:
    """Faults that have a length, but no place: samples skipped as sentinels, or never logged."""
    skipped: dict[str, int] = defaultdict(int)
    name = own.sensors[0].name
    # The log skips the rows of a file's first sensor, and remarks on those of its others.
    leads = {file.name for file in own.files if file.sensors.partition(", ")[0] == name}
    recordings = {file.name: file.recording for file in own.files}
    for note in own.notes:
        skip = note.reason == SENTINEL_REASON and note.file in leads
        if skip or note.reason == f"left out of {name}: {SENTINEL_REASON}":
            skipped[recordings.get(note.file) or note.file] += note.count
    found = [
        Fault("sentinel", 0, 0, seconds=count / own.rate, recording=file)
        for file, count in skipped.items()
    ]
    for segment in own.segments:
        # A skipped sentinel leaves a hole too, and is counted once.
        file = next(
            (each for each in skipped if f"{segment.recording} (".startswith(f"{each} (")), ""
        )
        explained = min(segment.lost, skipped.get(file, 0))
        if explained:
            skipped[file] -= explained
        if seconds := (segment.lost - explained) * _period(segment):
            fault = Fault("holes", 0, 0, seconds=seconds, recording=segment.recording)
            found.append(replace(fault, subject=segment.subject))
    return found


def _pages(own: Recordings, segment: Segment, block: int) -> Iterator[tuple[Floats, Floats]]:
    """Times and values in whole blocks, counted from the segment's start."""
    size = block * (PAGE // block + 1)
    for start in range(0, segment.samples, size):
        times, samples = own.load(segment, start, start + size)
        yield times, samples[own.sensors[0].name]


def _dead(values: Floats, block: int) -> Mask:
    """For each whole block, whether an axis is constant in it while another keeps moving."""
    blocks = values[:, : values.shape[1] // block * block].reshape(3, -1, block)
    dead: Mask = (blocks == blocks[:, :, :1]).all(axis=2).any(axis=0)
    suspects = blocks[:, dead]
    restless = np.count_nonzero(np.diff(suspects), axis=2) > 0.7 * block
    dead[dead] = (restless & (suspects.std(axis=2) > MOVING)).any(axis=0)
    return dead


@dataclass
class _Extreme:
    """The furthest value, one way, on one axis of a recording, and where it was reached."""

    size: float = 0.0
    samples: int = 0
    flat_top: bool = False
    places: list[Fault] = field(default_factory=list)


class _Clipping:
    """A real peak is reached once. A sensor's limit is reached again and again."""

    def __init__(self, sensor: Sensor) -> None:
        self._least, self._range = _LIMITS[sensor.kind]
        self._extremes: dict[tuple[object, ...], _Extreme] = defaultdict(_Extreme)

    def push(self, segment: Segment, times: Floats, values: Floats) -> None:
        for axis, sign in product(range(3), (-1, 1)):
            key = segment.subject, segment.recording, axis, sign
            size = values[axis].max() if sign > 0 else -values[axis].min()
            if size < max(self._least, self._extremes[key].size):
                continue
            if size > self._extremes[key].size:
                self._extremes[key] = _Extreme(size)
            extreme, there = self._extremes[key], values[axis] == sign * size
            starts, stops = spans(there)
            extreme.flat_top |= bool(3 <= (stops - starts).max() < len(there))
            extreme.samples += len(moments := times[there])
            bouts = np.split(moments, np.flatnonzero(np.diff(moments) > DEAD_SECONDS) + 1)
            extreme.places += [_fault("clipping", segment, bout) for bout in bouts]

    def faults(self) -> Iterator[Fault]:
        for each in self._extremes.values():
            if each.samples >= CLIPPED_SAMPLES and (each.flat_top or each.size >= self._range):
                yield from each.places
