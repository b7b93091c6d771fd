"""A multinomial logistic regression held as arrays, as a model of Weka's own `Logistic`."""

import numpy as np
from numpy.typing import ArrayLike

from wekahar.bridge import schemes
from wekahar.bridge.instances import to_instances
from wekahar.bridge.jvm import java, java_errors
from wekahar.header import Header


def to_weka(header: Header, weights: ArrayLike, bias: ArrayLike, means: ArrayLike) -> bytes:
    """The model file that gives `softmax(X @ weights + bias)`, for the Explorer and Weka's `-l`.

    `weights` has shape (features, classes). The features are numeric, and a missing value takes
    its column's entry in `means`.
    """
    terms = np.vstack([bias, weights]).astype(np.float64)
    centre = np.asarray(means, np.float64)
    # Two made-up rows set up Logistic's filters: they have these means, and no constant column.
    spread = np.maximum(1, np.abs(centre))
    with java_errors("Weka cannot hold the model"):
        rows = to_instances(header, np.array([centre - spread, centre + spread]), np.arange(2))
        model = java("weka.classifiers.functions.Logistic")()
        model.setOptions(["-C", "-M", "1"])  # Its other optimiser needs a huge square matrix.
        model.buildClassifier(rows)
        # Weka measures each class against the last.
        for row, values in zip(model.coefficients(), terms[:, :-1] - terms[:, -1:], strict=True):
            row[:] = np.ascontiguousarray(values)
        model.setMaxIts(-1)
        return schemes.serialise(model, rows.stringFreeStructure())
