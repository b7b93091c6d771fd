"""The default model once trained: plain arrays, which label with a few matrix products."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekahar.header import Floats, Ints

LARGEST_SCORE = 1e4  # standard scores past this would overflow, and say nothing more
PERSON_SHARE = 0.5  # how far adapting moves an activity from everyone's mean to the person's
PERSON_WEIGHT = 0.2
KEPT = 0.45  # of the blended logits, which keeps their confidence honest


def softmax(logits: Floats) -> Floats:
    shares = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def standard_scores(X: Floats, centre: Floats, scale: Floats, out: Any = None) -> Floats:
    """In float32. A missing value counts as the centre, and a scale of 0 mutes its column."""
    scores: Any = np.empty(X.shape, np.float32) if out is None else out
    size = 200_000 // max(X.shape[1], 1) + 1
    for start in range(0, len(X), size):
        block = np.clip((X[start : start + size] - centre) * scale, -LARGEST_SCORE, LARGEST_SCORE)
        np.copyto(block, 0, where=np.isnan(block))
        scores[start : start + size] = block
    return np.asarray(scores)


@dataclass(frozen=True)
class Linear:
    """For d features and k classes. All but `centre` and `scale` act on standard scores."""

    classes: Ints  # (k,) the codes of the classes that it saw
    centre: Floats  # (d,)
    scale: Floats  # (d,)
    weights: Floats  # (d, k)
    bias: Floats  # (k,)
    means: Floats  # (k, d) of each class
    whitening: Floats  # (d, d) makes the spread within one person's activity round
    contrasts: Floats  # (d, k - 1) the directions that tell classes apart, with unit spread in each
    spreads: Floats  # (k - 1,) the variance of all classes together along those
    held_out: Floats  # (quantiles, 2) `distances` of new people, in rising order of `unfamiliarity`

    def fits(self, features: int, classes: int) -> bool:
        """Whether the arrays are finite, and belong together in a model of this size."""
        d, k = features, self.classes.size
        shapes = [(k,), (d,), (d,), (d, k), (k,), (k, d), (d, d), (d, k - 1), (k - 1,)]
        arrays = list(vars(self).values())
        return (
            [each.shape for each in arrays] == [*shapes, (*self.held_out.shape[:1], 2)]
            and all(each.dtype.kind in "if" and np.isfinite(each).all() for each in arrays)
            and self.classes.dtype.kind == "i"
            and set(self.classes) <= set(range(classes))
        )

    def scores(self, X: Floats) -> Floats:
        return standard_scores(X, self.centre, self.scale)

    def logits(self, scores: Floats) -> Floats:
        return np.asarray(scores @ self.weights + self.bias, float)

    def raw_coefficients(self) -> tuple[Floats, Floats]:
        """Weights and bias that give the same logits from the features as they are."""
        weights = self.weights * self.scale[:, None].astype(float)
        return weights, self.bias - self.centre @ weights

    def distances(self, scores: Floats) -> Floats:
        """How far each row lies from the nearest class, in two ways: shape (n, 2).

        The first looks only where classes differ, and discounts what is far from all alike. It
        notices a new activity. The second is the logarithm of the whole squared distance, which
        notices a signal of another kind.
        """
        places, means = scores @ self.contrasts, self.means @ self.contrasts
        apart = _nearest(places, means) - (places**2 / self.spreads).sum(axis=1)
        whole = _nearest(scores @ self.whitening, self.means @ self.whitening)
        return np.column_stack([apart, np.log1p(whole)]).astype(float)

    def unfamiliarity(self, distances: Floats) -> Floats:
        """0 for a typical window of a new person, and about 1 for the oddest in a hundred."""
        usual, rare = np.quantile(self.held_out, [0.5, 0.99], axis=0)
        apart, whole = ((distances - usual) / np.maximum(rare - usual, 1e-6)).T
        # People differ so much that the whole distance counts only where it is extreme.
        return np.asarray(np.where(whole > 1, np.maximum(apart, whole), apart))

    def adapted(self, X: Floats, y: Ints) -> Linear:
        """The model for the person of these rows. A class that they lack keeps its mean."""
        scores, moves = self.scores(X), np.zeros_like(self.means)
        for index, code in enumerate(self.classes):
            if count := np.count_nonzero(y == code):
                share = PERSON_SHARE * count / (count + 0.25)
                moves[index] = share * (scores[y == code].mean(axis=0) - self.means[index])
        # Each logit is blended with a window's nearness to its class's mean, which is linear too.
        places = (self.means + moves) @ self.whitening
        return replace(
            self,
            weights=KEPT * (self.weights + PERSON_WEIGHT * self.whitening @ places.T),
            bias=KEPT * (self.bias - PERSON_WEIGHT * np.vecdot(places, places) / 2),
            means=self.means + moves,
        )


def _nearest(points: Floats, means: Floats) -> Floats:
    """Each point's squared distance from the nearest of the means."""
    beyond = (means**2).sum(axis=1) - 2 * points @ means.T
    return np.asarray(np.maximum(np.vecdot(points, points) + beyond.min(axis=1), 0))
