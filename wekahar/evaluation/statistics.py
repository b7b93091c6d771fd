"""Uncertainty, with the subject as the unit: windows of one person are not independent."""

from collections.abc import Sequence

import numpy as np
lazy from scipy import special, stats

from wekahar.header import Floats
from wekahar.learning.metrics import scores

RESAMPLES = 2000
FEWEST_PEOPLE = 5  # Resamples of fewer cannot cover the truth 95 times in 100.
FEW_PEOPLE = 8  # Up to here, resamples reach too little past the people that they are drawn from.
MOST_EXACT = 25  # pairs, past which Wilcoxon's statistic is near enough to normal


def intervals(tallies: Floats, metric: str, seed: int = 1) -> Floats:
    """95% intervals, (cells, 2), from tallies of shape (cells, subjects, 3, classes).

    This is the percentile bootstrap over subjects, widened as Student's t widens the normal
    interval, since plain percentiles cover too little when people are few. With very few it
    also covers Student's own interval, and with too few it is NaN.
    """
    cells, people = tallies.shape[:2]
    if people < FEWEST_PEOPLE:
        return np.full((cells, 2), np.nan)
    drawn = np.random.default_rng(seed).integers(people, size=(RESAMPLES, people))
    times = np.zeros((RESAMPLES, people))
    np.add.at(times, (np.arange(RESAMPLES)[:, None], drawn), 1)
    resampled = [scores(np.tensordot(times, cell, 1))[metric] for cell in tallies]
    reach = np.sqrt(people / (people - 1)) * special.stdtrit(people - 1, 0.975)
    tail = max(special.ndtr(-reach), 0.00005)
    low, high = np.quantile(resampled, [tail, 1 - tail], axis=1)
    if people <= FEW_PEOPLE:
        score, half = scores(tallies.sum(axis=1))[metric], reach * np.std(resampled, axis=1)
        low, high = np.minimum(low, score - half), np.maximum(high, score + half)
    return np.column_stack([low, high]).clip(0, 1)


def wilcoxon(differences: Floats) -> float:
    """The two-sided p-value of the signed-rank test. Tied sizes share their mean rank."""
    differences = differences[np.abs(differences) > 1e-12].round(12)
    if len(differences) > MOST_EXACT:
        return float(stats.wilcoxon(differences, method="asymptotic").pvalue)
    # SciPy's exact table holds only without ties, so count the sums over every choice of signs.
    ranks = (2 * stats.rankdata(np.abs(differences))).astype(int)
    chances = np.ones(1)
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    smaller = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


def paired(best: Floats, others: Sequence[Floats]) -> Floats:
    """Wilcoxon's p-values for per-subject scores, adjusted by Benjamini–Yekutieli."""
    raw = [wilcoxon(best - other) for other in others]
    return np.atleast_1d(stats.false_discovery_control(raw, method="by")) if raw else np.empty(0)
