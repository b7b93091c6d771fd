"""Telling acceleration's unit from the size of gravity in it."""

import numpy as np

from wekahar.errors import DataError, unknown
from wekahar.header import Floats
from wekahar.io.devices import TO_METRES, UNITS
from wekahar.io.text.columns import unit_in
from wekahar.signals.sensors import GRAVITY


def parse(units: str | None) -> str | None:
    if units is not None and not unit_in(units, UNITS):
        raise unknown("unit", units, UNITS)
    return units and unit_in(units, UNITS)


def steady_part(samples: Floats, per_second: int) -> Floats:
    """The length of each second's mean vector. Movement averages out of it; gravity does not."""
    size = max(1, min(per_second, samples.shape[1]))
    whole = samples[:, : samples.shape[1] // size * size].reshape(3, -1, size)
    return np.asarray(np.linalg.norm(whole[:, :: whole.shape[1] // 300 + 1].mean(axis=2), axis=0))


def guess(sizes: Floats) -> str | None:
    """The unit in which the steady part keeps near one g."""
    low, middle, high = np.quantile(sizes, [0.3, 0.5, 0.7])
    fits = [unit for unit in ("g", "m/s2") if 0.6 < middle * TO_METRES[unit] / GRAVITY < 1.7]
    return fits[0] if fits and high < 1.6 * low else None


def settle(name: str, sizes: Floats, stated: str | None, fallback: str | None) -> str:
    """The stated unit, else the one that gravity shows, else the fallback."""
    unit, size = stated or guess(sizes) or fallback, float(np.median(sizes))
    if unit is None:
        raise DataError(
            f"the units of {name} are unclear: it does not name them, and gravity measures "
            f"{size:.3g} in it, where a steady 1 or 9.8 would tell. Pass --units g, m/s2 or mg."
        )
    if (unit == "g" and size > 5) or (unit == "m/s2" and abs(size / 1000 - 1) < 0.1):
        raise DataError(
            f"{name} is taken to be in {unit}, but gravity measures {size:.3g} in it. "
            "Mend its header, or --units."
        )
    return unit


def has_gravity(sizes: Floats, unit: str) -> bool:
    return bool(np.median(sizes) * TO_METRES[unit] > 0.3 * GRAVITY)


def mixed(without: str, including: str) -> DataError:
    return DataError(
        f"gravity is removed from {without}, but not from {including}. The two kinds cannot be "
        "mixed: export acceleration with gravity, or check the units."
    )
