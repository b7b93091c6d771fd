"""One sensor's six channels, split into broad ranges of frequency."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from wekahar.features.motion.waves import (
    AXES,
    NOISE,
    Array,
    cosines,
    cross_products,
    from_cosines,
    from_sines,
    gain,
    hertz,
    mean,
    mean_product,
    slope_sines,
)

TOP_HZ = 7.5  # above this, a signal says more about the device and its resampling than the wearer
WORKING_HZ = 50
CHANNELS = (*AXES, "mag", "vert", "horiz")
SCALES = ("drift", "slow", "mid", "fast", "buzz", "all")  # The last is the sum of the others.
SCALE_EDGES_HZ = (0.4, 1.2, 3.0, 5.5)


def limited(offsets: Array, rate: float) -> tuple[Array, float]:
    """The cosine terms of signals below TOP_HZ, and the rate of the signals that they now give."""
    samples = offsets.shape[-1]
    kept = samples
    if rate > 1.2 * WORKING_HZ:  # What is left needs fewer samples, and they cost less.
        kept = max(2, round(samples * WORKING_HZ / rate))
    gains = gain(samples, rate, min(TOP_HZ, 0.4 * rate), 12)[:kept] * kept / samples
    return cosines(offsets)[..., :kept] * gains, rate * (kept / samples)


@dataclass(frozen=True)
class Scales:
    """Arrays with a second axis of scales run over SCALES."""

    rate: float
    means: Array  # (windows, channels)
    terms: Array  # (windows, channels, samples): the cosine series, less the mean
    parts: Array  # (windows, scales, channels, samples), each with a mean of zero
    slopes: Array  # of the parts

    @classmethod
    def of(cls, means: Array, terms: Array, offsets: Array, more: Array, rate: float) -> Scales:
        """From x, y and z, as means, terms and offsets from the means, and three `more` signals."""
        more_means = mean(more)
        more = more - more_means[..., None]
        terms = np.concatenate([terms, cosines(more)], axis=1)
        gains, sines = _gains(terms.shape[-1], rate)[:-2, None], slope_sines(terms, rate)
        parts = _split(from_cosines, terms, gains, np.concatenate([offsets, more], axis=1))
        slopes = _split(from_sines, sines, np.roll(gains, -1, axis=-1), from_sines(sines.copy()))
        return cls(rate, np.concatenate([means, more_means], axis=1), terms, parts, slopes)

    @property
    def offsets(self) -> Array:
        """Each channel less its mean."""
        return self.parts[:, -1]

    @cached_property
    def variances(self) -> Array:
        """Of shape (windows, scales, channels)."""
        return mean_product(self.parts, self.parts)

    @cached_property
    def slope_variances(self) -> Array:
        squares = mean_product(self.slopes, self.slopes)
        return np.asarray(np.maximum(squares - self.trends**2, 0))

    @cached_property
    def trends(self) -> Array:
        return mean(self.slopes)

    @cached_property
    def xyz_with_slopes(self) -> Array:
        """The covariance of each axis with each one's slope: (windows, scales, 3, 3)."""
        return cross_products(self.parts[:, :, :3], self.slopes[:, :, :3])

    @cached_property
    def xyz_covariances(self) -> tuple[Array, Array]:
        """Among the axes, and among their slopes, from the terms by Parseval's theorem.

        They are in double precision, which keeps a small principal axis beside a large one.
        """
        terms, samples = self.terms[:, :3].astype(float), self.terms.shape[-1]
        gains = _gains(samples, self.rate).astype(float)
        weights = np.vstack([gains, gains * 2 * np.pi * hertz(samples, self.rate)]) ** 2
        first, second = np.triu_indices(3)
        products = terms.take(first, axis=1) * terms.take(second, axis=1)
        sums = weights / (2 * samples**2) @ products.swapaxes(1, 2)
        moments = np.empty((len(terms), len(weights), 3, 3))
        moments[..., first, second] = moments[..., second, first] = sums
        plain, of_slopes = np.split(moments, 2, axis=1)
        trends = self.trends[..., :3]
        return plain, of_slopes - trends[..., None] * trends[..., None, :]


@lru_cache(16)
def _gains(samples: int, rate: float) -> Array:
    """What each scale keeps of each term."""
    below = [gain(samples, rate, edge) for edge in SCALE_EDGES_HZ]
    gains = np.diff([np.zeros(samples), *below, np.ones(samples)], axis=0)
    gains = np.vstack([gains, np.ones(samples)]).astype(np.float32)
    gains[:, 0] = 0
    return gains


def _split(inverse: Callable[[Array], Array], terms: Array, gains: Array, whole: Array) -> Array:
    """A part for each row of `gains`, then what they leave of the whole, and the whole."""
    parts = np.empty((len(terms), len(SCALES), *terms.shape[1:]), np.float32)
    parts[:, :-2] = inverse(np.multiply(terms[:, None], gains, out=parts[:, :-2]))
    parts[:, -1] = whole
    for index in range(len(gains)):
        whole -= parts[:, index]
    parts[:, -2] = whole
    return parts


def diagonal(covariances: Array) -> Array:
    return np.asarray(np.maximum(np.diagonal(covariances, axis1=-2, axis2=-1), 0))


def correlation(covariances: Array, first: Array, second: Array) -> Array:
    """Covariances over the sizes of both signals, given their variances."""
    return np.asarray(covariances / np.sqrt(first + NOISE**2) / np.sqrt(second + NOISE**2))


def phase(with_slopes: Array, first: Array, second: Array, of_slopes: Array) -> Array:
    """The correlation of the first signal with the slope of the second, once standardised."""
    sizes = np.sqrt(of_slopes + NOISE**2 * (second + NOISE**2))
    return np.asarray(with_slopes / np.sqrt(first + NOISE**2) / sizes)
