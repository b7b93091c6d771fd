"""Whether a column of numbers holds Android's sensor types, and not the numbers of devices."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekahar.header import Floats
from wekahar.io.text.columns import words
from wekahar.text import match_key

TYPES = {
    "1": "accelerometer",
    "2": "magnetic field",
    "4": "gyroscope",
    "9": "gravity",
    "10": "linear acceleration",
}
# The size of each type's mean vector, in Android's units: m/s², µT and rad/s.
_GRAVITY = (5, 15)
_SIZES = {"1": _GRAVITY, "2": (15, 200), "4": (0, 5), "9": _GRAVITY, "10": (0, 5)}
_WITH_GRAVITY = {"1", "9", "35"}  # 35 is the accelerometer, uncalibrated
_FEWEST_ROWS, _MOST_ROWS = 3, 50  # of each number, that are looked at
_MOST_TYPES = 50


class TypeCodes:
    """Watches one column. Devices all show gravity, where types each show their own size."""

    def __init__(self, name: str) -> None:
        self._called_so = bool(re.fullmatch(r"sensor ?type", words(name)))
        self._sizes: dict[str, float] = {}

    def push(self, cells: Any, axes: Sequence[Floats]) -> None:
        """Take a block's cells, as Arrow text, and its x, y and z."""
        encoded = cells.dictionary_encode()
        if len(encoded.dictionary) > _MOST_TYPES:
            return
        for index, code in enumerate(map(match_key, encoded.dictionary.to_pylist())):
            if code not in self._sizes:
                rows = np.flatnonzero(encoded.indices.to_numpy() == index)
                values = np.column_stack([axis[rows] for axis in axes])
                values = values[np.isfinite(values).all(axis=1) & values.any(axis=1)][:_MOST_ROWS]
                if len(values) >= _FEWEST_ROWS:
                    self._sizes[code] = float(np.linalg.norm(values.mean(axis=0)))

    @property
    def shown(self) -> bool:
        """Whether the rows so far show that it holds types."""
        sizes, known = self._sizes, self._sizes.keys() & TYPES.keys()
        fit = all(_SIZES[code][0] <= sizes[code] < _SIZES[code][1] for code in known)
        if not (fit and known & _WITH_GRAVITY):
            return False
        pulled = {code for code, size in sizes.items() if _GRAVITY[0] <= size < _GRAVITY[1]}
        by_name = self._called_so and len(sizes) > 1 and pulled <= _WITH_GRAVITY
        return by_name or bool(known - _WITH_GRAVITY)
