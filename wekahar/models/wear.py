"""When the device was not worn. This needs no training."""

import numpy as np
from numpy.typing import NDArray

from wekahar.header import Floats, Ints
from wekahar.models.smoothing import runs
from wekahar.signals.sensors import GRAVITY, Sensor, Windows

# UK Biobank's rule (Doherty et al. 2017): under 13 mg on every axis, for 60 minutes.
STILL = 0.013 * GRAVITY
LEAST_SECONDS = 3600
LONGEST_PAUSE = 60  # seconds with no samples that a still spell may have in it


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
    for run in runs(2 * spells(recordings, starts, ends, LONGEST_PAUSE) + still):
        first, last = run.start, run.stop - 1
        if still[first] and long_enough(ends[last] - starts[first], ends[last] - starts[last]):
            found[run] = True
    return found


class Stillness:
    """The same rule for windows as they come, which knows of an hour only when it is over."""

    def __init__(self) -> None:
        self._since, self._until = np.inf, -np.inf

    def push(self, start: float, end: float, size: float) -> bool:
        if not size < STILL:
            self._since = np.inf
        elif self._since > start or start - self._until > LONGEST_PAUSE:
            self._since = start
        self._until = end
        return long_enough(end - self._since, end - start)
