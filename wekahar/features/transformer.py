"""Windows to features, as a step of a scikit-learn pipeline."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from wekahar.errors import DataError, OptionError, listing, unknown
from wekahar.features.batches import batches
from wekahar.features.recipe import Recipe
from wekahar.features.sets import Features
from wekahar.header import Floats
from wekahar.signals.sensors import UNITS, Sensor, Windows
from wekahar.signals.windows import Cut
from wekahar.threads import in_order


class WindowFeatures(TransformerMixin, BaseEstimator):
    """The features that `extract` would give for each window. Fitting learns only their length.

    X has shape (windows, 3 × sensors, samples), with x, y and z of each of `sensors` in turn, or
    maps each sensor's name to an array of shape (windows, 3, samples). Acceleration is in m/s²,
    rotation in rad/s and a magnetic field in µT. `rate` is in Hz, and must be given. `features`
    and `axes` are as in `extract`.

    >>> windows = np.random.default_rng(0).normal(size=(5, 6, 100))
    >>> step = WindowFeatures("ulster27", rate=50, sensors="acc,gyro")
    >>> step.fit_transform(windows).shape, step.get_feature_names_out()[27]
    ((5, 54), 'gyro_mean_x')
    """

    def __init__(
        self,
        features: Features = "motion",
        *,
        rate: float | None = None,
        sensors: str | Sequence[str] = "acc",
        axes: str = "xyz",
    ) -> None:
        self.features = features
        self.rate = rate
        self.sensors = sensors
        self.axes = axes

    def fit(self, X: Any, y: Any = None) -> WindowFeatures:
        """Check the settings, and learn the windows' length in samples. `y` is not used."""
        if self.rate is None:
            raise OptionError("WindowFeatures needs the sampling rate in Hz, such as rate=50.")
        listed = self.sensors.split(",") if isinstance(self.sensors, str) else self.sensors
        sensors = [name.strip() for name in listed]
        for name in sensors:
            if Sensor.named(name).kind not in UNITS:
                raise unknown("kind of sensor", Sensor.named(name).kind, UNITS)
        samples = _named(X, sensors)[sensors[0]].shape[-1]
        cut = Cut.of(self.rate, samples, 0, 0)
        self.recipe_ = Recipe.of(self.features, self.axes, cut, sensors)
        self.recipe_.names()  # This tries out a function of the user's own.
        return self

    def transform(self, X: Any) -> Floats:
        """Features of shape (windows, features), in the order of `get_feature_names_out`."""
        check_is_fitted(self)
        recipe = self.recipe_
        windows = _named(X, recipe.sensors)
        samples = windows[recipe.sensors[0]].shape[-1]
        if samples != recipe.cut.length:
            raise DataError(
                f"these windows have {samples} samples, but WindowFeatures was fitted on "
                f"{recipe.cut.length}."
            )
        return np.concatenate(list(in_order(recipe.compute, batches(windows))), dtype=float)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return np.array(self.recipe_.names(), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = tags.input_tags.dict = True
        return tags


def _named(X: Any, sensors: Sequence[str]) -> Windows:
    if isinstance(X, Mapping):
        if missing := [name for name in sensors if name not in X]:
            raise DataError(f"X has windows of {listing(X)}, and none of {listing(missing)}.")
        if len({np.shape(X[name]) for name in sensors}) > 1:
            raise DataError(f"the windows of {listing(sensors)} differ in shape.")
        X = np.concatenate([X[name] for name in sensors], axis=1)
    array = check_array(X, allow_nd=True, ensure_2d=False)
    if array.ndim != 3 or array.shape[1] != 3 * len(sensors):
        raise DataError(
            f"X has the shape {array.shape}, but windows of {listing(sensors)} have the shape "
            f"(windows, {3 * len(sensors)}, samples). Name each sensor in sensors=, and use "
            "X.swapaxes(1, 2) if the samples come before the channels."
        )
    return dict(zip(sensors, np.split(array, len(sensors), axis=1), strict=True))
