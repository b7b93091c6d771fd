"""Operations on signals of shape (windows, channels, samples), for the `motion` features."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Array = NDArray[np.float64]
Waves = NDArray[np.complex128]
# A statistic's name, the channels that it describes, and its values: (windows, channels).
Block = tuple[str, Sequence[str], Array]

AXES = ("x", "y", "z")
NOISE = 0.01  # m/s²: about a sensor's noise, below which sizes are not told apart
MATRIX_SAMPLES = 600
_SMALL_FACTORS = math.factorial(40)


def linear(operation: Callable[..., NDArray[Any]]) -> Callable[..., NDArray[Any]]:
    """Run a linear operation on signals as a product with a matrix, where that is quicker.

    It is for a short length with a large prime factor, which slows a Fourier transform fivefold.
    """

    @lru_cache(16)
    def matrix(samples: int, *settings: float) -> NDArray[Any]:
        return np.ascontiguousarray(operation(np.eye(samples), *settings))

    @wraps(operation)
    def apply(signals: Array, *settings: float) -> NDArray[Any]:
        *shape, samples = signals.shape
        if samples > MATRIX_SAMPLES or _SMALL_FACTORS % samples == 0:
            return operation(signals, *settings)
        found = matrix(samples, *settings)
        product = signals.reshape(-1, samples) @ found.view(float)  # A complex number is a pair.
        return np.asarray(product.view(found.dtype).reshape(*shape, found.shape[1]))

    return apply


@linear
def low_pass(signals: Array, rate: float, cutoff: float, order: int = 2) -> Array:
    """Filter as a Butterworth filter run both ways would, with mirrored ends."""
    hertz = np.arange(signals.shape[-1]) * rate / (2 * signals.shape[-1])
    return np.asarray(fft.idct(fft.dct(signals) / (1 + (hertz / cutoff) ** (2 * order))))


@linear
def slope(signals: Array, rate: float) -> Array:
    """Differentiate through the spectrum: differences of samples would depend on the rate."""
    samples = signals.shape[-1]
    terms = fft.dct(signals) * (-np.pi * rate * np.arange(samples) / samples)
    return np.asarray(fft.idst(terms[..., 1:], n=samples))


def percentiles(signals: Array, percents: Sequence[int]) -> dict[int, Array]:
    """As `np.percentile`, whose partitions are slower than one vectorised sort."""
    ordered, found = np.sort(signals), {}
    for percent in percents:
        place = percent / 100 * (signals.shape[-1] - 1)
        low, high = ordered[..., math.floor(place)], ordered[..., math.ceil(place)]
        found[percent] = low + (high - low) * (place % 1)
    return found


def mean_product(first: Array, second: Array) -> Array:
    return np.asarray(np.vecdot(first, second) / first.shape[-1])


def cross_products(first: Array, second: Array) -> Array:
    """The mean product of each channel of `first` with each of `second`."""
    return np.asarray(first @ second.swapaxes(1, 2) / first.shape[-1])


def along(vectors: Array, directions: Array) -> Array:
    """The dot product over the channels, kept as one channel."""
    return np.asarray(np.einsum("wcs,wcs->ws", vectors, directions)[:, None])


def near(signals: Array, centre: float, width: float) -> Array:
    """Give the share of time spent near `centre`: a histogram's bin with soft edges."""
    return np.asarray(np.exp(-(((signals - centre) / width) ** 2)).mean(axis=-1))


def centred(signals: Array) -> Array:
    return np.asarray(signals - signals.mean(axis=-1, keepdims=True))


def standardised(signals: Array) -> Array:
    offsets = centred(signals)
    offsets *= (mean_product(offsets, offsets)[..., None] + NOISE**2) ** -0.5
    return offsets


def norm(vectors: Array) -> Array:
    return np.sqrt(along(vectors, vectors))


def unit(vectors: Array) -> Array:
    return vectors / (norm(vectors) + NOISE)


def root(power: Array) -> Array:
    return np.sqrt(np.maximum(power, 0))


def log_size(sizes: Array) -> Array:
    return np.log(sizes + NOISE)
