"""Rough seconds to train each kind of learner, from its rows, features and classes."""

from collections.abc import Callable
from functools import partial

Cost = Callable[[int, int, int], float]

# Microseconds for each row.
_WEKA: dict[str, Cost] = {
    "MultilayerPerceptron": lambda rows, d, k: 1.75 * (d + k) ** 2 + 70,
    "DecisionTable": lambda rows, d, k: 0.6 * d**2,
    "SMO": lambda rows, d, k: 2 * d * k**0.5,
    "IBk": lambda rows, d, k: d * rows / 2000,
    "Logistic": lambda rows, d, k: d * k * max(1, d * k / 150) ** 2,
    "J48": lambda rows, d, k: 2 * d,
    "NaiveBayes": lambda rows, d, k: 0.4 * d,
}
COMPILED: dict[str, Cost] = {"MultilayerPerceptron": lambda rows, d, k: (d + k) ** 2 / 30 + 27}


def general(rows: int, features: int, classes: int) -> float:
    return 0.3 + rows * features * 3e-5


def network(rows: int, features: int, classes: int) -> float:
    return 5 + rows * features * 1e-5


def default(rows: int, features: int, classes: int) -> float:
    return 0.05 + rows * features * (features + 40 * classes) * 2e-11


def weka(name: str, options: str, fast: bool) -> Cost:
    if name not in _WEKA:
        return general
    return partial(_known, name, 2 if options else 0.01, fast)  # Options can cost anything.


def _known(name: str, least: float, fast: bool, rows: int, features: int, classes: int) -> float:
    per_row = COMPILED[name] if fast else _WEKA[name]
    return least + rows * per_row(rows, features, classes) / 1e6
