"""Bringing a segment to the working rate."""

import math

import numpy as np

from wekahar import limits
from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.signals import clock

TOLERANCE = 0.02
LOCAL_SECONDS = 5
BLOCK = 50_000  # samples on the fine grid
FILTER_REACH = 32  # output samples on each side: a steep edge keeps what lies under Nyquist


def keeps_to(times: Floats, rate: float) -> bool:
    """Whether the clock holds this rate overall, and in every few seconds, jitter aside."""
    if len(times) < 2:
        return True
    lag = min(len(times) - 1, math.ceil(LOCAL_SECONDS * rate))
    slip = np.abs(times[lag:] - times[:-lag] - lag / rate).max()
    allowed = TOLERANCE * lag / rate + clock.jitter_allowance(1 / rate)
    return bool(abs(clock.rate(times) / rate - 1) <= TOLERANCE and slip <= allowed)


def at_rate(times: Floats, samples: Floats, rate: float) -> tuple[Floats, Floats]:
    """The segment untouched if it keeps to `rate`, else interpolated on its own timestamps."""
    if keeps_to(times, rate):
        return times, samples
    # The last sample stands for one period, so that 10 s of samples stay 10 s.
    period = (times[-1] - times[0]) / (len(times) - 1)
    count = max(1, math.floor((times[-1] - times[0] + period) * rate + 1e-3))
    if count > min(limits.RESAMPLED_SAMPLES, max(limits.UPSAMPLING_FACTOR * len(times), 10_000)):
        raise DataError(
            f"resampling {len(times):,} samples to {rate:g} Hz would make {count:,}. The limit is "
            f"{limits.UPSAMPLING_FACTOR} times as many, and {limits.RESAMPLED_SAMPLES:,} in a "
            "segment. Lower --rate."
        )
    lag = min(len(times) - 1, 25)
    fastest = min(lag / (times[lag:] - times[:-lag]).min(), 8 / period)
    factor = max(1, math.ceil(fastest / rate - TOLERANCE))
    if factor > BLOCK // FILTER_REACH:
        raise DataError(f"{rate:g} Hz is too far below the data's {fastest:.3g} Hz. Raise --rate.")
    result, size = np.empty((len(samples), count)), max(BLOCK // factor, 4 * FILTER_REACH)
    for start in range(0, count, size):
        end = min(start + size, count)
        result[:, start:end] = _block(times, samples, rate, factor, start, end)
    return times[0] + np.arange(count) / rate, result


def _block(
    times: Floats, samples: Floats, rate: float, factor: int, start: int, end: int
) -> Floats:
    """Interpolate on a grid `factor` times finer than the result, then filter and thin it."""
    from scipy import interpolate, signal  # Slow to import, and most data needs no resampling.

    margin = FILTER_REACH if factor > 1 else 0
    grid = np.arange((start - margin) * factor, (end + margin) * factor) / (rate * factor)
    grid += times[0]
    first, last = np.searchsorted(times, grid[[0, -1]])
    near = slice(max(first - 16, 0), last + 16)
    steps = np.diff(times[near])
    # A cubic spline is the more faithful, but swings wildly between uneven steps.
    even = steps.max() < 3 * steps.min()
    spline = interpolate.CubicSpline if even else interpolate.PchipInterpolator
    curve = spline(times[near], samples[:, near], axis=1)
    # Past either end, the signal is mirrored through its end point.
    edge = np.clip(grid, times[0], times[-1])
    fine = curve(np.clip(2 * edge - grid, times[0], times[-1]))
    outside = edge != grid
    fine[:, outside] = 2 * curve(edge[outside]) - fine[:, outside]
    if factor == 1:
        return np.asarray(fine)
    taps = signal.firwin(2 * margin * factor + 1, 1 / factor, window=("kaiser", 6))
    return np.asarray(signal.resample_poly(fine, 1, factor, axis=1, window=taps)[:, margin:-margin])
