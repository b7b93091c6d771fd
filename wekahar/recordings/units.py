"""Telling acceleration's unit from the size of gravity in it."""

import numpy as np

from wekahar.errors import DataError, unknown
from wekahar.header import Floats
from wekahar.recordings.columns import unit_in
from wekahar.recordings.devices import GRAVITY, TO_METRES, UNITS


def parse(units: str | None) -> str | None:
    if units is not None and not unit_in(units, UNITS):
        raise unknown("unit", units, UNITS)
    return units and unit_in(units, UNITS)


def steady_part(samples: Floats, per_second: int) -> Floats:
    """The length of each second's mean vector. Movement averages out of it; gravity does not."""
    size = max(1, min(per_second, samples.shape[1]))
    whole = samples[:, : samples.shape[1] // size * size].reshape(3, -1, size)
    return np.asarray(np.linalg.norm(whole[:, :: whole.shape[1] // 2000 + 1].mean(axis=2), axis=0))


def guess(size: float) -> str | None:
    """The unit in which a steady part of this size is about one g."""
    return next(
        (unit for unit in ("g", "m/s2") if 0.6 < size * TO_METRES[unit] / GRAVITY < 1.7), None
    )


def settle(name: str, size: float, stated: str | None, fallback: str | None) -> str:
    """The stated unit, else the one that gravity shows, else the fallback."""
    if stated == "g" and abs(size / GRAVITY - 1) < 0.1:
        raise DataError(
            f"{name} is said to be in g, but gravity measures {size:.1f} in it, as in m/s². "
            "Mend its header, or --units."
        )
    unit = stated or guess(size) or fallback
    if unit is None:
        raise DataError(
            f"the units of {name} are unclear: it does not name them, and gravity measures "
            f"{size:.3g} in it, where 1 or 9.8 would tell. Pass --units g, m/s2 or mg."
        )
    return unit


def has_gravity(size: float, unit: str) -> bool:
    return size * TO_METRES[unit] > 0.3 * GRAVITY
