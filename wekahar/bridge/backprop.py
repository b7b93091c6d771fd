"""Row-by-row back-propagation through one hidden layer of sigmoid units, compiled by Numba.

Each row needs the weights that the row before it left, so the time goes to one long chain of
dependent operations. To shorten it, units are computed together, one to each lane of a vector.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from wekahar.bridge.vectors import LANES, if_less, load, power_of_two, store, zeros

Array = NDArray[np.float64]
_inline: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(forceinline=True)

# Weka's sigmoid is exactly 0 or 1 beyond this.
_SATURATION = 45.0
# Adding this rounds a small number to an integer, and leaves the integer in the lowest bits,
# with the bias that a float64's exponent has.
_ROUNDER = 1.5 * 2.0**52 + 1023
_LOG2_E = 1 / math.log(2)
# 2**f = p(f) / p(-f) to float64's precision for |f| <= 1/2: Padé's approximant of degree 6.
_PADE = tuple(math.comb(6, k) / math.perm(12, k) * math.log(2) ** k for k in range(7))


@_inline
def _sigmoid(z: Any) -> Any:
    """Compute 1 / (1 + exp(-z)) in each lane, to within a few units in the last place."""
    # exp(-z) = 2**n * 2**f, for the nearest integer n. One division serves both fractions.
    rounded = _ROUNDER - z * _LOG2_E
    f = (_ROUNDER - rounded) - z * _LOG2_E
    p = _PADE
    f2 = f * f
    f4 = f2 * f2
    even = (p[0] + p[2] * f2) + f4 * (p[4] + p[6] * f2)
    odd = (p[1] + p[3] * f2) + f4 * p[5]
    above, below = even + f * odd, even - f * odd
    value = below / (below + above * power_of_two(rounded))
    return if_less(z, -_SATURATION, 0.0, if_less(_SATURATION, z, 1.0, value))


@_inline
def _step(layer: Array, source: int, unit: int, push: Any, momentum: float) -> tuple[Any, Any]:
    """Move one vector of weights. Return them and their last change, both as they were."""
    weight, change = load(layer, 2 * source, unit), load(layer, 2 * source + 1, unit)
    new_change = push + momentum * change
    store(layer, 2 * source, unit, weight + new_change)
    store(layer, 2 * source + 1, unit, new_change)
    return weight, change


def _compile(function: Callable[..., None]) -> Callable[..., None]:
    """Compile on first use, and keep the machine code if some folder can be written."""
    compiled: Callable[..., None]
    try:
        compiled = numba.njit(function, nogil=True, cache=True)
    except RuntimeError:
        compiled = numba.njit(function, nogil=True)
    return compiled


@_compile
def _epoch(
    rows: Array,
    overlaps: Array,
    labels: NDArray[np.intp],
    rate: float,
    momentum: float,
    targets: Array,
    hidden: Array,
    output: Array,
    backward: Array,
    hidden_state: Array,
    output_state: Array,
    n_hidden: int,
) -> None:
    """Learn from each row once.

    `backward` is `output` transposed and without biases, so that both passes add whole vectors
    and neither sums across lanes. `hidden_state` holds the hidden units' sums for the coming
    row, then their values. `output_state` holds the output units' errors times the rate.
    """
    for row in range(len(rows)):
        following = row + 1 if row + 1 < len(rows) else 0

        for unit in range(0, hidden.shape[1], LANES):
            store(hidden_state, 1, unit, _sigmoid(load(hidden_state, 0, unit)))

        for unit in range(0, output.shape[1], LANES):
            total = load(output, 0, unit)
            for source in range(n_hidden):
                total = total + load(output, 2 * source + 2, unit) * hidden_state[1, source]
            value = _sigmoid(total)
            miss = load(targets, labels[row], unit) - value
            store(output_state, 0, unit, (miss * rate) * (value - value * value))

        for unit in range(0, hidden.shape[1], LANES):
            value = load(hidden_state, 1, unit)
            blame = zeros()
            for source in range(len(targets)):
                error = output_state[0, source]
                weight, _ = _step(backward, source, unit, value * error, momentum)
                blame = blame + weight * error
            push = blame * (value - value * value)

            # The next row's sums are those under the weights moved by momentum alone, plus this
            # row's push times the two rows' dot product. Only that last term has to wait.
            total = zeros()
            for source in range(rows.shape[1]):
                weight, change = _step(hidden, source, unit, push * rows[row, source], momentum)
                total = total + (weight + momentum * change) * rows[following, source]
            store(hidden_state, 0, unit, total + push * overlaps[row])

        for unit in range(0, output.shape[1], LANES):
            push = load(output_state, 0, unit)
            _step(output, 0, unit, push, momentum)
            for source in range(n_hidden):
                _step(output, source + 1, unit, push * hidden_state[1, source], momentum)


def _padded(values: Array) -> Array:
    """Copy a matrix so that each row is whole vectors, each within one cache line."""
    height, width = len(values), math.ceil(values.shape[1] / LANES) * LANES
    memory = np.zeros(height * width + LANES)
    start = -memory.ctypes.data // memory.itemsize % LANES
    padded = memory[start : start + height * width].reshape(height, width)
    padded[:, : values.shape[1]] = values
    return padded


def _layer(weights: Array) -> Array:
    """Lay out (sources, units) weights, each row followed by a row for its last change."""
    layer = np.zeros((2 * len(weights), weights.shape[1]))
    layer[::2] = weights
    return _padded(layer)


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
    n_hidden, n_classes = len(hidden), len(output)
    rows = np.ones((len(features), 1 + features.shape[1]))
    rows[:, 1:] = features
    overlaps = np.einsum("ij,ij->i", rows, np.roll(rows, -1, axis=0))
    targets = _padded(np.eye(n_classes))
    layers = _layer(hidden.T), _layer(output.T), _layer(output[:, 1:])
    states = _padded(np.zeros((2, n_hidden))), _padded(np.zeros((1, n_classes)))
    states[0][0, :n_hidden] = np.einsum("ij,j->i", hidden, rows[0])
    # One call an epoch lets Python answer Ctrl-C.
    for rate in rates:
        _epoch(rows, overlaps, labels, rate, momentum, targets, *layers, *states, n_hidden)
    return layers[0][::2, :n_hidden].T, layers[1][::2, :n_classes].T
