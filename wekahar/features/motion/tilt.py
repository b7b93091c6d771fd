"""Where the device points, and how it moves once that is taken away."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from wekahar.features.motion.waves import (
    AXES,
    NOISE,
    Array,
    Block,
    centred,
    cross_products,
    log_size,
    low_pass,
    mean_product,
    near,
    norm,
    percentiles,
    root,
    slope,
    standardised,
    unit,
)


def posture(up: Array, shaking: Array, rate: float) -> Iterator[Block]:
    """Describe where `up`, a unit vector, points over time, and what happens there."""
    turning = norm(slope(up, rate))
    for percent, values in percentiles(turning, (10, 25, 50, 75, 90, 100)).items():
        yield f"speed_p{percent}", ["tilt"], log_size(values)
    swing = norm(up - unit(up.mean(axis=-1, keepdims=True)))
    for percent, values in percentiles(swing, (10, 50, 90, 100)).items():
        yield f"swing_p{percent}", ["tilt"], log_size(values)

    for step, centre in enumerate((-0.8, -0.4, 0.0, 0.4, 0.8), start=1):
        yield f"tilt_bin{step}", AXES, near(up, centre, 0.3)
    for signs in product((0, 1), (-1, 0, 1), (-1, 0, 1)):
        if any(signs):
            named = zip(AXES, signs, strict=True)
            name = "_".join(f"{'pos' if s > 0 else 'neg'}_{axis}" for axis, s in named if s)
            closeness = np.exp(8 * (np.array([signs]) / np.linalg.norm(signs) @ up - 1))
            yield name, ["towards"], np.sqrt(closeness.mean(axis=-1))

    effort = root(low_pass(norm(shaking) ** 2, rate, 1.0)) + NOISE
    scores = standardised(up)
    yield "tilt_effort_corr", AXES, (scores * standardised(np.log(effort))).mean(axis=-1)
    moments = {"busy": effort**2, "still": effort**-2, "turning": (turning + NOISE) ** 2}
    for index, axis in enumerate(AXES):
        moments[f"{axis}_high"] = np.exp(2 * scores[:, [index]])
        moments[f"{axis}_low"] = np.exp(-2 * scores[:, [index]])
    for name, weights in moments.items():
        yield f"tilt_when_{name}", AXES, mean_product(up, weights) / weights.mean(axis=-1)


def levelled(name: str, part: Array, gravity: Array, rate: float) -> Iterator[Block]:
    """Describe a part of the movement as a device would see it whose x axis pointed up.

    A half turn about the line between x and `gravity` swaps the two. The mean of x is never
    negative, so that line always exists.
    """
    middle = unit(gravity) + np.array([[1], [0], [0]])
    middle /= norm(middle)
    level = (2 * middle @ middle.swapaxes(1, 2) - np.eye(3)) @ part
    scores, first, second = standardised(level), [0, 0, 1], [1, 2, 2]
    slopes = standardised(slope(scores, rate))
    pairs = ("up_flat1", "up_flat2", "flat1_flat2")
    yield f"{name}_corr", pairs, cross_products(scores, scores)[:, first, second]
    yield f"{name}_phase", pairs, cross_products(scores, slopes)[:, first, second]
    sizes = np.log(level.var(axis=-1) + NOISE**2) / 2
    yield f"{name}_share", ("up", "flat1", "flat2"), centred(sizes)
