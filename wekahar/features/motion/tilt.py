"""Where the device points, and how it moves once that is taken away."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from wekahar.features.motion.scales import SCALES, Scales, correlation, diagonal, phase
from wekahar.features.motion.waves import (
    AXES,
    NOISE,
    Statistic,
    along,
    centred,
    log_size,
    low_pass,
    mean,
    mean_product,
    near,
    norm,
    percentiles,
    root,
    slope,
    standardised,
    unit,
)

# Half of the directions to a cube's faces, edges and corners: x is never negative on average.
SIGNS = [signs for signs in product((0, 1), (-1, 0, 1), (-1, 0, 1)) if any(signs)]
DIRECTIONS = (SIGNS / np.linalg.norm(SIGNS, axis=1, keepdims=True)).astype(np.float32)
DIRECTION_NAMES = [
    "_".join(
        f"{'pos' if s > 0 else 'neg'}_{axis}" for axis, s in zip(AXES, signs, strict=True) if s
    )
    for signs in SIGNS
]


def posture(signals: Scales) -> Iterator[Statistic]:
    """Describe where the unit vector along gravity points over time, and what happens there."""
    xyz, rate = signals.parts[:, :, :3], signals.rate
    up = unit(signals.means[:, :3, None] + (xyz[:, 0] + xyz[:, 1]))
    turning = norm(slope(centred(up), rate))
    for percent, values in percentiles(turning, (10, 25, 50, 75, 90, 100)).items():
        yield Statistic(f"speed_p{percent}", ["tilt"], log_size(values))
    swing = norm(up - unit(mean(up)[..., None]))
    for percent, values in percentiles(swing, (10, 50, 90, 100)).items():
        yield Statistic(f"swing_p{percent}", ["tilt"], log_size(values))

    for step, centre in enumerate((-0.8, -0.4, 0.0, 0.4, 0.8), start=1):
        yield Statistic(f"tilt_bin{step}", AXES, near(up, centre, 0.3))
    cosine = (8 * DIRECTIONS) @ up
    closeness = np.sqrt(mean(np.exp(cosine, out=cosine))) * float(np.exp(-4))
    for index, name in enumerate(DIRECTION_NAMES):
        yield Statistic(name, ["towards"], closeness[:, index, None])

    shaking = xyz[:, 3] + xyz[:, 4]
    effort = root(low_pass(along(shaking, shaking), rate, 1.0)) + NOISE
    scores = standardised(up)
    yield Statistic("tilt_effort_corr", AXES, mean_product(scores, standardised(np.log(effort))))
    moments = {"busy": effort**2, "still": 1 / effort**2, "turning": (turning + NOISE) ** 2}
    # The cap is reached only in windows of thousands of samples, and prevents an overflow.
    high = np.exp(np.clip(2 * scores, -70, 70))
    for index, axis in enumerate(AXES):
        moments[f"{axis}_high"] = high[:, index, None]
        moments[f"{axis}_low"] = 1 / high[:, index, None]
    for name, weights in moments.items():
        yield Statistic(f"tilt_when_{name}", AXES, mean_product(up, weights) / mean(weights))


def levelled(signals: Scales) -> Iterator[Statistic]:
    """Describe each scale of the movement as a device would see it whose x axis pointed up.

    A half turn about the line between x and gravity swaps the two. The mean of x is never
    negative, so that line always exists.
    """
    middle = unit(signals.means[:, :3, None].astype(float)) + np.array([[1], [0], [0]])
    middle /= norm(middle)
    turn = 2 * middle * middle.swapaxes(1, 2) - np.eye(3)
    # Turning both signals of a product is one linear map of a 3 by 3 matrix's nine entries.
    both = (turn[:, :, None, :, None] * turn[:, None, :, None, :]).reshape(-1, 9, 9)
    covariances, of_slopes, with_slopes = (
        (each.reshape(-1, len(SCALES), 9) @ both).reshape(each.shape)
        for each in (*signals.xyz_covariances, signals.xyz_with_slopes)
    )
    variances, first, second = diagonal(covariances), [0, 0, 1], [1, 2, 2]
    sizes = variances[..., first], variances[..., second]
    corr = correlation(covariances[..., first, second], *sizes)
    phases = phase(with_slopes[..., first, second], *sizes, diagonal(of_slopes)[..., second])
    shares = centred(np.log(variances + NOISE**2) / 2)
    pairs = ("up_flat1", "up_flat2", "flat1_flat2")
    for index, name in enumerate(SCALES):
        yield Statistic(f"{name}_corr", pairs, corr[:, index])
        yield Statistic(f"{name}_phase", pairs, phases[:, index])
        yield Statistic(f"{name}_share", ("up", "flat1", "flat2"), shares[:, index])
