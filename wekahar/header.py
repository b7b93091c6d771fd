"""The columns and classes of a table: one header serves every split of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Header:
    """Feature names, class labels, and the values of each nominal feature.

    Arrays hold a label or a nominal value as its index here, and a missing value as NaN.
    """

    features: tuple[str, ...]
    labels: tuple[str, ...]
    nominal: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def select(self, columns: Iterable[int]) -> Header:
        names = tuple(self.features[column] for column in columns)
        nominal = {name: self.nominal[name] for name in names if name in self.nominal}
        return replace(self, features=names, nominal=nominal)

    def attributes(self) -> list[tuple[str, tuple[str, ...] | None]]:
        """Each ARFF attribute with its nominal values, the class last."""
        target = "activity"
        while target in self.features:
            target += "_"
        return [*((name, self.nominal.get(name)) for name in self.features), (target, self.labels)]
