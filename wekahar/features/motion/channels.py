"""Level, spread and rhythm of each channel, and how channels move together."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import fft

from wekahar.features.motion.waves import (
    AXES,
    NOISE,
    Array,
    Block,
    Waves,
    centred,
    cross_products,
    linear,
    log_size,
    low_pass,
    mean_product,
    near,
    percentiles,
    root,
    slope,
    standardised,
)

CHANNELS = (*AXES, "mag", "vert", "horiz")
PAIRS = ((0, 1), (0, 2), (1, 2), (0, 4), (1, 4), (2, 4), (4, 5))
FIRST, SECOND = np.array(PAIRS).T
PAIR_NAMES = tuple(f"{CHANNELS[a]}_{CHANNELS[b]}" for a, b in PAIRS)

BAND_EDGES_HZ = (0, 0.3, 0.6, 1, 1.5, 2, 2.5, 3.2, 4, 5, 6.5, 8)
LAG_EDGES_MS = (150, 400, 800, 1500, 3000)


def distribution(signals: Array) -> Iterator[Block]:
    yield "mean", CHANNELS[:4], signals[:, :4].mean(axis=-1)
    level = percentiles(signals, (0, 10, 25, 50, 75, 90, 100))
    for percent, values in level.items():
        yield f"p{percent}", CHANNELS, values
    yield "std", CHANNELS, log_size(signals.std(axis=-1))
    yield "iqr", CHANNELS, log_size(level[75] - level[25])
    yield "rise", CHANNELS, log_size(level[100] - level[50])
    yield "dip", CHANNELS, log_size(level[50] - level[0])
    yield from shape("", standardised(signals))


def jerk(signals: Array, rate: float) -> Iterator[Block]:
    change = slope(signals, rate) * 0.05  # per 50 ms, so that NOISE suits it too
    for percent, values in percentiles(np.abs(change), (10, 50, 90)).items():
        yield f"jerk_p{percent}", CHANNELS, log_size(values)
    yield "jerk_std", CHANNELS, log_size(change.std(axis=-1))
    yield "jerk_rising", CHANNELS, np.tanh(change / (2 * NOISE)).mean(axis=-1)
    yield from shape("jerk_", standardised(change))


def bands(signals: Array, rate: float) -> Iterator[Block]:
    samples = signals.shape[-1]
    power = np.abs(_spectrum(signals)) ** 2
    hertz = np.arange(samples + 1) * rate / (2 * samples)
    for low, high in pairwise(BAND_EDGES_HZ):
        start, stop = np.searchsorted(hertz, (low, high))
        name = f"band_{low}_{high}hz".replace(".", "p")
        yield name, CHANNELS, log_size(np.sqrt(2 * power[..., start:stop].sum(axis=-1)))


@linear
def _spectrum(signals: Array) -> Waves:
    samples = signals.shape[-1]
    taper = np.sin(np.pi * (np.arange(samples) + 0.5) / samples)
    return np.asarray(fft.rfft(centred(signals) * taper, 2 * samples) / samples)


def rhythm(movement: Array, rate: float) -> Iterator[Block]:
    samples = movement.shape[-1]
    spectrum = fft.rfft(movement, 2 * fft.next_fast_len(samples, real=True))
    # Lags run from 0 to `samples`, where nothing overlaps any more and the value is zero.
    auto = fft.irfft(np.abs(spectrum) ** 2)[..., : samples + 1] / samples

    def lag(milliseconds: int) -> int:
        return min(round(milliseconds * rate / 1000), samples)

    for ms in (100, 200, 300, 400, 500, 700, 1000):
        yield f"auto_{ms}ms", CHANNELS, auto[..., lag(ms)]
    for low, high in pairwise(LAG_EDGES_MS):
        span = auto[..., lag(low) : lag(high) + 1]
        yield f"auto_max_{low}_{high}ms", CHANNELS, span.max(axis=-1)
        yield f"auto_min_{low}_{high}ms", CHANNELS, span.min(axis=-1)
    yield "corr", PAIR_NAMES, cross_products(movement, movement)[:, FIRST, SECOND]
    for ms in (100, 200):
        later, earlier = movement[..., lag(ms) :], movement[..., : samples - lag(ms)]
        cross = later @ earlier.swapaxes(1, 2) / samples
        yield f"lags_{ms}ms", PAIR_NAMES, cross[:, FIRST, SECOND]
        yield f"leads_{ms}ms", PAIR_NAMES, cross[:, SECOND, FIRST]


def scale(name: str, part: Array, rate: float) -> Iterator[Block]:
    """Describe the part of the signals that lies in one broad range of frequencies."""
    scores = standardised(part)
    slopes = standardised(slope(scores, rate))
    yield f"{name}_corr", PAIR_NAMES, cross_products(scores, scores)[:, FIRST, SECOND]
    yield f"{name}_phase", PAIR_NAMES, cross_products(scores, slopes)[:, FIRST, SECOND]

    covariance = cross_products(part[:, :3], part[:, :3])
    variances = np.linalg.eigvalsh(covariance).astype(np.float64)
    yield f"{name}_std", ("minor", "middle", "major"), log_size(root(variances))
    if name == "drift":
        return

    power = low_pass(part[:, :5] ** 2, rate, 1.0)
    for percent, values in percentiles(root(power), (10, 50, 90)).items():
        yield f"{name}_envelope_p{percent}", CHANNELS[:5], log_size(values)
    effort = log_size(root(power[:, :3].sum(axis=1, keepdims=True)))
    for step, centre in enumerate(np.geomspace(0.03, 8, 8), start=1):
        yield f"{name}_level{step}", ["effort"], np.sqrt(near(effort, np.log(centre), 0.6))
    flicker = effort - low_pass(effort, rate, 0.4)
    yield f"{name}_flicker", ["effort"], log_size(flicker.std(axis=-1))


def shape(prefix: str, scores: Array) -> Iterator[Block]:
    squares = scores * scores
    yield f"{prefix}skew", CHANNELS, np.arcsinh(mean_product(squares, scores))
    yield f"{prefix}kurtosis", CHANNELS, np.log1p(mean_product(squares, squares))
