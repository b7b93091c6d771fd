"""When the device was not worn. This needs no training."""

import numpy as np
from numpy.typing import NDArray

from wekahar.header import Floats, Ints
from wekahar.models.smoothing import runs
from wekahar.signals.quality import FINE_STEP, STUCK_SECONDS
from wekahar.signals.sensors import GRAVITY, Samples, Sensor, Windows

# UK Biobank's rule (Doherty et al. 2017): under 13 mg on every axis, for 60 minutes.
STILL = 0.013 * GRAVITY
LEAST_SECONDS = 3600
LONGEST_PAUSE = 60  # seconds with no samples that a still spell may have in it
FLAT = 1e-6  # m/s², the size of a window that repeats one sample


def sizes(windows: Windows) -> Floats:
    """Each window's standard deviation on its liveliest axis, in m/s², at the stillest position.

    A model needs all its sensors, so one of them left on a table is non-wear.
    """
    spreads = [
        values.std(axis=2).max(axis=1)
        for name, values in windows.items()
        if Sensor.named(name).kind == "acc"
    ]
    count = len(next(iter(windows.values())))
    return np.asarray(np.min(spreads, axis=0)) if spreads else np.full(count, np.nan)


def long_enough(seconds: float, window: float) -> bool:
    """An hour's whole windows fall short of the hour by up to one at each end."""
    return seconds >= LEAST_SECONDS - min(2 * window, 120)


def spells(recordings: Ints, starts: Floats, ends: Floats, pause: float) -> Ints:
    """Numbers for runs of windows that share a recording, with no longer pause between them."""
    apart = (recordings[1:] != recordings[:-1]) | (starts[1:] - ends[:-1] > pause)
    return np.concatenate([[0], np.cumsum(apart)])[: len(starts)]


def not_worn(recordings: Ints, starts: Floats, ends: Floats, size: Floats) -> NDArray[np.bool_]:
    still, found = size < STILL, np.zeros(len(size), bool)
    for run in runs(spells(recordings, starts, ends, LONGEST_PAUSE), still):
        first, last = run.start, run.stop - 1
        if still[first] and long_enough(ends[last] - starts[first], ends[last] - starts[last]):
            found[run] = True
    for run in runs(recordings):  # With no step at all, reading cannot tell that it is stuck.
        found[run] |= (size[run] < FLAT).all()
    return found


class _Stillness:
    """How long windows have been under a size, as they come."""

    def __init__(self, limit: float) -> None:
        self._limit, self._since, self._until = limit, np.inf, -np.inf

    def push(self, start: float, end: float, size: float) -> float:
        if not size < self._limit:
            self._since = np.inf
        elif self._since > start or start - self._until > LONGEST_PAUSE:
            self._since = start
        self._until = end
        return end - self._since


class Watch:
    """The same rules for a stream, which knows of a spell only once it has lasted."""

    def __init__(self) -> None:
        self._still, self._flat = _Stillness(STILL), _Stillness(FLAT)
        self._last: Samples = {}
        self._finest = np.inf

    def note_steps(self, samples: Samples) -> None:
        """Only a sensor that resolves fine steps can be told to be stuck."""
        for name, values in samples.items():
            if Sensor.named(name).kind == "acc" and values.size:
                steps = np.abs(np.diff(values, prepend=self._last.get(name, np.nan)))
                self._finest = steps.min(initial=self._finest, where=steps > 0)
                self._last[name] = values[:, -1:].copy()

    def not_worn(self, start: float, end: float, size: float) -> bool:
        still, flat = self._still.push(start, end, size), self._flat.push(start, end, size)
        stuck = flat >= STUCK_SECONDS and self._finest < FINE_STEP
        return stuck or long_enough(still, end - start)
