"""One sensor's six channels, split into broad ranges of frequency."""

from dataclasses import dataclass

import numpy as np

from wekahar.features.motion.waves import (
    AXES,
    NOISE,
    Array,
    cosines,
    from_cosines,
    gain,
    hertz,
    mean,
    slope_from_cosines,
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
    return cosines(offsets)[..., :kept] * gains.astype(np.float32), rate * (kept / samples)


@dataclass(frozen=True)
class Scales:
    """The second axis of each of the last four arrays runs over SCALES."""

    rate: float
    means: Array  # (windows, channels)
    terms: Array  # (windows, channels, samples): the cosine series, less the mean
    parts: Array  # (windows, scales, channels, samples), each with a mean of zero
    slopes: Array  # of the parts
    covariances: Array  # (windows, scales, channels, channels), in double precision
    slope_covariances: Array

    @classmethod
    def of(cls, means: Array, terms: Array, offsets: Array, more: Array, rate: float) -> "Scales":
        """From x, y and z, as means, terms and offsets from the means, and three `more` signals."""
        samples, more_means = terms.shape[-1], mean(more)
        more = more - more_means[..., None]
        terms = np.concatenate([terms, cosines(more)], axis=1)
        below = [gain(samples, rate, edge) for edge in SCALE_EDGES_HZ]
        gains = np.diff([np.zeros(samples), *below, np.ones(samples)], axis=0)
        gains = np.vstack([gains, np.ones(samples)])
        gains[:, 0] = 0

        split = terms[:, None] * gains[:, None].astype(np.float32)
        whole = np.concatenate([offsets, more], axis=1)
        parts = np.concatenate([from_cosines(split[:, :-1]), whole[:, None]], axis=1)
        slopes = slope_from_cosines(split, rate)

        # By Parseval's theorem. Double precision keeps a small principal axis beside a large one.
        weights = np.vstack([gains, gains * 2 * np.pi * hertz(samples, rate)]) ** 2 / samples**2 / 2
        first, second = np.triu_indices(len(CHANNELS))
        exact = terms.astype(float)
        sums = (exact.take(first, axis=1) * exact.take(second, axis=1)) @ weights.T
        moments = np.empty((len(terms), len(weights), len(CHANNELS), len(CHANNELS)))
        moments[..., first, second] = moments[..., second, first] = sums.swapaxes(1, 2)
        covariances, slope_moments = np.split(moments, 2, axis=1)
        trend = mean(slopes)
        slope_covariances = slope_moments - trend[..., None] * trend[..., None, :]
        means = np.concatenate([means, more_means], axis=1)
        return cls(rate, means, terms, parts, slopes, covariances, slope_covariances)

    @property
    def offsets(self) -> Array:
        """Each channel less its mean."""
        return self.parts[:, -1]

    @property
    def variances(self) -> Array:
        return diagonal(self.covariances)

    @property
    def slope_variances(self) -> Array:
        return diagonal(self.slope_covariances)


def diagonal(covariances: Array) -> Array:
    return np.asarray(np.maximum(np.diagonal(covariances, axis1=-2, axis2=-1), 0))


def correlations(covariances: Array, first: Array, second: Array) -> Array:
    """Covariances of two sets of channels over their sizes, given the variances of each set."""
    return np.asarray(covariances / _size(first)[..., :, None] / _size(second)[..., None, :])


def phases(with_slopes: Array, first: Array, second: Array, slopes: Array) -> Array:
    """The correlation of each first channel with the slope of each standardised second one."""
    sizes = np.sqrt(slopes + (NOISE * _size(second)) ** 2)
    return np.asarray(with_slopes / _size(first)[..., :, None] / sizes[..., None, :])


def _size(variances: Array) -> Array:
    return np.sqrt(variances + NOISE**2)
