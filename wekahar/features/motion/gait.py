"""The shape of a step, in directions that do not depend on how the device is worn."""

from collections.abc import Iterator

import numpy as np
lazy from scipy import fft

from wekahar.features.motion.channels import bands, jerk, shape
from wekahar.features.motion.scales import Scales
from wekahar.features.motion.waves import (
    NOISE,
    Array,
    Statistic,
    along,
    centred,
    from_cosines,
    from_sines,
    gain,
    linear,
    log_size,
    mean,
    mean_product,
    norm,
    root,
    slope,
    slope_sines,
    spread,
    standardised,
    unit,
)

STEP_HZ = (0.9, 2.4)
IMPACT_HZ = 3.5


def step_shape(signals: Scales, across: Array) -> Iterator[Statistic]:
    """Describe a step by what comes just before and after its bounce.

    `ahead` is the horizontal direction in which movement keeps step with the vertical.
    """
    rate, samples = signals.rate, across.shape[-1]

    def earlier(twice: Array, milliseconds: int) -> Array:
        """A signal delayed and wrapped round, as a view of two copies of it end to end."""
        start = -round(milliseconds * rate / 1000) % samples
        return twice[..., start : start + samples]

    size = np.sqrt(signals.variances[:, -1, 4:5, None] + NOISE**2)
    bounce = signals.offsets[:, 4:5] / size
    smooth = signals.terms[:, 4:5] / size * gain(samples, rate, 3.0)
    body = centred(_ahead_and_aside(across, standardised(from_sines(slope_sines(smooth, rate)))))
    names, scores = ("ahead", "aside"), standardised(body)
    yield from shape("", names, scores)
    yield from bands(names, body, rate)
    yield from jerk(names, slope(body, rate))
    yield Statistic("std", names, log_size(spread(body)))

    ahead, sway = scores[:, :1], standardised(signals.offsets[:, 5:])
    partners = np.concatenate([scores, sway, bounce**2], axis=1)
    bounces, impacts, aheads = (np.tile(each, 2) for each in (bounce, bounce**2, ahead))
    for ms in (-300, -200, -100, -50, 0, 50, 100, 200, 300):
        when = f"{'after' if ms > 0 else 'before'}_{abs(ms)}ms"
        products = np.arcsinh(mean_product(partners, earlier(bounces, ms)))
        yield Statistic(f"bounce_{when}", (*names, "sway", "impact"), products)
        yield Statistic(f"impact_{when}", ["ahead"], mean_product(ahead, earlier(impacts, ms)))
        if ms > 0:
            yield Statistic(f"auto_{ms}ms", ["ahead"], mean_product(ahead, earlier(aheads, ms)))
    for first, second in ((50, 150), (100, 200), (100, 300), (150, 300), (200, 400), (200, 300)):
        triple = mean_product(bounce * earlier(bounces, first), earlier(bounces, second))
        yield Statistic(f"triple_{first}_{second}ms", ["vert"], np.arcsinh(triple))


def step_cycle(signals: Scales, across: Array) -> Iterator[Statistic]:
    """Describe what happens at each phase of a step, however long the step takes.

    The phase is that of the magnitude's part within STEP_HZ. Each signal is then a Fourier series
    in that phase, to which strong steps count for more.
    """
    rate, offsets = signals.rate, signals.offsets
    wave, turning = (_steps(offsets[:, 3:4], rate, power) for power in (0, 1))
    size = np.sqrt(wave.real**2 + wave.imag**2)
    cosine, sine = wave.real / (size + NOISE), wave.imag / (size + NOISE)
    weight = size / (mean(size)[..., None] + NOISE)

    body = _ahead_and_aside(across, -sine * weight)
    sharp = 1 - gain(across.shape[-1], rate, IMPACT_HZ)
    impact = norm(from_cosines(signals.terms[:, :3] * sharp))
    scores = standardised(np.concatenate([offsets[:, 4:5], body, impact, offsets[:, 5:]], axis=1))
    names = ("vert", "ahead", "aside", "impact", "sway")
    even, odd = weight * cosine, weight * sine
    for harmonic in range(1, 5):
        in_step, between = mean_product(scores, even), mean_product(scores, odd)
        yield Statistic(f"cycle{harmonic}_cos", names, in_step)
        yield Statistic(f"cycle{harmonic}_sin", names, between)
        yield Statistic(f"cycle{harmonic}_size", names, np.hypot(in_step, between))
        even, odd = even * cosine - odd * sine, even * sine + odd * cosine

    power = size**2 + NOISE**2
    pace = (turning.real * wave.real + turning.imag * wave.imag) / power
    cadence = mean_product(pace, power) / mean(power)
    wobble = mean_product((pace - cadence[..., None]) ** 2, power) / mean(power)
    yield Statistic("hz", ["step"], cadence)
    yield Statistic("hz_std", ["step"], log_size(root(wobble)))
    yield Statistic("size_std", ["step"], log_size(spread(weight)))


@linear
def _steps(offsets: Array, rate: float, power: int) -> Array:
    """The part within STEP_HZ, with each frequency weighted by a power of itself.

    Without its negative frequencies, a signal is complex, and its angle is its phase.
    """
    samples = offsets.shape[-1]
    to_edge = np.minimum(np.arange(samples), np.arange(samples)[::-1]) / samples
    taper = np.sin(np.pi / 2 * np.minimum(to_edge / 0.075, 1)) ** 2
    hertz = fft.rfftfreq(2 * samples, 1 / rate)
    slower, not_faster = (1 / (1 + (hertz / edge) ** 8) for edge in STEP_HZ)
    gains = 2 * (1 - slower) * not_faster * hertz**power
    steps = fft.rfft(offsets * taper.astype(offsets.dtype), 2 * samples)
    return np.asarray(fft.ifft(steps * gains.astype(offsets.dtype), 2 * samples)[..., :samples])


def _ahead_and_aside(across: Array, beat: Array) -> Array:
    """Split horizontal movement into the direction that keeps step with `beat`, and the rest."""
    heading = unit(10 * mean_product(across, beat)[..., None])
    ahead = along(across, heading)
    return np.concatenate([ahead, norm(across - ahead * heading)], axis=1)
