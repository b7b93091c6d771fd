"""Recognising a device that was worn the other way round, and turning it back."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from wekahar.header import Floats
from wekahar.learning.regression import some
from wekahar.models.model import Model
from wekahar.signals.sensors import Sensor, Windows

Turn = Mapping[str, str]  # the axes to reverse at each position, such as {"thigh": "yz"}

REVERSALS = ["".join(axes) for axes in product(("", "x"), ("", "y"), ("", "z"))][1:]
MOVING = 0.5  # m/s²
LEAST_MOVING, FEW, MOST = 6, 9, 60  # windows
GAIN = 0.04  # in the logarithm of the squared distance
AGREEMENT = 0.7  # the share of windows that must come nearer
ORDINARY = 0.95  # Turned back, the typical window must be no odder than this share of new people's.


def turned(windows: Windows, turn: Turn) -> Windows:
    """A gyroscope measures turning, so a mirror reverses its other two axes."""
    found = {}
    for name, values in windows.items():
        sensor = Sensor.named(name)
        signs = np.array([[-1 if axis in turn.get(sensor.position, "") else 1] for axis in "xyz"])
        found[name] = values * (signs * signs.prod() if sensor.kind == "gyro" else signs)
    return found


def find(model: Model, windows: Windows, size: Floats) -> Turn:
    """The turn that makes one spell's windows far more like the training data, if there is one."""
    linear, moving = model.linear, np.flatnonzero(size > MOVING)
    if linear is None or not len(linear.held_out) or len(moving) < LEAST_MOVING:
        return {}
    rows = np.union1d(some(moving, MOST), some(np.arange(len(size)), MOST // 2))
    sample = {name: values[rows] for name, values in windows.items()}

    def judged(turn: Turn) -> tuple[Floats, int]:
        scores = linear.scores(model.inputs(turned(sample, turn)))
        counts = np.bincount(linear.logits(scores).argmax(axis=1))
        return linear.distances(scores)[:, 1], int(np.count_nonzero(counts >= 0.1 * len(rows)))

    positions = dict.fromkeys(Sensor.named(name).position for name in windows)
    promising = {position: _promising(model, sample, position) for position in positions}
    if not any(promising.values()):
        return {}
    turn: dict[str, str] = {}
    distances, activities = judged(turn)
    for position in filter(promising.get, positions):
        trials = {axes: judged(turn | {position: axes}) for axes in promising[position]}
        axes = min(trials, key=lambda axes: np.median(trials[axes][0]))
        gains = distances - trials[axes][0]
        if np.median(gains) > GAIN and np.mean(gains > 0) >= AGREEMENT:
            turn[position], (distances, activities) = axes, trials[axes]
    ordinary = np.median(distances) <= np.quantile(linear.held_out[:, 1], ORDINARY)
    return turn if ordinary and activities > 1 else {}


def _promising(model: Model, sample: Windows, position: str) -> list[str]:
    """The reversals that bring a few of the windows nearer. Usually none does, which saves time."""
    assert model.linear
    few = {name: values[some(np.arange(len(values)), FEW)] for name, values in sample.items()}
    trials = [turned(few, {position: axes}) for axes in ["", *REVERSALS]]
    X = model.inputs({name: np.concatenate([each[name] for each in trials]) for name in few})
    distances = model.linear.distances(model.linear.scores(X))[:, 1].reshape(len(trials), -1)
    gains = np.median(distances[0] - distances[1:], axis=1)
    return [axes for axes, gain in zip(REVERSALS, gains, strict=True) if gain > 0]


def described(turn: Turn) -> str:
    """Such as: y and z reversed at the thigh."""
    return ", ".join(
        f"{' and '.join(axes)} reversed" + (f" at the {position}" if position else "")
        for position, axes in turn.items()
    )
