"""Uncertainty, with the subject as the unit: windows of one person are not independent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

from wekahar.header import Floats
from wekahar.learning.metrics import scores

RESAMPLES = 2000


def intervals(tallies: Floats, metric: str, seed: int = 1) -> Floats:
    """95% intervals, (cells, 2), from tallies of shape (cells, subjects, 3, classes).

    This is the percentile bootstrap over subjects, widened as Student's t widens the normal
    interval, since plain percentiles cover too little when people are few.
    """
    cells, people = tallies.shape[:2]
    if people < 2:
        return np.full((cells, 2), np.nan)

    def statistic(chosen: Any, axis: int) -> Any:
        drawn = np.atleast_2d(chosen).astype(int)
        weights = np.zeros((len(drawn), people))
        np.add.at(weights, (np.arange(len(drawn))[:, None], drawn), 1)
        totals = (weights @ tallies.reshape(cells, people, -1)).reshape(cells, len(drawn), 3, -1)
        return scores(totals)[metric].reshape(cells, *chosen.shape[:-1])

    reach = np.sqrt(people / (people - 1)) * stats.t.ppf(0.975, people - 1)
    found = stats.bootstrap(
        (np.arange(people),),
        statistic,
        n_resamples=RESAMPLES,
        batch=250,
        confidence_level=min(2 * stats.norm.cdf(reach) - 1, 0.9999),
        method="percentile",
        rng=seed,
    )
    return np.column_stack(found.confidence_interval)


def paired(best: Floats, others: Sequence[Floats]) -> Floats:
    """Two-sided Wilcoxon p-values for per-subject scores, adjusted by Benjamini–Yekutieli."""

    def test(differences: Floats) -> float:
        differences = differences[np.abs(differences) > 1e-12].round(12)
        if not len(differences):
            return 1.0
        method = "exact" if len(differences) <= 25 else "asymptotic"
        return float(stats.wilcoxon(differences, method=method).pvalue)

    raw = [test(best - other) for other in others]
    return np.atleast_1d(stats.false_discovery_control(raw, method="by")) if raw else np.empty(0)
