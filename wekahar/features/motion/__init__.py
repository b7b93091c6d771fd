"""The `motion` feature set: posture, intensity, rhythm and coordination of a window.

Every setting is in seconds, hertz or m/s². Sizes are taken as logarithms and heavy tails are
compressed, because the default classifier is linear. docs/motion.md lists the columns.
"""

from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np
from scipy import fft

from wekahar.features.motion.channels import bands, distribution, jerk, rhythm, scale
from wekahar.features.motion.gait import step_cycle, step_shape
from wekahar.features.motion.tilt import levelled, posture
from wekahar.features.motion.waves import (
    AXES,
    Array,
    Block,
    along,
    centred,
    low_pass,
    norm,
    standardised,
    unit,
)

LIMIT = 1e6  # m/s²: far beyond any sensor, and low enough that no power overflows
TOP_HZ = 7.5  # above this, a signal says more about the device and its resampling than the wearer
WORKING_HZ = 50
SCALES = ("drift", "slow", "mid", "fast", "buzz")
SCALE_EDGES_HZ = (0.4, 1.2, 3.0, 5.5)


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
    xyz = low_pass(xyz, rate, min(TOP_HZ, 0.4 * rate), 12)
    if rate > 1.2 * WORKING_HZ:  # What is left needs fewer samples, and they cost less.
        kept = max(2, round(xyz.shape[-1] * WORKING_HZ / rate))
        share = kept / xyz.shape[-1]
        xyz, rate = fft.idct(fft.dct(xyz), n=kept) * share, rate * share

    gravity = low_pass(xyz, rate, SCALE_EDGES_HZ[0])
    up = unit(gravity)
    vertical = along(xyz - gravity, up)
    across = xyz - gravity - vertical * up
    signals = np.concatenate([xyz, norm(xyz), vertical, norm(across)], axis=1)

    smoothed = [low_pass(signals, rate, edge) for edge in SCALE_EDGES_HZ]
    parts = [centred(smoothed[0]), *(b - a for a, b in pairwise([*smoothed, signals]))]
    scales, mean = dict(zip(SCALES, parts, strict=True)), xyz.mean(axis=-1, keepdims=True)
    movement = standardised(signals - smoothed[0])

    blocks: Iterator[Block] = chain(
        [("signed_mean", ["x"], x_mean)],
        distribution(signals),
        jerk(signals, rate),
        bands(signals, rate),
        rhythm(movement, rate),
        step_shape(vertical, across, rate),
        *(scale(name, part, rate) for name, part in scales.items()),
        posture(unit(smoothed[1][:, :3]), signals[:, :3] - smoothed[2][:, :3], rate),
        step_cycle(xyz, vertical, across, rate),
        *(
            levelled(name, part[:, :3], mean, rate)
            for name, part in (scales | {"all": xyz}).items()
        ),
    )
    absent = set(AXES) - set(axes)
    return {
        f"{channel}_{statistic}": column
        for statistic, channels, values in blocks
        for channel, column in zip(channels, values.T, strict=True)
        if absent.isdisjoint(f"{channel}_{statistic}".split("_"))
    }
