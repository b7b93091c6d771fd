"""Whether a column of any name says which sensor each row is from."""

import re
from collections.abc import Sequence

import numpy as np

from wekahar.header import Floats, Ints
from wekahar.io import devices
from wekahar.io.text.columns import words
from wekahar.io.text.dialect import kind

FEWEST_ROWS = 100  # over which turns count, so that a flicker in a column of notes does not
LONGEST_TURN = 40  # rows, where only the signal shows that sensors take turns


def names_sensors(names: Sequence[str], codes: Ints, times: Floats, signal: Floats) -> bool:
    """Whether a column's values part rows that are otherwise taken for one sensor's.

    Row i has the value `names[codes[i]]`, and `signal` has the shape (rows, 3).
    """
    changes = codes[1:] != codes[:-1]
    if not changes.any():
        return False
    groups = [codes == code for code in np.unique(codes)]
    used = [names[code] for code in np.unique(codes)]
    turns, steps = np.count_nonzero(changes), np.diff(times)
    falls = np.count_nonzero(steps[changes] < 0)
    worn = all(re.fullmatch(devices.BODY, words(name)) for name in used)
    if worn and falls > turns / 3:  # One position after another, over the same time.
        return True
    if turns < max(3, 2 * len(used)):
        return False
    restarts = sum(np.count_nonzero(np.diff(times[rows]) < 0) for rows in groups)
    if falls > turns / 3 and restarts < falls / 4:  # Packets, each sensor's on a rising clock.
        return True
    first, last = np.flatnonzero(changes)[[0, -1]]
    span = max(last - first, min(len(codes), FEWEST_ROWS))
    if all(kind(name) == "t" for name in used):
        limbs = all(re.search(devices.BODY, words(name)) for name in used)
        if (limbs and (steps[changes] <= 0).mean() > 1 / 3) or turns > 0.9 * span:
            return True
    if turns < span / LONGEST_TURN:  # Postures that follow each other differ as sensors do.
        return False
    codes, signal = codes[first : last + 2], np.nan_to_num(signal[first : last + 2])
    apart = sum(_roughness(signal[codes == code]) for code in np.unique(codes))
    return apart < 0.4 * _roughness(signal)


def _roughness(signal: Floats) -> float:
    return float(np.abs(np.diff(signal, axis=0)).sum())
