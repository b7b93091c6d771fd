"""Fitting the default model's arrays: a multinomial logistic regression, by matrix products."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy import linalg, optimize, sparse

from wekahar.header import Floats, Ints
from wekahar.learning.linear import Linear, standard_scores

STEADINESS = 0.02  # the penalty on logits that differ between a window and its altered copy
DISCRIMINANT = 0.04  # the weight of a linear discriminant, which helps most when people are few
SHRINKAGE = 0.15  # added to each variance, in standard scores
CURVATURE = 0.05  # roughly the loss's, for the spread within a class
BIAS_STRIDE = 3
SAMPLE_ROWS = 12_000  # enough to measure a spread
WIDE = 800  # features, under which the ridge shrinks in proportion


@dataclass(frozen=True)
class Rows:
    """Training rows. `sources` gives the row that each is an altered copy of, else its own."""

    X: Floats
    y: Ints
    people: Ints
    sources: Ints

    def take(self, rows: Ints) -> Rows:
        """Some rows, in rising order, with every copy's source among them."""
        sources = np.searchsorted(rows, self.sources[rows])
        return Rows(self.X[rows], self.y[rows], self.people[rows], sources)


def some(rows: Ints, most: int = SAMPLE_ROWS) -> Ints:
    """At most so many of the rows, evenly spread."""
    return rows.take(np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.int64))


def fit(rows: Rows, ridge: float, steps: int) -> Linear:
    """Uncalibrated, and with no held-out distances. float32 rows become their standard scores."""
    classes, y = np.unique(rows.y, return_inverse=True)
    centre, scale = _scaling(rows.X, y)
    Z = standard_scores(rows.X, centre, scale, rows.X if rows.X.dtype == np.float32 else None)
    count, width = Z.shape
    means, shares = _means(Z, y), np.bincount(y) / count
    copies = some(np.flatnonzero(rows.sources != np.arange(count)), SAMPLE_ROWS // 3)
    changes = Z[copies] - Z[rows.sources[copies]]
    if len(copies):  # Small changes count as much as large ones, so that a still window's do.
        sizes = np.vecdot(changes, changes)
        changes *= np.sqrt(STEADINESS * sizes.mean() / len(copies) / (sizes + 1e-6))[:, None]
    within_class, within_person = _whitenings(Z, y, rows.people, means, changes)
    whitened = means @ within_class
    directions, between = _directions(whitened, shares)
    contrasts = within_class @ directions

    # The loss is steeper where classes differ, so steps that way are shortened.
    shortening = 1 - (1 + 0.2 * between) ** -0.5
    strides = (within_class - contrasts * shortening @ directions.T) / CURVATURE**0.5
    penalty = ridge * min(1, width / WIDE) + 1 / count
    weights, bias = _descend(Z, y, strides, penalty, changes, steps)
    weights += DISCRIMINANT * within_class @ whitened.T
    bias -= DISCRIMINANT * np.vecdot(whitened, whitened) / 2
    spreads, held_out = 1 + between, np.empty((0, 2))
    return Linear(
        classes, centre, scale, weights, bias, means, within_person, contrasts, spreads, held_out
    )


def _directions(means: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Orthogonal directions in which the classes' means differ, and their variance in each."""
    offsets = (means - shares @ means) * np.sqrt(shares)[:, None]
    found = np.linalg.svd(offsets, full_matrices=False)[2][: len(means) - 1]
    directions: Any = np.zeros((means.shape[1], len(means) - 1), np.float32)
    directions[:, : len(found)] = found.T  # There may be fewer features than classes.
    return directions, np.square(offsets @ directions).sum(axis=0, dtype=np.float32)


def _scaling(X: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Each feature's mean, and the factor that brings its usual spread within a class to 1."""
    classes = int(y.max()) + 1
    sums, squares, counts = np.zeros((3, classes, X.shape[1]))
    for code in range(classes):
        own = X[some(np.flatnonzero(y == code), SAMPLE_ROWS // classes + 200)].astype(float)
        known = ~np.isnan(own)
        counts[code], sums[code] = known.sum(axis=0), own.sum(axis=0, where=known)
        own -= sums[code] / np.maximum(counts[code], 1)
        squares[code] = np.square(own).sum(axis=0, where=known)
    total = np.maximum(counts.sum(axis=0), 1)
    centre, counts_ = sums.sum(axis=0) / total, np.maximum(counts, 1)
    overall = (squares + counts * (sums / counts_ - centre) ** 2).sum(axis=0) / total
    varies = overall > (np.finfo(X.dtype).eps * 16 * centre) ** 2
    usual = np.log(np.where(varies, squares / counts_ + 0.01 * overall, 1)).mean(axis=0)
    return centre.astype(X.dtype), np.where(varies, np.exp(-usual / 2), 0).astype(X.dtype)


def _means(Z: Floats, groups: Ints) -> Floats:
    weights = (1 / np.bincount(groups))[groups].astype(np.float32)
    return np.asarray(sparse.csr_array((weights, (groups, np.arange(len(Z))))) @ Z)


def _whitenings(
    Z: Floats, y: Ints, people: Ints, means: Floats, changes: Floats
) -> tuple[Floats, Floats]:
    """Matrices that make the spread round: within a class, and within one person's class."""
    rows = some(np.arange(len(Z)))
    offsets = Z[rows]
    offsets -= means[y[rows]]
    groups = np.unique(people[rows] * len(means) + y[rows], return_inverse=True)[1]
    habits = _means(offsets, groups) * np.sqrt(np.bincount(groups), dtype=np.float32)[:, None]
    scatter = offsets.T @ offsets
    within_class = _whitening(scatter / len(rows) + changes.T @ changes / CURVATURE)
    scatter -= habits.T @ habits
    return within_class, _whitening(scatter / len(rows))


def _whitening(covariance: Floats) -> Floats:
    if not len(covariance):
        return covariance
    # The second term keeps float32's rounding from making a variance negative.
    covariance[np.diag_indices_from(covariance)] += SHRINKAGE + 1e-5 * covariance.trace()
    factor = linalg.cholesky(covariance.T, overwrite_a=True, check_finite=False)
    return np.asarray(linalg.lapack.strtri(factor, overwrite_c=True)[0])


def _descend(
    Z: Floats, y: Ints, strides: Floats, ridge: float, changes: Floats, steps: int
) -> tuple[Floats, Floats]:
    """L-BFGS on the penalised cross-entropy. `strides` evens it out, so few steps are needed."""
    shape, right = (Z.shape[1] + 1, y.max() + 1), (y, np.arange(len(y)))

    def unpacked(point: Floats) -> tuple[Floats, Floats]:
        table = point.reshape(shape).astype(np.float32)
        return strides @ table[:-1], BIAS_STRIDE * table[-1]

    def loss(point: Floats) -> tuple[float, Any]:
        weights, bias = unpacked(point)
        logits = weights.T @ Z.T + bias[:, None]
        logits -= logits.max(axis=0)
        errors = np.exp(np.maximum(logits, -60))  # Any lower would be slow, subnormal numbers.
        totals = errors.sum(axis=0)
        errors /= totals
        errors[right] -= 1
        pull = ridge * weights + changes.T @ (changes @ weights)
        value = (np.log(totals) - logits[right]).mean(dtype=float) + np.vdot(weights, pull) / 2
        slope = strides.T @ ((errors @ Z).T / len(Z) + pull)
        return float(value), np.vstack([slope, BIAS_STRIDE * errors.mean(axis=1)]).ravel().astype(
            float
        )

    start, settings = np.zeros(shape).ravel(), {"maxiter": steps, "maxfun": 2 * steps}
    return unpacked(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=settings).x)
