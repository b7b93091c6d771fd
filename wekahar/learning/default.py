"""The default classifier. It is wekahar's own design, and no paper's or Weka's."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from wekahar.header import Floats
from wekahar.learning import regression
from wekahar.learning.linear import Linear, softmax
from wekahar.learning.regression import Rows, some
from wekahar.threads import one_blas

INNER_FOLDS = 3
INNER_WINDOWS = 2500  # to train on, each with its copies, and to test on
FEWER_ERRORS = 0.88  # of the whole model, for each that those smaller ones make
QUANTILES = 2000
SHARPNESS = (0.2, 2.0)  # the least and the most that calibration multiplies the logits by
_ARRAYS = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}


class DefaultClassifier(ClassifierMixin, BaseEstimator):
    """A ridge logistic regression, with its confidence set on people that it did not train on.

    `ridge` is the penalty for each row, and `steps` the number of L-BFGS steps. Without `copy`,
    fitting overwrites a float32 `X`.

    >>> import wekahar
    >>> table = wekahar.extract(wekahar.read("demo"))
    >>> model = DefaultClassifier().fit(table.X, table.y, groups=table.subjects)
    >>> model.predict_proba(table.X[:5]).shape
    (5, 18)
    """

    _parameter_constraints = {
        "ridge": [Interval(Real, 0, None, closed="left")],
        "steps": [Interval(Integral, 1, None, closed="left")],
        "copy": ["boolean"],
    }

    def __init__(self, ridge: float = 0.01, steps: int = 12, copy: bool = True) -> None:
        self.ridge = ridge
        self.steps = steps
        self.copy = copy

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sources: ArrayLike | None = None,
    ) -> Self:
        """`groups` gives each row's person, or -1 for a made-up row that is nobody's.

        `sources` gives the row that each row is an altered copy of, else its own number.
        """
        self._validate_params()
        least = 1 if self.copy else 0  # Inside a fold, a selector may have chosen no feature.
        values, labels = validate_data(
            self, X, y, copy=self.copy, order="C", ensure_min_features=least, **_ARRAYS
        )
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        names = np.zeros(len(codes)) if groups is None else np.asarray(groups)
        people = np.where(names == -1, -1, np.unique(names, return_inverse=True)[1])
        origins = np.arange(len(codes)) if sources is None else np.asarray(sources)
        rows = Rows(values, codes, people, origins)
        with one_blas():
            held_out = self._on_new_people(rows)
            self.linear_ = regression.fit(rows, self.ridge, self.steps)
        if held_out:
            self.linear_ = _calibrated(
                self.linear_, *map(np.concatenate, zip(*held_out, strict=True))
            )
        return self

    def _on_new_people(self, rows: Rows) -> list[tuple[Floats, NDArray[np.bool_], Floats]]:
        """From smaller models: held-out windows' logits, whether they are right, and distances."""
        real = np.flatnonzero((rows.people >= 0) & (rows.sources == np.arange(len(rows.y))))
        # Dealt out in order of their activities, people who do the same ones land in every fold.
        people = np.unique(rows.people[real])
        totals = np.bincount(rows.people[real], rows.y[real])[people]
        order = np.argsort(totals / np.bincount(rows.people[real])[people], kind="stable")
        found = []
        for fold in range(min(INNER_FOLDS, len(people)) if len(people) > 1 else 0):
            tested = np.isin(rows.people[real], people[order[fold::INNER_FOLDS]])
            kept = np.flatnonzero(np.isin(rows.sources, some(real[~tested], INNER_WINDOWS)))
            model = regression.fit(rows.take(kept), self.ridge, self.steps)
            test = some(real[tested & np.isin(rows.y[real], model.classes)], INNER_WINDOWS)
            if len(test) and len(model.classes) > 1:
                scores = model.scores(rows.X[test])
                logits = np.full((len(test), len(self.classes_)), -np.inf)
                logits[:, model.classes] = model.logits(scores)
                right = logits.argmax(axis=1) == rows.y[test]
                found.append((logits, right, model.distances(scores)))
        return found

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Shape (rows, classes)."""
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, ensure_min_features=0, **_ARRAYS)
        return softmax(self.linear_.logits(self.linear_.scores(values)))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _calibrated(
    model: Linear, logits: Floats, right: NDArray[np.bool_], distances: Floats
) -> Linear:
    """Scale the logits so that, on new people, mean confidence equals accuracy."""
    accuracy = 1 - FEWER_ERRORS * (np.count_nonzero(~right) + 0.5) / (len(right) + 1)

    def gap(sharpness: float) -> float:
        return float(abs(softmax(sharpness * logits).max(axis=1).mean() - accuracy))

    found = optimize.minimize_scalar(gap, bounds=SHARPNESS, options={"xatol": 1e-3})
    sharpness = np.float32(found.x)
    order = np.argsort(replace(model, held_out=distances).unfamiliarity(distances), kind="stable")
    return replace(
        model,
        weights=sharpness * model.weights,
        bias=sharpness * model.bias,
        held_out=distances[some(order, QUANTILES)],
    )
