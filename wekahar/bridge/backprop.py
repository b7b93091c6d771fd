"""Row-by-row back-propagation through one hidden layer of sigmoid units, compiled by Numba."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_SATURATION = 45.0  # Weka's sigmoid is exactly 0 or 1 beyond this.


def _compile(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the machine code if some folder can be written."""
    # Sums may be reordered, but NaN and infinity keep their meaning: they show divergence.
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"contract", "reassoc", "nsz", "arcp"},
    }
    compiled: Callable[..., Any]
    try:
        compiled = numba.njit(function, cache=True, **options)
    except RuntimeError:
        compiled = numba.njit(function, **options)
    return compiled


@_compile
def _sigmoid(total: float) -> float:
    if abs(total) > _SATURATION:
        return 1.0 if total > 0 else 0.0
    return 1 / (1 + math.exp(-total))


@_compile
def _epoch(
    rows: Array,
    labels: NDArray[np.intp],
    rate: float,
    momentum: float,
    hidden: Array,
    hidden_change: Array,
    output: Array,
    output_change: Array,
) -> None:
    """Learn from each row once. Each layer's first input is 1, for its bias."""
    totals = (hidden * rows[0]).sum(axis=1)
    values, blame = np.ones(len(hidden) + 1), np.empty(len(hidden) + 1)
    errors = np.empty(len(output))
    for row in range(len(rows)):
        for unit in range(len(hidden)):
            values[unit + 1] = _sigmoid(totals[unit])

        for unit in range(len(output)):
            total = 0.0
            for source in range(len(values)):
                total += output[unit, source] * values[source]
            value, target = _sigmoid(total), 1.0 if unit == labels[row] else 0.0
            errors[unit] = rate * (target - value) * value * (1 - value)

        blame[:] = 0
        for unit in range(len(output)):
            error = errors[unit]
            for source in range(len(values)):
                weight = output[unit, source]
                change = error * values[source] + momentum * output_change[unit, source]
                blame[source] += weight * error
                output[unit, source], output_change[unit, source] = weight + change, change

        # While it holds each new weight, this pass also sums the following row.
        following = min(row + 1, len(rows) - 1)
        for unit in range(len(hidden)):
            error, total = blame[unit + 1] * values[unit + 1] * (1 - values[unit + 1]), 0.0
            for source in range(rows.shape[1]):
                change = error * rows[row, source] + momentum * hidden_change[unit, source]
                weight = hidden[unit, source] + change
                hidden[unit, source], hidden_change[unit, source] = weight, change
                total += weight * rows[following, source]
            totals[unit] = total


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
    hidden, output = hidden.copy(), output.copy()
    hidden_change, output_change = np.zeros_like(hidden), np.zeros_like(output)
    for rate in rates:  # One call an epoch lets Python answer Ctrl-C.
        _epoch(rows, labels, rate, momentum, hidden, hidden_change, output, output_change)
    return hidden, output
