"""Bringing samples to the working rate, as they come."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
lazy from scipy import interpolate, ndimage, signal

from wekahar import limits
from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.signals import pace

TOLERANCE = 0.02
LOCAL_SECONDS = 5
BLOCK = 50_000  # samples on the fine grid
FILTER_REACH = 32  # output samples on each side: a steep edge keeps what lies under Nyquist
SPLINE_REACH = 18  # samples on each side, past which one has no effect on a spline

Timed = tuple[Floats, Floats]  # times (n,), and values (rows, n)


class Resampler:
    """Passes one stretch's samples on untouched while they keep to `rate`, and else interpolates.

    `opening`, its first times, shows whether it keeps to the rate at the start. Interpolation ends
    once the clock has kept to it for a few seconds. Run each iterator to its end before the next.
    """

    def __init__(self, rate: float, opening: Floats) -> None:
        self.rate, self._start = rate, float(opening[0])
        self._lag = max(2, math.ceil(LOCAL_SECONDS * rate))
        self._slack = TOLERANCE * self._lag / rate + pace.jitter_allowance(1 / rate)
        self._times, self._values = np.empty(0), np.empty((0, 0))
        self._dropped = 0  # samples that have left the buffer
        self._since = 0  # the sample from which the clock is being judged
        self._next = 0  # the next sample to pass on, or the next point of the grid
        self._grid: float | None = None  # the time of its point 0, while interpolating
        self._factor = 1
        own = pace.measure(opening)[0]
        if self._off(own) and self._off(pace.measure(opening[: self._lag])[0]):
            if rate > limits.UPSAMPLING_FACTOR * own:
                raise DataError(
                    f"resampling from {own:.3g} Hz to {rate:g} Hz is past the limit of "
                    f"{limits.UPSAMPLING_FACTOR} times as many samples. Lower --rate."
                )
            self._grid, self._factor = self._start, self._fineness(opening)

    def _off(self, rate: float) -> bool:
        return abs(rate / self.rate - 1) > TOLERANCE

    def push(self, times: Floats, values: Floats) -> Iterator[Timed]:
        if len(self._times):
            times = np.concatenate([self._times, times])
            values = np.concatenate([self._values, values], axis=1)
        self._times, self._values = times, values
        yield from self._advance(closing=False)
        self._forget()

    def close(self) -> Iterator[Timed]:
        yield from self._advance(closing=True)

    def _advance(self, closing: bool) -> Iterator[Timed]:
        while True:
            if self._grid is None:
                start, stop = self._next - self._dropped, self._first_slip()
                if start < stop:
                    yield self._times[start:stop], self._values[:, start:stop]
                self._next = stop + self._dropped
                if stop == len(self._times):
                    return
                self._grid, self._since, self._next = self._times[stop - 1], self._next, 1
                self._factor = self._fineness(self._times[max(stop - 3, 0) : stop + 1])
            change, factor = self._next_change()
            count = self._reachable(closing)
            wanted = math.inf if change is None else self._points_before(change)
            yield from self._interpolate(int(min(count, wanted)))
            if change is None or (count < wanted and not closing):
                return
            self._since = change + self._dropped
            if factor:
                self._factor = factor
            else:
                self._grid, self._next = None, self._since

    def _first_slip(self) -> int:
        """The first sample that is off the working rate by more than jitter explains."""
        for start in range(self._next - self._dropped, len(self._times), BLOCK):
            places = np.arange(start, min(start + BLOCK, len(self._times)))
            earlier = np.maximum(places - self._lag, self._since - self._dropped)
            slips = self._times[places] - self._times[earlier] - (places - earlier) / self.rate
            if (over := np.abs(slips) > self._slack).any():
                return start + int(over.argmax())
        return len(self._times)

    def _next_change(self) -> tuple[int | None, int]:
        """Where a few seconds end that keep to the rate (0), or that need a finer grid."""
        start, lag = self._since - self._dropped, self._lag
        centred = np.arange(lag) - (lag - 1) / 2
        while count := min((len(self._times) - start - 1) // lag, BLOCK // lag + 1):
            spans = self._times[start + 1 :][: count * lag].reshape(count, lag)
            spans = spans - spans[:, :1]
            periods = (spans * centred).sum(axis=1) / (centred**2).sum()
            steady = np.abs(1 / periods / self.rate - 1) <= TOLERANCE
            steady &= np.abs(spans - np.arange(lag) / self.rate).max(axis=1) <= self._slack
            factors = np.ceil((lag - 1) / spans[:, -1] / self.rate - TOLERANCE)
            if (changes := steady | (factors > self._factor)).any():
                first = int(changes.argmax())
                self._since = start + first * lag + self._dropped
                finer = min(int(factors[first]), BLOCK // FILTER_REACH)
                return start + (first + 1) * lag, 0 if steady[first] else finer
            start += count * lag
        self._since = start + self._dropped
        return None, 0

    def _fineness(self, times: Floats) -> int:
        """How many times finer than the result a grid must be to hold all of these samples."""
        if len(times) < 2:
            return 1
        lag, period = min(len(times) - 1, 25), (times[-1] - times[0]) / (len(times) - 1)
        fastest = min(lag / (times[lag:] - times[:-lag]).min(), 8 / period)
        factor = max(1, math.ceil(fastest / self.rate - TOLERANCE))
        if factor > BLOCK // FILTER_REACH:
            raise DataError(
                f"{self.rate:g} Hz is too far below the data's {fastest:.3g} Hz. Raise --rate."
            )
        return factor

    def _points_before(self, sample: int) -> int:
        assert self._grid is not None
        return math.floor((float(self._times[sample]) - self._grid) * self.rate + 0.5)

    def _reachable(self, closing: bool) -> int:
        """How many points of the grid later samples can no longer change."""
        times, total = self._times, self._dropped + len(self._times)
        if closing:  # The last sample stands for one period, so that 10 s of samples stay 10 s.
            period = (times[-1] - self._start) / (total - 1)
            return max(1, math.floor((times[-1] - self._grid + period) * self.rate + 1e-3))
        if len(times) <= SPLINE_REACH:
            return 0
        return self._points_before(-SPLINE_REACH - 1) - (FILTER_REACH if self._factor > 1 else 0)

    def _interpolate(self, count: int) -> Iterator[Timed]:
        assert self._grid is not None
        size = max(BLOCK // self._factor, 4 * FILTER_REACH)
        for start in range(self._next, count, size):
            self._next = min(start + size, count)
            times = self._grid + np.arange(start, self._next) / self.rate
            yield times, self._block(self._grid, start, self._next)

    def _block(self, origin: float, start: int, end: int) -> Floats:
        """Interpolate on a grid `factor` times finer than the result, then filter and thin it."""
        times, factor = self._times, self._factor
        margin = FILTER_REACH if factor > 1 else 0
        points = np.arange((start - margin) * factor, (end + margin) * factor)
        grid = points / (self.rate * factor) + origin
        # Past either end, the signal is mirrored through its end point.
        edge = np.clip(grid, times[0], times[-1])
        fine = interpolated(times, self._values, np.clip(2 * edge - grid, times[0], times[-1]))
        if (outside := edge != grid).any():
            ends = self._values[:, np.where(grid[outside] < times[0], 0, -1)]
            fine[:, outside] = 2 * ends - fine[:, outside]
        if factor == 1:
            return fine
        thinned = signal.resample_poly(
            fine, 1, factor, axis=1, window=_taps(factor, margin * factor)
        )
        return np.asarray(thinned[:, margin:-margin])

    def _forget(self) -> None:
        """Drop the samples that nothing will need again."""
        if self._grid is None:
            needed, time = len(self._times) - self._lag, self._times[-1]
        else:
            needed, time = self._since - self._dropped, self._grid + self._next / self.rate
        reach = np.searchsorted(self._times, time - (2 * FILTER_REACH) / self.rate) - SPLINE_REACH
        start = max(0, min(needed, int(reach)) - 1)
        self._times, self._values = self._times[start:], self._values[:, start:]
        self._dropped += start


def interpolated(times: Floats, values: Floats, at: Floats) -> Floats:
    """Values between samples. Each depends on the samples near it alone."""
    first, last = np.searchsorted(times, [at.min(), at.max()])
    near = slice(max(first - SPLINE_REACH, 0), last + SPLINE_REACH)
    times, values = times[near], values[:, near]
    # A cubic spline is the more faithful, but swings wildly between uneven steps.
    steps, width = np.diff(times), 2 * SPLINE_REACH - 3
    uneven = ndimage.maximum_filter1d(steps, width) >= 3 * ndimage.minimum_filter1d(steps, width)
    result = np.asarray(interpolate.CubicSpline(times, values, axis=1)(at))
    if uneven.any():
        rough = uneven[np.searchsorted(times[1:-1], at)]
        result[:, rough] = interpolate.PchipInterpolator(times, values, axis=1)(at[rough])
    return result


def _taps(ratio: float, reach: int) -> Any:
    return signal.firwin(2 * reach + 1, 1 / ratio, window=("kaiser", 6))


def low_pass(values: Floats, ratio: float, reach: int) -> Floats:
    """Values less what a rate `ratio` times lower cannot hold."""
    padded = np.pad(values, ((0, 0), (reach, reach)), "reflect", reflect_type="odd")
    return np.asarray(signal.oaconvolve(padded, _taps(ratio, reach)[None], "valid", axes=1))
