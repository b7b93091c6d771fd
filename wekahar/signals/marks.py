"""Marks: short hashes of a signal's fine detail, at places that the signal itself picks.

A mark says where the sharpest bend lies in each of a few short blocks of samples. That does not
depend on the clock, the unit, or the order and signs of the axes, and it mostly survives rounding.
It holds no value of the signal.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wekahar.header import Floats, Ints

BLOCK, BLOCKS = 8, 14
SPAN = BLOCK * BLOCKS + 2  # the samples under one mark
SPACING = 64  # a mark starts at each bend that is the sharpest among this many
LEAST = 34  # the fewest samples that get a mark
FLICKER = 13  # Three axes that flicker by one step give squared bends from 1 to 12.
KEYS = BLOCK**BLOCKS


def marks(values: Floats) -> tuple[Ints, Ints]:
    """The keys of samples of shape (3, n), and the sample at which each starts.

    The first sample always starts one, so that a short recording has a mark too.
    """
    if values.shape[1] < LEAST:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    second = np.diff(values, n=2)
    bends = np.einsum("ij,ij->j", second, second).astype(np.float32)
    starts = np.r_[0, _peaks(bends)]
    padded = np.r_[bends, np.zeros(SPAN, np.float32)]
    blocks = sliding_window_view(padded, BLOCK * BLOCKS)[starts].reshape(-1, BLOCKS, BLOCK)
    places = blocks.argmax(axis=2)
    lively = _lively(blocks.reshape(len(starts), -1))
    keys = places @ BLOCK ** np.arange(BLOCKS, dtype=np.int64)
    return keys[lively] * 0x9E3779B97F5 % KEYS, starts[lively]  # An odd factor mixes the bits.


def _lively(bends: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Which rows are of a signal that keeps changing, by more than a flicker of its last digit."""
    greatest = bends.max(axis=1)
    changing = bends > greatest[:, None] * 1e-9
    least = np.where(changing, bends, np.inf).min(axis=1)
    return np.asarray((changing.sum(axis=1) >= LEAST - 4) & (greatest > FLICKER * least))


def _peaks(bends: NDArray[np.float32]) -> Ints:
    """Where a bend is the greatest near it, and has a whole mark's samples after it."""
    half, greatest, width = SPACING // 2, bends, 1
    while width < half:
        greatest, width = np.maximum(greatest[:-width], greatest[width:]), 2 * width
    count = max(0, len(bends) - half - BLOCK * BLOCKS)
    own, before, after = bends[half:][:count], greatest[:count], greatest[half + 1 :][:count]
    return np.flatnonzero((own > before) & (own >= after)) + half


def same(first: Floats, second: Floats) -> bool:
    """Whether two runs of shape (3, n) are one signal, but for units, axes and rounding.

    Two still devices are not: what they share is no larger than their rounding.
    """
    a, b = (each - each.mean(axis=1, keepdims=True) for each in (first, second))
    sizes = np.linalg.norm(a), np.linalg.norm(b)
    if not all(sizes):
        return False
    a, b = a / sizes[0], b / sizes[1]
    axes = np.abs(a[:, None] - b).sum(axis=2), np.abs(a[:, None] + b).sum(axis=2)
    mismatch = np.minimum(*axes).min(axis=1).mean() / a.shape[1]
    rounding = _step(first) / sizes[0] + _step(second) / sizes[1]
    return bool(mismatch <= 0.4 * rounding and mismatch < 0.25 * np.abs(a).mean())


def _step(values: Floats) -> float:
    """The step to which values were rounded, taken as no finer than four significant figures."""
    floor = 2e-4 * np.abs(values).max()
    gaps = np.diff(np.sort(values, axis=1))
    gaps = gaps[gaps > floor / 1000]
    return float(max(floor, gaps.min() if len(gaps) else 0))
