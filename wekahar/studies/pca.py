"""The axis study's way to choose two axes: by their loadings on the principal components."""

import numpy as np

from wekahar.features.table import FeatureTable
from wekahar.header import Floats
from wekahar.signals.sensors import Windows


def moments(table: FeatureTable) -> Floats:
    """Each window's mean outer product of (x, y, z, 1), which holds its means and covariances.

    With several sensors, the axes are chosen on the first.
    """
    assert table.recipe
    sensor = table.recipe.sensors[0]

    def of(block: Windows) -> Floats:
        rows = np.concatenate([block[sensor], np.ones_like(block[sensor][:, :1])], axis=1)
        return np.asarray(rows @ rows.transpose(0, 2, 1) / rows.shape[-1])

    return table.over_windows(of)


def pair(moments: Floats) -> str:
    """The two axes that load most on the first two principal components, weighted by variance."""
    pooled = moments.mean(axis=0)
    variances, components = np.linalg.eigh(pooled[:3, :3] - np.outer(pooled[3, :3], pooled[3, :3]))
    weakest = (components[:, 1:] ** 2 @ variances[1:]).argmin()
    return "xyz".replace("xyz"[weakest], "")
