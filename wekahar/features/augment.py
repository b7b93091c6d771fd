"""Altered copies of windows, to add to training rows and never to test rows."""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from wekahar.header import Floats

TURN_DEGREES = 20  # the spread of the turn about each axis
TEMPO_SPREAD = 0.12  # of the logarithm of the speed
VIGOROUS = 1.5  # m/s²


def copies(windows: Floats) -> list[Floats]:
    """Two copies of windows of shape (n, 3, samples): one blurred, one as another might move.

    Interpolation and a device's own filter both dull the highest frequencies, so a model that
    has seen a blurred copy depends less on how a recording was resampled.
    """
    random = np.random.default_rng(0)
    blurred = ndimage.convolve1d(windows, [0.25, 0.5, 0.25], axis=-1, mode="nearest")
    speeds = np.exp(random.normal(0, TEMPO_SPREAD, len(windows)))
    angles = random.normal(0, np.radians(TURN_DEGREES), (len(windows), 3))
    return [blurred, turned(retimed(windows, speeds), angles)]


def retimed(windows: Floats, speeds: Floats) -> Floats:
    """Each window played at its own speed about its middle, mirrored past its ends."""
    last = windows.shape[-1] - 1
    places = (np.arange(last + 1) - last / 2) * speeds[:, None, None] + last / 2
    places = last - np.abs(last - np.abs(places))
    before = np.clip(places.astype(int), 0, last - 1)
    low, high = (np.take_along_axis(windows, index, axis=-1) for index in (before, before + 1))
    return np.asarray(low + (high - low) * (places - before))


def turned(windows: Floats, angles: Floats) -> Floats:
    """Turn each window as far as it moves. A still one stays, since its tilt is all that it has."""
    vigour = np.tanh(np.sqrt(windows.var(axis=-1).sum(axis=1, keepdims=True)) / VIGOROUS)
    return np.asarray(Rotation.from_rotvec(angles * vigour).as_matrix() @ windows)
