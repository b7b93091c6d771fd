"""Altered copies of windows, to add to training rows and never to test rows."""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from wekahar.header import Floats

# Each is a standard deviation: of a turn about each axis, or of the logarithm of a factor.
TURN_DEGREES, SLIP_DEGREES = 20, 6
TEMPO_SPREAD, SIZE_SPREAD = 0.12, 0.4
VIGOROUS = 1.5  # m/s²


def copies(windows: Floats) -> list[Floats]:
    """Two copies of windows of shape (n, 3, samples): as from another device, and another person.

    A copy is turned and scaled only as far as it moves, since a still window has little but its
    tilt to go by. The blur stands for interpolation, and for a device's own filter.
    """
    random, count = np.random.default_rng(0), len(windows)
    vigour = np.tanh(np.sqrt(windows.var(axis=-1).sum(axis=1, keepdims=True)) / VIGOROUS)
    turns = random.normal(0, TURN_DEGREES, (2, count, 3)) * vigour
    slip = random.normal(0, SLIP_DEGREES, (count, 3))
    speeds = np.exp(random.normal(0, TEMPO_SPREAD, count))
    sizes = np.exp(random.normal(0, SIZE_SPREAD, (count, 1)) * vigour)

    blurred = ndimage.convolve1d(windows, [0.25, 0.5, 0.25], axis=-1, mode="nearest")
    moved = retimed(windows, speeds)
    mean = moved.mean(axis=-1, keepdims=True)
    moved = mean + (moved - mean) * sizes[..., None]
    return [turned(blurred, turns[0] + slip), turned(moved, turns[1])]


def retimed(windows: Floats, speeds: Floats) -> Floats:
    """Each window played at its own speed about its middle, mirrored past its ends."""
    last = windows.shape[-1] - 1
    places = (np.arange(last + 1) - last / 2) * speeds[:, None, None] + last / 2
    places = last - np.abs(last - np.abs(places))
    before = np.clip(places.astype(int), 0, last - 1)
    low, high = (np.take_along_axis(windows, index, axis=-1) for index in (before, before + 1))
    return np.asarray(low + (high - low) * (places - before))


def turned(windows: Floats, degrees: Floats) -> Floats:
    """Each window turned by its own rotation vector."""
    return np.asarray(Rotation.from_rotvec(degrees, degrees=True).as_matrix() @ windows)
