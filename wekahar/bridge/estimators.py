"""Weka's classifiers, selectors and SMOTE as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
lazy from weka.classifiers import Classifier

from wekahar.bridge import addons, fast, loading, schemes, selectors
from wekahar.bridge.instances import to_array, to_instances, weka_class
from wekahar.bridge.jvm import java, java_errors
from wekahar.errors import DataError, OptionError
from wekahar.header import Floats, Header, Ints

_ARRAYS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _WekaEstimator(BaseEstimator):
    """With a `header`, `y` holds indices into its labels, and absent classes keep their place."""

    header: Header | None

    def _validate(self, *arrays: ArrayLike, reset: bool = True) -> Any:
        fewest = 0 if self.header else 1  # A fold's selection may keep no feature.
        return validate_data(self, *arrays, reset=reset, ensure_min_features=fewest, **_ARRAYS)

    def _encode(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Ints]:
        values, labels = self._validate(X, y)
        if self.header:
            self.classes_: NDArray[Any] = np.arange(len(self.header.labels))
            self.header_ = self.header
            return values, labels
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise DataError("y holds one class only. Give rows of two classes or more.")
        names = tuple(f"f{column + 1}" for column in range(values.shape[1]))
        self.header_ = Header(names, tuple(map(str, self.classes_)))
        return values, codes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags


class WekaClassifier(ClassifierMixin, _WekaEstimator):
    """Any Weka classifier, such as `WekaClassifier("J48", "-C 0.1")`.

    With `fast`, MultilayerPerceptron's epochs run in a compiled loop. `X` has shape
    (rows, features), with NaN for a missing value.

    >>> WekaClassifier("IBk", "-K 1").fit([[0], [9]], ["sit", "run"]).predict([[8]]).tolist()
    ['run']
    """

    def __init__(
        self,
        name: str = "J48",
        options: str = "",
        *,
        fast: bool = False,
        header: Header | None = None,
    ) -> None:
        self.name = name
        self.options = options
        self.fast = fast
        self.header = header

    def scheme(self) -> Any:
        """The configured, untrained Java classifier."""
        made = schemes.create("weka.classifiers.Classifier", self.name, self.options)
        capability, can = java("weka.core.Capabilities").Capability, made.getCapabilities()
        if not (can.handles(capability.NOMINAL_CLASS) or can.handles(capability.BINARY_CLASS)):
            raise OptionError(f"{self.name} cannot predict a label. Choose a classifier, like J48.")
        return made

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, codes = self._encode(X, y)
        scheme = self.scheme()
        with java_errors(f"{self.name} failed"):
            data = to_instances(self.header_, values, codes)
            self.model_ = _wrapped(scheme)
            if self.fast and fast.reproduces(scheme):
                fast.train(scheme, data)
            else:
                scheme.buildClassifier(data)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        values = self._validate(X, reset=False)
        with java_errors(f"{self.name} failed"):
            data, model = to_instances(self.header_, values, None), self.model_.jobject
            if self.model_.is_batchpredictor:
                return np.array(model.distributionsForInstances(data))
            return np.array([model.distributionForInstance(row) for row in data])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def to_bytes(self) -> bytes:
        """The trained model, as the file that Weka's `-l` loads."""
        empty = to_instances(self.header_, np.empty((0, 0)), None)
        return schemes.serialise(self.model_.jobject, empty)

    @classmethod
    def from_bytes(
        cls, content: bytes, header: Header, *, scheme: str | None = None, trust: bool = False
    ) -> Self:
        """Open what `to_bytes` wrote, if it is a model of this `header` and of this `scheme`.

        Without `trust`, it may hold only admitted schemes.
        """
        model = loading.checked(content, header, scheme, trust=trust)
        name, _, options = (scheme or model.getClass().getName()).partition(" ")
        restored = cls(name, options, header=header)
        restored.header_, restored.classes_ = header, np.arange(len(header.labels))
        restored.n_features_in_ = len(header.features)
        restored.model_ = _wrapped(model)
        return restored

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | ({"model_": self.to_bytes()} if hasattr(self, "model_") else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "model_" in state:  # A pickle can run any code already, so there is nothing to guard.
            self.model_ = _wrapped(loading.read(state["model_"], trust=True)[0])


def _wrapped(classifier: Any) -> Any:
    return Classifier(jobject=classifier)


class WekaSelector(SelectorMixin, _WekaEstimator):
    """Any Weka attribute evaluator and search, written `EVALUATOR[:N] [options] [/ SEARCH]`.

    `N` is how many features to keep. The search is Ranker for an evaluator that ranks features,
    else BestFirst, or GreedyStepwise with `N`. `options` are more options of the evaluator.

    >>> X, y = [[0, 5], [0, 1], [0, 6], [0, 2]] * 5, ["run", "sit"] * 10
    >>> WekaSelector("infogain:1").fit(X, y).get_support().tolist()
    [False, True]
    """

    def __init__(
        self, evaluator: str = "cfs", options: str = "", *, header: Header | None = None
    ) -> None:
        self.evaluator = evaluator
        self.options = options
        self.header = header

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, codes = self._encode(X, y)
        selector = selectors.parse(self.evaluator, self.options)
        evaluator, search, loader = selector.build(values.shape[1])
        with java_errors(f"{selector} failed"):
            selection = weka_class("weka.attributeSelection.AttributeSelection", loader)()
            selection.setEvaluator(evaluator)
            selection.setSearch(search)
            selection.SelectAttributes(to_instances(self.header_, values, codes, loader))
            chosen = list(selection.selectedAttributes())
        self.support_ = np.isin(np.arange(values.shape[1]), chosen)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_


class WekaSMOTE(_WekaEstimator):
    """Weka's SMOTE, run on one class after another until all are as large as the largest.

    A class of one row has no neighbour, and stays as it is.

    >>> X, y = WekaSMOTE().fit_resample([[0], [1], [2], [8], [9]], [0, 0, 0, 1, 1])
    >>> y.tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(self, *, neighbours: int = 5, seed: int = 1, header: Header | None = None) -> None:
        self.neighbours = neighbours
        self.seed = seed
        self.header = header

    def passes(self, counts: Ints) -> list[str]:
        """The option string of each pass, for classes of these sizes."""
        # Weka rounds the number of new rows down, so ask for half a row more.
        return [
            f"-C {index + 1} -K {min(self.neighbours, count - 1)} "
            f"-P {100 * (counts.max() - count + 0.5) / count} -S {self.seed}"
            for index, count in enumerate(counts)
            if 1 < count < counts.max()
        ]

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Only check the rows. `fit_resample` does the work."""
        self._encode(X, y)
        return self

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, NDArray[Any]]:
        """The given rows, followed by the synthetic ones."""
        values, codes = self._encode(X, y)
        addon = addons.require("SMOTE")
        with java_errors("SMOTE failed"):
            data = to_instances(self.header_, values, codes, addon.loader)
            for options in self.passes(np.bincount(codes)):
                smote = addon.create(options)
                smote.setInputFormat(data)
                data = weka_class("weka.filters.Filter", addon.loader).useFilter(data, smote)
            rows = to_array(data)
        return rows[:, :-1], self.classes_[rows[:, -1].astype(int)]
