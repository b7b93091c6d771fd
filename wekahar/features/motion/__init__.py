"""The `motion` feature set: posture, intensity, rhythm and coordination of a window.

Every setting is in seconds, hertz or m/s². Sizes are taken as logarithms and heavy tails are
compressed, because the default classifier is linear. docs/motion.md lists the columns.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, product

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Array = NDArray[np.float64]
# A statistic's name, the channels that it describes, and its values: (windows, channels).
Block = tuple[str, Sequence[str], Array]

AXES = ("x", "y", "z")
CHANNELS = (*AXES, "mag", "vert", "horiz")
PAIRS = ((0, 1), (0, 2), (1, 2), (0, 4), (1, 4), (2, 4), (4, 5))
FIRST, SECOND = np.array(PAIRS).T
PAIR_NAMES = tuple(f"{CHANNELS[a]}_{CHANNELS[b]}" for a, b in PAIRS)

NOISE = 0.01  # m/s²: about a sensor's noise, below which sizes are not told apart
LIMIT = 1e6  # m/s²: far beyond any sensor, and low enough that no power overflows
TOP_HZ = 7.5  # above this, a signal says more about the device and its resampling than the wearer
WORKING_HZ = 50
SCALES = ("drift", "slow", "mid", "fast", "buzz")
SCALE_EDGES_HZ = (0.4, 1.2, 3.0, 5.5)
BAND_EDGES_HZ = (0, 0.3, 0.6, 1, 1.5, 2, 2.5, 3.2, 4, 5, 6.5, 8)
LAG_EDGES_MS = (150, 400, 800, 1500, 3000)


def motion(windows: Array, rate: float, axes: str) -> dict[str, Array]:
    """Describe each window by named columns, whose names depend on `axes` alone.

    `windows` has shape (n, len(axes), samples), in m/s² with gravity, sampled at `rate` Hz.
    An axis that is not in `axes` counts as zeros, and its own columns are left out.
    """
    xyz = np.zeros((len(windows), 3, windows.shape[-1]))
    xyz[:, [AXES.index(axis) for axis in axes]] = np.clip(windows, -LIMIT, LIMIT)

    # Left and right wrists see mirror images in x, so both are brought to one side.
    x_mean = xyz[:, :1].mean(axis=-1)
    xyz[:, 0] *= np.where(x_mean < 0, -1, 1)
    xyz = _low_pass(xyz, rate, min(TOP_HZ, 0.4 * rate), order=12)
    if rate > 1.2 * WORKING_HZ:  # What is left needs fewer samples, and they cost less.
        kept = max(2, round(xyz.shape[-1] * WORKING_HZ / rate))
        share = kept / xyz.shape[-1]
        xyz, rate = fft.idct(fft.dct(xyz), n=kept) * share, rate * share

    gravity = _low_pass(xyz, rate, SCALE_EDGES_HZ[0])
    up = _unit(gravity)
    vertical = ((xyz - gravity) * up).sum(axis=1, keepdims=True)
    across = xyz - gravity - vertical * up
    signals = np.concatenate([xyz, _norm(xyz), vertical, _norm(across)], axis=1)

    smoothed = [_low_pass(signals, rate, edge) for edge in SCALE_EDGES_HZ]
    scales = [_centre(smoothed[0]), *(b - a for a, b in pairwise([*smoothed, signals]))]
    movement = _standardise(signals - smoothed[0])

    blocks: Iterator[Block] = chain(
        [("signed_mean", ["x"], x_mean)],
        _distribution(signals),
        _jerk(signals, rate),
        _spectrum(signals, rate),
        _rhythm(movement, rate),
        _gait(vertical, across, rate),
        *(_scale(name, part, rate) for name, part in zip(SCALES, scales, strict=True)),
        _posture(_unit(smoothed[1][:, :3]), signals[:, :3] - smoothed[2][:, :3], rate),
    )
    absent = set(AXES) - set(axes)
    return {
        f"{channel}_{statistic}": column
        for statistic, channels, values in blocks
        for channel, column in zip(channels, values.T, strict=True)
        if absent.isdisjoint(f"{channel}_{statistic}".split("_"))
    }


def _distribution(signals: Array) -> Iterator[Block]:
    yield "mean", CHANNELS[:4], signals[:, :4].mean(axis=-1)
    level = _percentiles(signals, (0, 10, 25, 50, 75, 90, 100))
    for percent, values in level.items():
        yield f"p{percent}", CHANNELS, values
    yield "std", CHANNELS, _log(signals.std(axis=-1))
    yield "iqr", CHANNELS, _log(level[75] - level[25])
    yield "rise", CHANNELS, _log(level[100] - level[50])
    yield "dip", CHANNELS, _log(level[50] - level[0])
    yield from _shape("", _standardise(signals))


def _jerk(signals: Array, rate: float) -> Iterator[Block]:
    change = _slope(signals, rate) * 0.05  # per 50 ms, so that NOISE suits it too
    for percent, values in _percentiles(np.abs(change), (10, 50, 90)).items():
        yield f"jerk_p{percent}", CHANNELS, _log(values)
    yield "jerk_std", CHANNELS, _log(change.std(axis=-1))
    yield "jerk_rising", CHANNELS, np.tanh(change / (2 * NOISE)).mean(axis=-1)
    yield from _shape("jerk_", _standardise(change))


def _spectrum(signals: Array, rate: float) -> Iterator[Block]:
    samples = signals.shape[-1]
    taper = np.sin(np.pi * (np.arange(samples) + 0.5) / samples)
    power = np.abs(fft.rfft(_centre(signals) * taper, 2 * samples) / samples) ** 2
    hertz = np.arange(samples + 1) * rate / (2 * samples)
    for low, high in pairwise(BAND_EDGES_HZ):
        start, stop = np.searchsorted(hertz, (low, high))
        name = f"band_{low}_{high}hz".replace(".", "p")
        yield name, CHANNELS, _log(np.sqrt(2 * power[..., start:stop].sum(axis=-1)))


def _rhythm(movement: Array, rate: float) -> Iterator[Block]:
    samples = movement.shape[-1]
    spectrum = fft.rfft(movement, 2 * samples)
    # Lags run from 0 to `samples`, where nothing overlaps any more and the value is zero.
    auto = fft.irfft(np.abs(spectrum) ** 2)[..., : samples + 1] / samples
    cross = fft.irfft(spectrum[:, FIRST] * spectrum[:, SECOND].conj()) / samples

    def lag(milliseconds: int) -> int:
        return min(round(milliseconds * rate / 1000), samples)

    for ms in (100, 200, 300, 400, 500, 700, 1000):
        yield f"auto_{ms}ms", CHANNELS, auto[..., lag(ms)]
    for low, high in pairwise(LAG_EDGES_MS):
        span = auto[..., lag(low) : lag(high) + 1]
        yield f"auto_max_{low}_{high}ms", CHANNELS, span.max(axis=-1)
        yield f"auto_min_{low}_{high}ms", CHANNELS, span.min(axis=-1)
    yield "corr", PAIR_NAMES, cross[..., 0]
    for ms in (100, 200):
        yield f"lags_{ms}ms", PAIR_NAMES, cross[..., lag(ms)]
        yield f"leads_{ms}ms", PAIR_NAMES, cross[..., -lag(ms)]


def _gait(vertical: Array, across: Array, rate: float) -> Iterator[Block]:
    """Describe the shape of a step, in directions that do not depend on how the device is worn.

    `ahead` is the horizontal direction in which movement keeps step with the vertical.
    """

    def earlier(signal: Array, milliseconds: int) -> Array:
        return np.roll(signal, round(milliseconds * rate / 1000), axis=-1)

    bounce = _standardise(vertical)
    pace = _standardise(_slope(_low_pass(bounce, rate, 3.0), rate))
    heading = _unit(10 * (across * pace).mean(axis=-1, keepdims=True))
    ahead = (across * heading).sum(axis=1, keepdims=True)
    body = np.concatenate([ahead, _norm(across - ahead * heading)], axis=1)
    names = ("ahead", "aside")
    scores = _standardise(body)
    for name, _, values in chain(_shape("", scores), _spectrum(body, rate), _jerk(body, rate)):
        yield name, names, values
    yield "std", names, _log(body.std(axis=-1))

    sway = _standardise(_norm(across))
    partners = np.concatenate([scores, sway, bounce**2], axis=1)
    for ms in (-300, -200, -100, -50, 0, 50, 100, 200, 300):
        when, shifted = f"{'after' if ms > 0 else 'before'}_{abs(ms)}ms", earlier(bounce, ms)
        products = np.arcsinh((partners * shifted).mean(axis=-1))
        yield f"bounce_{when}", (*names, "sway", "impact"), products
        yield f"impact_{when}", names[:1], (scores[:, :1] * shifted**2).mean(axis=-1)
        if ms > 0:
            yield f"auto_{ms}ms", names[:1], (scores * earlier(scores, ms))[:, :1].mean(axis=-1)
    for first, second in ((50, 150), (100, 200), (100, 300), (150, 300), (200, 400), (200, 300)):
        triple = bounce * earlier(bounce, first) * earlier(bounce, second)
        yield f"triple_{first}_{second}ms", ["vert"], np.arcsinh(triple.mean(axis=-1))


def _scale(name: str, part: Array, rate: float) -> Iterator[Block]:
    """Describe the part of the signals that lies in one broad range of frequencies."""
    scores = _standardise(part)
    slopes = _standardise(_slope(scores, rate))
    yield f"{name}_corr", PAIR_NAMES, (scores[:, FIRST] * scores[:, SECOND]).mean(axis=-1)
    yield f"{name}_phase", PAIR_NAMES, (scores[:, FIRST] * slopes[:, SECOND]).mean(axis=-1)

    covariance = (part[:, :3, None] * part[:, None, :3]).mean(axis=-1)
    variances = np.linalg.eigvalsh(covariance).astype(np.float64)
    yield f"{name}_std", ("minor", "middle", "major"), _log(_root(variances))
    if name == "drift":
        return

    power = _low_pass(part[:, :5] ** 2, rate, 1.0)
    for percent, values in _percentiles(_root(power), (10, 50, 90)).items():
        yield f"{name}_envelope_p{percent}", CHANNELS[:5], _log(values)
    effort = _log(_root(power[:, :3].sum(axis=1, keepdims=True)))
    for step, centre in enumerate(np.geomspace(0.03, 8, 8), start=1):
        yield f"{name}_level{step}", ["effort"], np.sqrt(_near(effort, np.log(centre), 0.6))
    yield f"{name}_flicker", ["effort"], _log((effort - _low_pass(effort, rate, 0.4)).std(axis=-1))


def _posture(up: Array, shaking: Array, rate: float) -> Iterator[Block]:
    """Describe where `up`, a unit vector, points over time, and what happens there."""
    turning = _norm(_slope(up, rate))
    for percent, values in _percentiles(turning, (10, 25, 50, 75, 90, 100)).items():
        yield f"speed_p{percent}", ["tilt"], _log(values)
    swing = _norm(up - _unit(up.mean(axis=-1, keepdims=True)))
    for percent, values in _percentiles(swing, (10, 50, 90, 100)).items():
        yield f"swing_p{percent}", ["tilt"], _log(values)

    for step, centre in enumerate((-0.8, -0.4, 0.0, 0.4, 0.8), start=1):
        yield f"tilt_bin{step}", AXES, _near(up, centre, 0.3)
    for signs in product((0, 1), (-1, 0, 1), (-1, 0, 1)):
        if any(signs):
            named = zip(AXES, signs, strict=True)
            name = "_".join(f"{'pos' if s > 0 else 'neg'}_{axis}" for axis, s in named if s)
            cosine = (up * np.array(signs)[:, None]).sum(axis=1, keepdims=True)
            closeness = np.exp(8 * (cosine / np.linalg.norm(signs) - 1))
            yield name, ["towards"], np.sqrt(closeness.mean(axis=-1))

    effort = _root(_low_pass(_norm(shaking) ** 2, rate, 1.0)) + NOISE
    scores = _standardise(up)
    yield "tilt_effort_corr", AXES, (scores * _standardise(np.log(effort))).mean(axis=-1)
    moments = {"busy": effort**2, "still": effort**-2, "turning": (turning + NOISE) ** 2}
    for index, axis in enumerate(AXES):
        moments[f"{axis}_high"] = np.exp(2 * scores[:, [index]])
        moments[f"{axis}_low"] = np.exp(-2 * scores[:, [index]])
    for name, weights in moments.items():
        yield f"tilt_when_{name}", AXES, (up * weights).sum(axis=-1) / weights.sum(axis=-1)


def _shape(prefix: str, scores: Array) -> Iterator[Block]:
    squares = scores * scores
    yield f"{prefix}skew", CHANNELS, np.arcsinh((squares * scores).mean(axis=-1))
    yield f"{prefix}kurtosis", CHANNELS, np.log1p((squares * squares).mean(axis=-1))


def _low_pass(signals: Array, rate: float, cutoff: float, order: int = 2) -> Array:
    """Filter as a Butterworth filter run both ways would, with mirrored ends."""
    hertz = np.arange(signals.shape[-1]) * rate / (2 * signals.shape[-1])
    return np.asarray(fft.idct(fft.dct(signals) / (1 + (hertz / cutoff) ** (2 * order))))


def _slope(signals: Array, rate: float) -> Array:
    """Differentiate through the spectrum: differences of samples would depend on the rate."""
    samples = signals.shape[-1]
    terms = fft.dct(signals) * (-np.pi * rate * np.arange(samples) / samples)
    return np.asarray(fft.idst(terms[..., 1:], n=samples))


def _percentiles(signals: Array, percents: Sequence[int]) -> dict[int, Array]:
    # NumPy's vectorised sort is quicker than the partitions that `percentile` makes alone.
    return dict(zip(percents, np.percentile(np.sort(signals), percents, axis=-1), strict=True))


def _near(signals: Array, centre: float, width: float) -> Array:
    """Give the share of time spent near `centre`: a histogram's bin with soft edges."""
    return np.asarray(np.exp(-(((signals - centre) / width) ** 2)).mean(axis=-1))


def _centre(signals: Array) -> Array:
    return np.asarray(signals - signals.mean(axis=-1, keepdims=True))


def _standardise(signals: Array) -> Array:
    centred = _centre(signals)
    return np.asarray(centred / np.sqrt((centred**2).mean(axis=-1, keepdims=True) + NOISE**2))


def _norm(vectors: Array) -> Array:
    return np.asarray(np.sqrt((vectors**2).sum(axis=1, keepdims=True)))


def _unit(vectors: Array) -> Array:
    return vectors / (_norm(vectors) + NOISE)


def _root(power: Array) -> Array:
    return np.sqrt(np.maximum(power, 0))


def _log(sizes: Array) -> Array:
    return np.log(sizes + NOISE)
