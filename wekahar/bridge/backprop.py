"""Row-by-row back-propagation through one hidden layer of sigmoid units, compiled by Numba.

A layer's loops are so short that entering them costs as much as their work. So units go in groups
of four, which share one loop and whose steps the processor can overlap.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_SATURATION = 45.0  # Weka's sigmoid is exactly 0 or 1 beyond this.
# Adding this rounds a small number to an integer, and leaves it in the lowest bits, with the
# bias that a float64's exponent has.
_ROUNDER = 1.5 * 2.0**52 + 1023
_LOG2_E = 1 / math.log(2)
# 2**f = p(f) / p(-f) to float64's precision for |f| <= 1/2: Padé's approximant of degree 6.
_PADE = tuple(math.comb(6, k) / math.perm(12, k) * math.log(2) ** k for k in range(7))

# NaN and infinity keep their meaning: they show divergence.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
_inline: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(
    forceinline=True, **_OPTIONS
)


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the machine code if some folder can be written."""
    compiled: Callable[..., Any]
    try:
        compiled = numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:
        compiled = numba.njit(function, **_OPTIONS)
    return compiled


@_inline
def _sigmoid(total: float) -> float:
    """1 / (1 + exp(-total)), to a few units in the last place, in half the time of `math.exp`."""
    # exp(-total) = 2**n * 2**f, for the nearest integer n. One division serves both fractions.
    rounded = _ROUNDER - total * _LOG2_E
    power = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    f = (_ROUNDER - rounded) - total * _LOG2_E
    p, square = _PADE, f * f
    even = (p[0] + p[2] * square) + square * square * (p[4] + p[6] * square)
    odd = (p[1] + p[3] * square) + square * square * p[5]
    above, below = even + f * odd, even - f * odd
    value = below / (below + above * power)
    return 0.0 if total < -_SATURATION else 1.0 if total > _SATURATION else value


@_inline
def _sum(layer: Array, inputs: Array, totals: Array) -> None:
    """Put each unit's weighted sum of the inputs in `totals`."""
    for group in range(len(layer)):
        a = b = c = d = 0.0
        for source in range(layer.shape[1]):
            a += layer[group, source, 0] * inputs[source]
            b += layer[group, source, 1] * inputs[source]
            c += layer[group, source, 2] * inputs[source]
            d += layer[group, source, 3] * inputs[source]
        _put(totals, group, a, b, c, d)


@_inline
def _get(units: Array, group: int) -> tuple[float, float, float, float]:
    return units[4 * group], units[4 * group + 1], units[4 * group + 2], units[4 * group + 3]


@_inline
def _put(units: Array, group: int, a: float, b: float, c: float, d: float) -> None:
    units[4 * group], units[4 * group + 1], units[4 * group + 2], units[4 * group + 3] = a, b, c, d


@_inline
def _move(layer: Array, group: int, source: int, unit: int, push: float, momentum: float) -> float:
    """Change one weight by `push` and a share of its last change, and return it."""
    change = push + momentum * layer[group, source, 4 + unit]
    weight: float = layer[group, source, unit] + change
    layer[group, source, unit], layer[group, source, 4 + unit] = weight, change
    return weight


@_compile
def _epoch(
    rows: Array,
    labels: NDArray[np.intp],
    classes: int,
    rate: float,
    momentum: float,
    hidden: Array,
    output: Array,
) -> None:
    """Learn from each row once. Each layer's first input is 1, for its bias."""
    totals, errors = np.zeros(4 * len(hidden)), np.zeros(4 * len(output))
    values, blame = np.ones(1 + len(totals)), np.zeros(1 + len(totals))
    units = output.shape[1] - 1  # Those that only fill a group have no weights, and gain none.
    _sum(hidden, rows[0], totals)
    for row in range(len(rows)):
        for unit in range(units):
            values[unit + 1] = _sigmoid(totals[unit])
        _sum(output, values, errors)
        for unit in range(classes):
            value, target = _sigmoid(errors[unit]), 1.0 if unit == labels[row] else 0.0
            errors[unit] = rate * (target - value) * value * (1 - value)

        for group in range(len(output)):
            own = _get(errors, group)
            for source in range(units + 1):
                value, total = values[source], blame[source] if group else 0.0
                for unit in range(4):
                    total += output[group, source, unit] * own[unit]
                    _move(output, group, source, unit, own[unit] * value, momentum)
                blame[source] = total
        for unit in range(units):
            totals[unit] = blame[unit + 1] * values[unit + 1] * (1 - values[unit + 1])

        # While it holds each new weight, this pass also sums the following row.
        following = np.uintp(min(row + 1, len(rows) - 1))
        for group in range(len(hidden)):
            own = _get(totals, group)
            a = b = c = d = 0.0
            for source in range(rows.shape[1]):
                value, coming = rows[row, source], rows[following, source]
                a += coming * _move(hidden, group, source, 0, own[0] * value, momentum)
                b += coming * _move(hidden, group, source, 1, own[1] * value, momentum)
                c += coming * _move(hidden, group, source, 2, own[2] * value, momentum)
                d += coming * _move(hidden, group, source, 3, own[3] * value, momentum)
            _put(totals, group, a, b, c, d)


def _grouped(weights: Array) -> Array:
    """(units, sources) as (groups, sources, 8): four units' weights, then their last changes."""
    filled = np.pad(weights, ((0, -len(weights) % 4), (0, 0)))
    groups = filled.reshape(-1, 4, weights.shape[1]).transpose(0, 2, 1)
    return np.ascontiguousarray(np.pad(groups, ((0, 0), (0, 0), (0, 4))))


def _ungrouped(layer: Array, units: int) -> Array:
    return layer[:, :, :4].transpose(0, 2, 1).reshape(-1, layer.shape[1])[:units]


def descend(
    features: Array,
    labels: NDArray[np.intp],
    hidden: Array,
    output: Array,
    *,
    rates: Array,
    momentum: float,
) -> tuple[Array, Array]:
    """Minimise squared error by gradient descent with momentum, one row at a time, in order.

    Args:
        features: Shape (rows, features), with at least one row.
        labels: Each row's class, from 0.
        hidden: Starting weights, shape (hidden units, 1 + features), biases first.
        output: Starting weights, shape (classes, 1 + hidden units), biases first.
        rates: Each epoch's learning rate.
        momentum: The share of a weight's last change that is added to its next.

    Returns:
        The trained `hidden` and `output`. They are not finite if training diverged.
    """
    rows = np.ones((len(features), 1 + features.shape[1]))
    rows[:, 1:] = features
    layers = _grouped(hidden), _grouped(output)
    for rate in rates:  # One call an epoch lets Python answer Ctrl-C.
        _epoch(rows, labels, len(output), rate, momentum, *layers)
    return _ungrouped(layers[0], len(hidden)), _ungrouped(layers[1], len(output))
