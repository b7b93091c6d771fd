"""What a feature set is: a name, and a function from windows to named columns."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wekahar.header import Floats
from wekahar.signals.sensors import Sensor, Windows


class Columns(NamedTuple):
    """Some columns of a table, which come from the same sensors and describe the same thing."""

    sensors: tuple[str, ...]
    group: str  # in plain words, for a reader of `evaluate --html`
    names: Sequence[str]
    values: NDArray[Any]  # (windows, len(names))


@dataclass(frozen=True)
class FeatureSet:
    """`describe(windows, rate, axes)` gives the same names for any windows, length and rate.

    It gets the chosen sensors, with zeros for an axis that is not in `axes`.
    """

    name: str
    describe: Callable[[Windows, float, str], Iterable[Columns]]


def prefix(sensor: str, chosen: Collection[str]) -> str:
    """What starts the names of a sensor's columns. An accelerometer on its own needs nothing."""
    if len(chosen) == 1 and Sensor.named(sensor).kind == "acc":
        return ""
    return f"{sensor}_"


def each_sensor(
    function: Callable[[Floats, float, str], Mapping[str, Floats]], groups: Mapping[str, str]
) -> Callable[[Windows, float, str], Iterator[Columns]]:
    """Apply a function of one sensor's kept axes to every sensor.

    `groups` maps the start of a column's name to its group, and the first match counts.
    """

    def describe(windows: Windows, rate: float, axes: str) -> Iterator[Columns]:
        for sensor, samples in windows.items():
            start = prefix(sensor, windows)
            for name, values in function(keep_axes(samples, axes), rate, axes).items():
                group = next(groups[key] for key in groups if name.startswith(key))
                yield Columns((sensor,), group, [start + name], values[:, None])

    return describe


def keep_axes(windows: Floats, axes: str) -> Floats:
    if axes == "xyz":
        return windows
    return np.ascontiguousarray(windows[:, ["xyz".index(axis) for axis in axes]])
