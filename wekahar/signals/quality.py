"""Finding the samples that no sensor measured, as a stream is read."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wekahar.header import Floats, Ints
from wekahar.signals.sensors import Sensor

Mask = NDArray[np.bool_]

INVENTED = ("filler", "idle", "stuck")  # kinds of fault whose samples are left out
SENTINEL_REASON = "a sentinel value, such as -9999, in place of a measurement"
IDLE_SECONDS, STUCK_SECONDS = 2.0, 5.0
# Noise keeps a sensor moving if it resolves this step, in SI units. A coarser one can rightly
# hold one value for an hour on a person who sits.
FINE_STEP = 0.06
_PROBE, _PROBE_EVERY = 4096, 2**18  # samples, in which to look for the finest step
_SENTINELS = (9999, 9999.9, 9999.99, 99999, 999999)  # of either sign, on any axis
_SENTINEL_ROWS = (99, 999, 999.9, 999.99, 32767, 32768, 65535, *_SENTINELS)  # on all three


@dataclass(frozen=True)
class Run:
    """`samples` samples with one fault. The first is number `first` of its stream, from 0.

    `start` and `end` are the times of the first and of the last.
    """

    kind: str
    first: int
    samples: int
    start: float
    end: float


def sentinels(values: Floats, integer_codes: bool = False) -> Mask:
    """Which of (3, n) samples, as the file has them, stand for "no value".

    Among integer codes, 9999 on one axis is a measurement.
    """
    found: Mask = np.zeros(values.shape[1], bool)
    if not values.size or max(values.max(), -values.min()) < min(_SENTINEL_ROWS):
        return found
    size = np.abs(values)
    found |= (values[0] == values[1]) & (values[0] == values[2]) & np.isin(size[0], _SENTINEL_ROWS)
    if not integer_codes:
        found |= np.isin(size, _SENTINELS).any(axis=0)
    return found


def spans(mask: Mask) -> tuple[Ints, Ints]:
    """Where each run of True starts, and where it stops."""
    padded = np.concatenate([[False], mask, [False]])
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2]


class _Runs:
    """Joins runs of marked samples across chunks, and keeps those that last long enough."""

    def __init__(self, kind: str, seconds: float) -> None:
        self.kind, self.seconds = kind, seconds
        self.closed: list[Run] = []
        self._open: Run | None = None

    def push(self, marked: Mask, times: Floats, first: int) -> tuple[Ints, Ints]:
        """Where the runs start and stop that last long enough within this chunk."""
        if not marked[0]:
            self.close()
        if not marked.any():
            return np.empty(0, np.int64), np.empty(0, np.int64)
        starts, stops = spans(marked)
        lasting = times[stops - 1] - times[starts] >= self.seconds
        wanted = lasting | (starts == 0) | (stops == len(marked))
        for start, stop in zip(starts[wanted].tolist(), stops[wanted].tolist(), strict=True):
            run = self._open or Run(self.kind, first + start, 0, float(times[start]), 0)
            samples, end = run.samples + stop - start, float(times[stop - 1])
            self._open = Run(self.kind, run.first, samples, run.start, end)
            if stop < len(marked):
                self.close()
        return starts[lasting], stops[lasting]

    def close(self) -> None:
        if self._open and self._open.end - self._open.start >= self.seconds:
            self.closed.append(self._open)
        self._open = None


class Screen:
    """Watches one sensor's stream go by, in any unit, and then says which runs are at fault.

    The answer does not depend on how the stream was cut into chunks.
    """

    def __init__(self) -> None:
        self._zeros = _Runs("filler", 0)
        self._repeats = _Runs("flat", IDLE_SECONDS)
        self._last = np.full((3, 1), np.nan)
        self._count = 0
        self._finest = np.inf

    def push(self, times: Floats, values: Floats) -> Mask:
        """Take the next samples: rising seconds, and values of shape (3, n).

        Gives those that tell nothing: zeros, and long repeats within this chunk.
        """
        if not len(times):
            return np.zeros(0, bool)
        repeats = np.empty(len(times), bool)
        repeats[0] = (values[:, :1] == self._last).all()
        repeats[1:] = (values[:, 1:] == values[:, :-1]).all(axis=0)
        held: Mask = (values == 0).all(axis=0)
        self._zeros.push(held, times, self._count)
        for start, stop in zip(*self._repeats.push(repeats, times, self._count), strict=True):
            held[start:stop] = True
        self._probe(values)
        self._last = values[:, -1:].copy()
        self._count += len(times)
        return held

    def mostly_zeros(self) -> bool:
        """End the stream, and say whether over half of it is 0, 0, 0."""
        self.gap()
        return sum(run.samples for run in self._zeros.closed) > self._count / 2

    def _probe(self, values: Floats) -> None:
        for start in range(-(self._count % _PROBE_EVERY), values.shape[1], _PROBE_EVERY):
            part = values[:, max(start, 0) : max(start + _PROBE, 0)].astype(float)
            steps = np.abs(np.diff(part, prepend=self._last if start < 0 else np.nan))
            self._finest = steps.min(initial=self._finest, where=steps > 0)

    def gap(self) -> None:
        """Note that the clock has a gap here, or that the stream is over."""
        self._zeros.close()
        self._repeats.close()
        self._last = np.full((3, 1), np.nan)

    def runs(self, sensor: Sensor, scale: float = 1.0, sleeps: bool = False) -> list[Run]:
        """End the stream, and give its faults in order. They never overlap.

        `scale` brings the values to SI units. `sleeps` says that the device's software repeats
        the last sample while the device is asleep.
        """
        self.gap()
        # Only gravity makes 0, 0, 0 impossible. Other sensors round to it when they rest.
        filler = self._zeros.closed if sensor.kind == "acc" and sensor.gravity else []
        zero_ends = {run.first + run.samples for run in self._zeros.closed}
        fine = self._finest * abs(scale) < FINE_STEP
        found = list(filler)
        for run in self._repeats.closed:
            zero = run.first + run.samples in zero_ends
            if zero and filler:
                continue
            if sleeps:
                found.append(replace(run, kind="idle"))
            elif run.end - run.start >= STUCK_SECONDS:
                found.append(replace(run, kind="stuck") if fine and not zero else run)
        return sorted(found, key=lambda run: run.first)
