"""A few plain measures of each window, in which to tell a person why it was mistaken."""

from dataclasses import dataclass

import numpy as np

from wekahar.features.table import FeatureTable
from wekahar.header import Floats, Ints
from wekahar.signals.sensors import UNITS, Sensor, Windows

MOST_COLUMNS = 2000  # of a table, to look through


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    values: Floats  # of each window
    sensor: str = ""
    is_size: bool = False  # Sizes are compared by their ratios.
    is_tilt: bool = False

    @property
    def scores(self) -> Floats:
        """On a scale that all measures share. A missing value lies in the middle."""
        values = np.log(self.values + 0.01) if self.is_size else self.values.astype(float)
        return np.asarray(np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1)))


def signals(table: FeatureTable, block: Windows) -> Windows:
    """The sensors and axes of a block that the table's features could see."""
    if table.recipe:
        return table.recipe.masked(block)
    return {name: each for name, each in block.items() if Sensor.named(name).kind in UNITS}


def columns(table: FeatureTable) -> list[Measure]:
    return [
        Measure(name, "", column)
        for name, column in zip(table.features[:MOST_COLUMNS], table.X.T, strict=False)
        if name not in table.header.nominal and not np.isnan(column).all()
    ]


def measured(table: FeatureTable) -> list[Measure]:
    """Each sensor's movement and its mean on each axis. With no signals, the table's columns."""
    if table.raw is None:
        return columns(table)

    def moments(block: Windows) -> Floats:
        windows = np.stack(list(signals(table, block).values()), axis=1)
        return np.stack([windows.mean(axis=-1), windows.var(axis=-1)], axis=1)

    means, variances = table.over_windows(moments).swapaxes(0, 1)
    names, found = list(signals(table, next(table.window_blocks())[1])), []
    for index, name in enumerate(names):
        sensor, where = Sensor.named(name), f" of {name}" if len(names) > 1 else ""
        size = np.sqrt(variances[:, index].sum(axis=-1))
        found.append(Measure(f"movement{where}", sensor.unit, size, name, is_size=True))
        for column, axis in enumerate("xyz" if sensor.kind != "mag" else ""):
            values, tilt = means[:, index, column], sensor.kind == "acc" and table.origin.gravity
            found.append(Measure(f"mean {axis}{where}", sensor.unit, values, name, is_tilt=tilt))
    return found


def tilt_between(measures: list[Measure], sensor: str, first: Ints, second: Ints) -> float:
    """The degrees between the usual directions of gravity in two sets of rows."""
    means = np.array([each.values for each in measures if each.is_tilt and each.sensor == sensor])
    a, b = (np.median(means[:, rows], axis=1) for rows in (first, second))
    return float(np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), a @ b)))
