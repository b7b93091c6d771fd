"""Everything that decides a table's columns, and computing them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wekahar.errors import OptionError, unknown
from wekahar.features.motion import motion
from wekahar.features.ulster import ulster27
from wekahar.features.wisdm import wisdm112
from wekahar.header import Floats
from wekahar.signals.sensors import Windows
from wekahar.signals.windows import Cut

FEATURE_SETS: dict[str, Callable[[Floats, float, str], dict[str, Floats]]] = {
    "ulster27": ulster27,
    "wisdm112": wisdm112,
    "motion": motion,
}


def parse_axes(axes: str) -> str:
    letters = axes.lower().replace(",", "").replace(" ", "")
    if not letters or set(letters) - set("xyz") or len(set(letters)) < len(letters):
        raise OptionError(f"--axes is '{axes}'. Give some of x, y and z, such as yz.")
    return "".join(sorted(letters))


@dataclass(frozen=True)
class Recipe:
    features: str
    axes: str
    cut: Cut
    sensors: tuple[str, ...] = ("acc",)

    def __post_init__(self) -> None:
        if self.features not in FEATURE_SETS:
            raise unknown("feature set", self.features, FEATURE_SETS)

    def names(self) -> tuple[str, ...]:
        return tuple(self._columns({name: np.zeros((1, 3, 16)) for name in self.sensors}))

    def compute(self, windows: Windows) -> Floats:
        """Features of windows of shape (n, 3, samples). An axis left out has no influence."""
        return np.stack(list(self._columns(windows).values()), axis=1, dtype=float)

    def masked(self, windows: Windows) -> Windows:
        """This recipe's sensors alone, with zeros for an axis that is left out."""
        if self.axes == "xyz":
            return {name: windows[name] for name in self.sensors}
        kept = np.array([[axis in self.axes] for axis in "xyz"])
        return {name: np.where(kept, windows[name], 0.0) for name in self.sensors}

    def keep_axes(self, windows: Floats) -> Floats:
        if self.axes == "xyz":
            return windows
        return np.ascontiguousarray(windows[:, ["xyz".index(axis) for axis in self.axes]])

    def _columns(self, windows: Windows) -> dict[str, Floats]:
        kept = self.keep_axes(windows[self.sensors[0]])
        return FEATURE_SETS[self.features](kept, self.cut.rate, self.axes)
