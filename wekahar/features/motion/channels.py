"""Level, spread and rhythm of each channel, and how channels move together."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
lazy from scipy import fft

from wekahar.features.motion.scales import CHANNELS, SCALES, Scales, correlation, phase
from wekahar.features.motion.waves import (
    NOISE,
    Array,
    Statistic,
    centred,
    hertz,
    linear,
    log_size,
    low_pass,
    mean,
    mean_product,
    near,
    percentiles,
    root,
    spread,
    standardised,
)

PAIRS = ((0, 1), (0, 2), (1, 2), (0, 4), (1, 4), (2, 4), (4, 5))
FIRST, SECOND = np.array(PAIRS).T
PAIR_NAMES = tuple(f"{CHANNELS[a]}_{CHANNELS[b]}" for a, b in PAIRS)

BAND_EDGES_HZ = (0, 0.3, 0.6, 1, 1.5, 2, 2.5, 3.2, 4, 5, 6.5, 8)
LAG_EDGES_MS = (150, 400, 800, 1500, 3000)
EFFORT_LEVELS = np.log(np.geomspace(0.03, 8, 8)).tolist()


def distribution(signals: Scales) -> Iterator[Statistic]:
    yield Statistic("mean", CHANNELS[:4], signals.means[:, :4])
    level = percentiles(signals.offsets, (0, 10, 25, 50, 75, 90, 100))
    for percent, values in level.items():
        yield Statistic(f"p{percent}", CHANNELS, values + signals.means)
    yield Statistic("std", CHANNELS, log_size(np.sqrt(signals.variances[:, -1])))
    yield Statistic("iqr", CHANNELS, log_size(level[75] - level[25]))
    yield Statistic("rise", CHANNELS, log_size(level[100] - level[50]))
    yield Statistic("dip", CHANNELS, log_size(level[50] - level[0]))
    yield from shape("", CHANNELS, standardised(signals.offsets))


def jerk(names: Sequence[str], slopes: Array) -> Iterator[Statistic]:
    change = slopes * 0.05  # per 50 ms, so that NOISE suits it too
    for percent, values in percentiles(np.abs(change), (10, 50, 90)).items():
        yield Statistic(f"jerk_p{percent}", names, log_size(values))
    yield Statistic("jerk_std", names, log_size(spread(change)))
    yield Statistic("jerk_rising", names, mean(np.tanh(change / (2 * NOISE))))
    yield from shape("jerk_", names, standardised(change))


def bands(names: Sequence[str], offsets: Array, rate: float) -> Iterator[Statistic]:
    samples = offsets.shape[-1]
    edges = np.searchsorted(np.append(hertz(samples, rate), rate / 2), BAND_EDGES_HZ)
    parts = _spectrum(offsets, int(edges[-1])).view(np.float32)  # real and imaginary, in turn
    for (low, high), (start, stop) in zip(pairwise(BAND_EDGES_HZ), pairwise(edges), strict=True):
        band = parts[..., 2 * start : 2 * stop]
        name = f"band_{low}_{high}hz".replace(".", "p")
        yield Statistic(name, names, log_size(np.sqrt(2 * np.vecdot(band, band))))


@linear
def _spectrum(offsets: Array, bins: int) -> Array:
    samples = offsets.shape[-1]
    taper = np.sin(np.pi * (np.arange(samples) + 0.5) / samples) / samples
    return np.asarray(fft.rfft(offsets * taper.astype(offsets.dtype), 2 * samples)[..., :bins])


def rhythm(signals: Scales) -> Iterator[Statistic]:
    movement = standardised(signals.offsets - signals.parts[:, 0])
    samples = movement.shape[-1]

    def lag(milliseconds: int) -> int:
        return min(round(milliseconds * signals.rate / 1000), samples)

    # Padding by the longest lag keeps the ends from meeting. At a lag of `samples` all is zero.
    length = fft.next_fast_len(samples + lag(LAG_EDGES_MS[-1]) + 1, real=True)
    spectrum = fft.rfft(movement, length)
    auto = fft.irfft(spectrum.real**2 + spectrum.imag**2, length)[..., : lag(LAG_EDGES_MS[-1]) + 1]
    by_lag = np.ascontiguousarray(np.moveaxis(auto, -1, 0)) / samples
    by_lag[samples:] = 0
    for ms in (100, 200, 300, 400, 500, 700, 1000):
        yield Statistic(f"auto_{ms}ms", CHANNELS, by_lag[lag(ms)])
    for low, high in pairwise(LAG_EDGES_MS):
        span = by_lag[lag(low) : lag(high) + 1]
        yield Statistic(f"auto_max_{low}_{high}ms", CHANNELS, span.max(axis=0))
        yield Statistic(f"auto_min_{low}_{high}ms", CHANNELS, span.min(axis=0))

    first, second = movement.take(FIRST, axis=1), movement.take(SECOND, axis=1)
    yield Statistic("corr", PAIR_NAMES, mean_product(first, second))
    for ms in (100, 200):
        later, earlier = slice(lag(ms), None), slice(samples - lag(ms))
        for name, (a, b) in {"lags": (later, earlier), "leads": (earlier, later)}.items():
            products = np.vecdot(first[..., a], second[..., b]) / samples
            yield Statistic(f"{name}_{ms}ms", PAIR_NAMES, products)


def each_scale(signals: Scales) -> Iterator[Statistic]:
    """Describe coordination, principal axes and bursts in each range of frequencies."""
    rate, (covariances, _) = signals.rate, signals.xyz_covariances
    parts, slopes = signals.parts[:, :-1], signals.slopes[:, :-1]
    sizes = signals.variances[:, :-1, FIRST], signals.variances[:, :-1, SECOND]
    corr = correlation(_paired(covariances[:, :-1], parts, parts), *sizes)
    with_slopes = _paired(signals.xyz_with_slopes[:, :-1], parts, slopes)
    phases = phase(with_slopes, *sizes, signals.slope_variances[:, :-1, SECOND])
    principal = log_size(root(np.linalg.eigvalsh(covariances[:, :-1])))

    # Drift is too slow to come in bursts.
    power = low_pass(np.square(signals.parts[:, 1:-1, :5]), rate, 1.0)
    envelope = {p: log_size(each) for p, each in percentiles(power, (10, 50, 90), root).items()}
    effort = log_size(root(power[:, :, 0] + power[:, :, 1] + power[:, :, 2]))
    levels = [np.sqrt(near(effort, centre, 0.6)) for centre in EFFORT_LEVELS]
    offsets = centred(effort)
    flicker = log_size(spread(offsets - low_pass(offsets.copy(), rate, 0.4)))

    for index, name in enumerate(SCALES[:-1]):
        yield Statistic(f"{name}_corr", PAIR_NAMES, corr[:, index])
        yield Statistic(f"{name}_phase", PAIR_NAMES, phases[:, index])
        yield Statistic(f"{name}_std", ("minor", "middle", "major"), principal[:, index])
        if name == "drift":
            continue
        for percent, values in envelope.items():
            yield Statistic(f"{name}_envelope_p{percent}", CHANNELS[:5], values[:, index - 1])
        for step, values in enumerate(levels, start=1):
            yield Statistic(f"{name}_level{step}", ["effort"], values[:, index - 1, None])
        yield Statistic(f"{name}_flicker", ["effort"], flicker[:, index - 1, None])


def _paired(of_xyz: Array, first: Array, second: Array) -> Array:
    """The mean product for each of PAIRS, of which those among x, y and z are known."""
    products = [
        of_xyz[..., a, b] if b < 3 else mean_product(first[:, :, a], second[:, :, b])
        for a, b in PAIRS
    ]
    return np.stack(products, axis=-1)


def shape(prefix: str, names: Sequence[str], scores: Array) -> Iterator[Statistic]:
    squares = scores * scores
    yield Statistic(f"{prefix}skew", names, np.arcsinh(mean_product(squares, scores)))
    yield Statistic(f"{prefix}kurtosis", names, np.log1p(mean_product(squares, squares)))
