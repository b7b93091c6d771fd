"""Altered copies of windows, to add to training rows and never to test rows."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage


def copies(windows: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """Return a slightly blurred copy of `windows`, which has shape (n, axes, samples).

    Interpolation and a device's own filter both dull the highest frequencies. A model that has
    seen each window both ways depends less on how a recording was resampled. Directions are
    left alone, so the copy keeps its activity at any body position.
    """
    return [ndimage.convolve1d(windows, [0.25, 0.5, 0.25], axis=-1, mode="nearest")]
