"""Smoothing probabilities over time: by a hidden Markov model, or by a plain average."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekahar.header import Floats

SHORTEST, LONGEST = 1.0, 60.0  # seconds that a bout counts as: a laboratory's run to minutes
FLOOR = 1e-4  # No window rules an activity out, though a tree may give it 0.
TRUST = 2  # the power on a window's probabilities; any lower, and real short bouts are lost
RARE_SHARE, RARE_POWER = 0.05, 0.6  # An activity with less of the time has its evidence raised.


def rarity(durations: Mapping[str, Sequence[float]], labels: Sequence[str]) -> list[float]:
    """A factor for each activity's probability, above 1 for a rare one.

    A classifier holds rarity against it in every window, and smoothing would add all that up.
    """
    seconds = np.array([sum(durations.get(label, ())) + 1 for label in labels])
    factors = np.maximum(1, RARE_SHARE * seconds.sum() / seconds) ** RARE_POWER
    return [round(float(factor), 3) for factor in factors]


def learn(durations: Mapping[str, Sequence[float]], labels: Sequence[str]) -> list[float]:
    """How long each activity lasts. Which follows which is never learnt.

    The mean is harmonic, since real bouts are mostly brief, with a few very long.
    """
    lengths = [np.clip(durations.get(label) or [LONGEST], SHORTEST, LONGEST) for label in labels]
    return [round(float(1 / np.mean(1 / seconds)), 3) for seconds in lengths]


def runs(*columns: NDArray[Any]) -> Iterator[slice]:
    """The places of each run of rows in which no column changes."""
    changes = np.any([values[1:] != values[:-1] for values in columns], axis=0)
    edges = [0, *(np.flatnonzero(changes) + 1), len(columns[0])]
    return (slice(start, end) for start, end in pairwise(edges) if end > start)


def as_learnt(
    shares: Floats, bout_seconds: Sequence[float], factors: Sequence[float] | None, step: float
) -> Floats:
    """A stretch's probabilities, smoothed by what `learn` and `rarity` gave."""
    raised = _normalised(shares * (factors or 1)) + FLOOR
    return _normalised(by_durations(raised**TRUST, bout_seconds, step) ** (1 / TRUST))


def _normalised(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-300))


def by_durations(evidence: Floats, bout_seconds: Sequence[float], step: float) -> Floats:
    """Each window's probabilities given all the evidence of its stretch, `step` seconds apart.

    When a bout ends, every activity is as likely to come next.
    """
    count, classes = evidence.shape
    stay = np.exp(-step / np.array(bout_seconds))
    moves = np.diag(stay) + ((1 - stay) / classes)[:, None]
    # The backward pass runs beside the forward one, which halves the steps taken in Python.
    both, turns = np.stack([evidence, evidence[::-1]], axis=1), np.stack([moves, moves.T])
    expected, belief = np.empty((count, 2, 1, classes)), np.ones((2, 1, classes))
    for index, seen in enumerate(both[:, :, None]):
        expected[index] = belief
        belief = (belief * seen) @ turns
        if index % 8 == 0:
            belief /= belief.sum(axis=2, keepdims=True)
    return _normalised(expected[:, 0, 0] * evidence * expected[::-1, 1, 0])


def by_average(values: Floats, span: float, step: float) -> Floats:
    """The mean over `span` seconds about each row of a stretch. Its edges count in part."""
    count = len(values)
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(axis=0)])

    def up_to(places: Floats) -> Floats:
        whole = np.minimum(places.astype(int), count - 1)
        return np.asarray(sums[whole] + (places - whole)[:, None] * values[whole])

    first, last = (np.clip(np.arange(count) + 0.5 + s * span / step / 2, 0, count) for s in (-1, 1))
    return np.asarray((up_to(last) - up_to(first)) / (last - first)[:, None])
