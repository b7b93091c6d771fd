"""Scores from counts. Each works on a stack of tallies at once."""

from typing import Any

import numpy as np

from wekahar.header import Floats, Ints

BANDS = 15  # of confidence


def confusion(true: Any, predicted: Any, classes: int) -> Ints:
    """Rows are true labels."""
    cells = np.asarray(true, np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def tally(matrix: Any) -> Floats:
    """For each class, how many windows were right, true and predicted: (..., 3, classes)."""
    right = np.diagonal(matrix, axis1=-2, axis2=-1)
    return np.stack([right, matrix.sum(axis=-1), matrix.sum(axis=-2)], axis=-2, dtype=float)


def _share(part: Any, whole: Any) -> Any:
    return part / np.where(whole > 0, whole, 1)


def per_class(counts: Floats) -> dict[str, Floats]:
    right, true, predicted = np.moveaxis(counts, -2, 0)
    return {
        "precision": _share(right, predicted),
        "recall": _share(right, true),
        "f1": _share(2 * right, true + predicted),
    }


def scores(counts: Floats) -> dict[str, Any]:
    """Means are over the classes that occur: as true labels for recall, at all for the others."""
    right, true, predicted = np.moveaxis(counts, -2, 0)
    each, seen = per_class(counts), (true + predicted > 0).sum(axis=-1)
    return {
        "accuracy": _share(right.sum(axis=-1), true.sum(axis=-1)),
        "balanced_accuracy": _share(each["recall"].sum(axis=-1), (true > 0).sum(axis=-1)),
        "macro_f1": _share(each["f1"].sum(axis=-1), seen),
        "macro_precision": _share(each["precision"].sum(axis=-1), seen),
        "majority_baseline": _share(true.max(axis=-1), true.sum(axis=-1)),
    }


def kappa(matrix: Ints) -> float:
    right, true, predicted = tally(matrix) / matrix.sum()
    chance = float(true @ predicted)
    return (float(right.sum()) - chance) / (1 - chance) if chance < 1 else 1.0


def calibration_error(confidence: Any, right: Any) -> float:
    """The expected calibration error: the gap to accuracy, over equal bands of confidence."""
    bands = np.minimum((np.asarray(confidence) * BANDS).astype(int), BANDS - 1)
    return float(np.abs(np.bincount(bands, confidence - right)).sum() / len(bands))
