"""The shape of a step, in directions that do not depend on how the device is worn."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy import fft

from wekahar.features.motion.channels import bands, jerk, shape
from wekahar.features.motion.waves import (
    NOISE,
    Array,
    Block,
    Waves,
    along,
    centred,
    linear,
    log_size,
    low_pass,
    mean_product,
    norm,
    root,
    slope,
    standardised,
    unit,
)

STEP_HZ = (0.9, 2.4)
IMPACT_HZ = 3.5


def step_shape(vertical: Array, across: Array, rate: float) -> Iterator[Block]:
    """Describe a step by what comes just before and after its bounce.

    `ahead` is the horizontal direction in which movement keeps step with the vertical.
    """

    def earlier(signal: Array, milliseconds: int) -> Array:
        return np.roll(signal, round(milliseconds * rate / 1000), axis=-1)

    bounce = standardised(vertical)
    pace = standardised(slope(low_pass(bounce, rate, 3.0), rate))
    body = _ahead_and_aside(across, pace)
    names = ("ahead", "aside")
    scores = standardised(body)
    for name, _, values in chain(shape("", scores), bands(body, rate), jerk(body, rate)):
        yield name, names, values
    yield "std", names, log_size(body.std(axis=-1))

    sway = standardised(norm(across))
    partners = np.concatenate([scores, sway, bounce**2], axis=1)
    for ms in (-300, -200, -100, -50, 0, 50, 100, 200, 300):
        when, shifted = f"{'after' if ms > 0 else 'before'}_{abs(ms)}ms", earlier(bounce, ms)
        products = np.arcsinh(mean_product(partners, shifted))
        yield f"bounce_{when}", (*names, "sway", "impact"), products
        yield f"impact_{when}", names[:1], mean_product(scores[:, :1], shifted**2)
        if ms > 0:
            yield f"auto_{ms}ms", names[:1], mean_product(scores, earlier(scores, ms))[:, :1]
    for first, second in ((50, 150), (100, 200), (100, 300), (150, 300), (200, 400), (200, 300)):
        triple = bounce * earlier(bounce, first) * earlier(bounce, second)
        yield f"triple_{first}_{second}ms", ["vert"], np.arcsinh(triple.mean(axis=-1))


def step_cycle(xyz: Array, vertical: Array, across: Array, rate: float) -> Iterator[Block]:
    """Describe what happens at each phase of a step, however long the step takes.

    The phase is that of the magnitude's part within STEP_HZ. Each signal is then a Fourier series
    in that phase, to which strong steps count for more.
    """
    wave, turning = (_steps(norm(xyz), rate, power) for power in (0, 1))
    size = np.abs(wave)
    phase = wave.conj() / (size + NOISE)
    weight = size / (size.mean(axis=-1, keepdims=True) + NOISE)

    body = _ahead_and_aside(across, phase.imag * weight)
    impact = norm(xyz - low_pass(xyz, rate, IMPACT_HZ))
    scores = standardised(np.concatenate([vertical, body, impact, norm(across)], axis=1))
    names, probe = ("vert", "ahead", "aside", "impact", "sway"), weight
    for harmonic in range(1, 5):
        probe = probe * phase
        cosine, sine = (mean_product(scores, part.copy()) for part in (probe.real, -probe.imag))
        yield f"cycle{harmonic}_cos", names, cosine
        yield f"cycle{harmonic}_sin", names, sine
        yield f"cycle{harmonic}_size", names, np.hypot(cosine, sine)

    power = size**2 + NOISE**2
    pace = (turning * wave.conj()).real / power
    cadence = np.average(pace, axis=-1, weights=power)
    wobble = np.average((pace - cadence[..., None]) ** 2, axis=-1, weights=power)
    yield "hz", ["step"], cadence
    yield "hz_std", ["step"], log_size(root(wobble))
    yield "size_std", ["step"], log_size(weight.std(axis=-1))


@linear
def _steps(signals: Array, rate: float, power: int) -> Waves:
    """The part within STEP_HZ, with each frequency weighted by a power of itself.

    Without its negative frequencies, a signal is complex, and its angle is its phase.
    """
    samples = signals.shape[-1]
    to_edge = np.minimum(np.arange(samples), np.arange(samples)[::-1]) / samples
    taper = np.sin(np.pi / 2 * np.minimum(to_edge / 0.075, 1)) ** 2
    hertz = fft.rfftfreq(2 * samples, 1 / rate)
    slower, not_faster = (1 / (1 + (hertz / edge) ** 8) for edge in STEP_HZ)
    steps = fft.rfft(centred(signals) * taper, 2 * samples) * 2 * (1 - slower) * not_faster
    return np.asarray(fft.ifft(steps * hertz**power, 2 * samples)[..., :samples])


def _ahead_and_aside(across: Array, beat: Array) -> Array:
    """Split horizontal movement into the direction that keeps step with `beat`, and the rest."""
    heading = unit(10 * (across * beat).mean(axis=-1, keepdims=True))
    ahead = along(across, heading)
    return np.concatenate([ahead, norm(across - ahead * heading)], axis=1)
