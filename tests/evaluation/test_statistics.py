import numpy as np
import pytest
from scipy import stats

from wekahar.evaluation.statistics import intervals, paired


@pytest.mark.parametrize("people", [9, 30])
def test_intervals_cover_the_truth_about_95_times_in_100(people):
    """Simulated people differ in their accuracy, whose mean is 0.8."""
    random = np.random.default_rng(people)
    windows = random.integers(100, 300, (600, people))
    right = random.binomial(windows, random.beta(8, 2, windows.shape))
    low, high = intervals(
        np.stack([right, windows, windows], axis=-1)[..., None] * 1.0, "accuracy"
    ).T
    assert 0.92 < np.mean((low <= 0.8) & (high >= 0.8)) < 0.98


def test_comparisons_are_paired_and_corrected():
    best = np.random.default_rng(0).uniform(0.5, 1, 12)
    worse = best - np.linspace(0.001, 0.01, 12)
    p = paired(best, [worse, best])
    assert p[0] == pytest.approx(stats.wilcoxon(best, worse).pvalue * 2 * 1.5)
    assert p[1] == 1
