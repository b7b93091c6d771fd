"""Operations on signals whose last two axes are channels and samples, for `motion`.

Signals are in single precision. Every sum is taken within one window, so that a window's values
are the same to the last bit in any block.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy import fft

Array = NDArray[Any]

AXES = ("x", "y", "z")
NOISE = 0.01  # m/s² or rad/s: about a sensor's noise, below which sizes are not told apart
MATRIX_SAMPLES = 300
_SMALL_FACTORS = math.factorial(40)


class Statistic(NamedTuple):
    name: str
    channels: Sequence[str]
    values: Array  # (windows, channels)


def linear(operation: Callable[..., Array]) -> Callable[..., Array]:
    """Run a linear operation on signals as a product with a matrix, where that is quicker.

    It is for a short length with a large prime factor, which slows a Fourier transform sevenfold.
    """

    @lru_cache(16)
    def matrix(samples: int, *settings: float) -> Array:
        exact = operation(np.eye(samples), *settings)
        exact[np.abs(exact) < 1e-20] = 0  # Numbers near underflow are slow to multiply.
        return np.ascontiguousarray(exact, np.complex64 if np.iscomplexobj(exact) else np.float32)

    @wraps(operation)
    def apply(signals: Array, *settings: float) -> Array:
        *shape, samples = signals.shape
        if samples > MATRIX_SAMPLES or _SMALL_FACTORS % samples == 0:
            return operation(signals, *settings)
        found = matrix(samples, *settings)
        # One product for each window: in a shared one, BLAS rounds a row by its place. A few rows
        # are quicker one by one.
        rows = math.prod(shape[1:])
        stacked = signals.reshape(-1, rows if rows > 6 else 1, samples)
        product = stacked @ found.view(np.float32)  # A complex number is a pair.
        return np.asarray(product.view(found.dtype).reshape(*shape, found.shape[1]))

    return apply


@linear
def cosines(signals: Array) -> Array:
    """The terms of the cosine series, which is the spectrum of a signal with mirrored ends."""
    return np.asarray(fft.dct(signals))


@linear
def from_cosines(terms: Array) -> Array:
    """The signals of a cosine series. This may overwrite the terms, as may `from_sines`."""
    return np.asarray(fft.idct(terms, overwrite_x=True))


@linear
def from_sines(terms: Array) -> Array:
    return np.asarray(fft.idst(terms, overwrite_x=True))


def slope_sines(terms: Array, rate: float) -> Array:
    """The sine series of the slope of a cosine series. It starts one frequency higher.

    Differences of samples would depend on the rate.
    """
    speeds = (-2 * np.pi * hertz(terms.shape[-1], rate)).astype(terms.dtype)
    return np.asarray(np.roll(terms * speeds, -1, axis=-1))


@linear
def slope(signals: Array, rate: float) -> Array:
    return np.asarray(fft.idst(slope_sines(fft.dct(signals), rate), overwrite_x=True))


def hertz(samples: int, rate: float) -> Array:
    """The frequency of each term of a cosine series."""
    return np.arange(samples) * rate / (2 * samples)


@lru_cache(64)
def gain(samples: int, rate: float, cutoff: float, order: int = 2) -> Array:
    """What a Butterworth low-pass filter, run both ways, leaves of each term."""
    # The cap keeps the products in single precision clear of underflow.
    ratios = np.minimum(hertz(samples, rate) / cutoff, 1e6 ** (1 / order))
    return np.asarray(1 / (1 + ratios ** (2 * order)), np.float32)


@linear
def low_pass(signals: Array, rate: float, cutoff: float) -> Array:
    """Filter as a Butterworth filter run both ways would. This may overwrite the signals."""
    terms = fft.dct(signals, overwrite_x=True)
    terms *= gain(signals.shape[-1], rate, cutoff)
    return np.asarray(fft.idct(terms, overwrite_x=True))


def percentiles(
    signals: Array, percents: Sequence[int], rising: Callable[[Array], Array] = np.asarray
) -> dict[int, Array]:
    """As `np.percentile(rising(signals))`, for a function that keeps values in their order.

    One vectorised sort is quicker than NumPy's partitions.
    """
    places = np.array(percents) / 100 * (signals.shape[-1] - 1)
    ordered = np.sort(signals)
    low = rising(ordered.take(np.floor(places).astype(int), axis=-1))
    high = rising(ordered.take(np.ceil(places).astype(int), axis=-1))
    found = low + (high - low) * (places % 1).astype(signals.dtype)
    return {percent: found[..., index] for index, percent in enumerate(percents)}


def mean(signals: Array) -> Array:
    """The mean over the samples. A dot product takes a third of the time of `np.mean`."""
    return mean_product(signals, np.ones(signals.shape[-1], signals.dtype))


def mean_product(first: Array, second: Array) -> Array:
    return np.asarray(np.vecdot(first, second) / first.shape[-1])


def cross_products(first: Array, second: Array) -> Array:
    """The mean product of each channel of `first` with each of `second`."""
    return mean_product(first[..., :, None, :], second[..., None, :, :])


def along(vectors: Array, directions: Array) -> Array:
    """The dot product over the channels, kept as one channel."""
    return np.asarray(np.einsum("wcs,wcs->ws", vectors, directions)[:, None])


def near(signals: Array, centre: float, width: float) -> Array:
    """Give the share of time spent near `centre`: a histogram's bin with soft edges."""
    distances = signals - centre
    np.square(distances, out=distances)
    distances *= -1 / width**2
    return mean(np.exp(distances, out=distances))


def centred(signals: Array) -> Array:
    return np.asarray(signals - mean(signals)[..., None])


def spread(signals: Array) -> Array:
    offsets = centred(signals)
    return np.sqrt(mean_product(offsets, offsets))


def standardised(signals: Array) -> Array:
    offsets = centred(signals)
    offsets *= 1 / np.sqrt(mean_product(offsets, offsets)[..., None] + NOISE**2)
    return offsets


def norm(vectors: Array) -> Array:
    return np.sqrt(along(vectors, vectors))


def unit(vectors: Array) -> Array:
    return vectors / (norm(vectors) + NOISE)


def root(power: Array) -> Array:
    return np.sqrt(np.maximum(power, 0))


def log_size(sizes: Array) -> Array:
    return np.log(sizes + NOISE)
