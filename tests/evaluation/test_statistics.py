import itertools

import numpy as np
import pytest
from scipy import stats

from wekahar.evaluation.statistics import intervals, paired, wilcoxon


@pytest.mark.parametrize("people", [5, 6, 9, 30])
def test_intervals_cover_the_truth_about_95_times_in_100(people):
    """Simulated people differ in their accuracy, whose mean is 0.8."""
    random = np.random.default_rng(people)
    windows = random.integers(100, 300, (2000, people))
    right = random.binomial(windows, random.beta(8, 2, windows.shape))
    low, high = intervals(
        np.stack([right, windows, windows], axis=-1)[..., None] * 1.0, "accuracy"
    ).T
    assert 0.91 < np.mean((low <= 0.8) & (high >= 0.8)) < 0.98


def test_comparisons_are_paired_and_corrected():
    best = np.random.default_rng(0).uniform(0.5, 1, 12)
    worse = best - np.linspace(0.001, 0.01, 12)
    p = paired(best, [worse, best])
    assert p[0] == pytest.approx(stats.wilcoxon(best, worse).pvalue * 2 * 1.5)
    assert p[1] == 1


@pytest.mark.parametrize("people", [1, 2, 4])
def test_too_few_people_give_no_interval(people):
    tallies = np.ones((1, people, 3, 1)) * [[8], [10], [10]]
    assert np.isnan(intervals(tallies, "accuracy")).all()


def test_intervals_are_scipy_s_percentile_bootstrap():
    right = np.random.default_rng(3).integers(50, 100, 12)
    tallies = np.stack([right, np.full(12, 100), np.full(12, 100)], axis=-1)[None, ..., None] * 1.0
    level = 2 * stats.norm.cdf(np.sqrt(12 / 11) * stats.t.ppf(0.975, 11)) - 1
    theirs = stats.bootstrap(
        (right / 100,),
        np.mean,
        n_resamples=2000,
        confidence_level=level,
        method="percentile",
        rng=1,
    )
    assert intervals(tallies, "accuracy")[0] == pytest.approx(theirs.confidence_interval)


@pytest.mark.parametrize("seed", range(12))
def test_tied_differences_get_the_p_of_every_choice_of_signs(seed):
    differences = np.random.default_rng(seed).choice([-0.1, 0.1, 0.1, 0.1, 0.2], 10)
    ranks = stats.rankdata(np.abs(differences))
    sums = np.array(list(itertools.product((-1, 1), repeat=10))) @ ranks
    expected = np.mean(np.abs(sums) >= abs(np.sign(differences) @ ranks))
    assert paired(differences, [np.zeros(10)])[0] == pytest.approx(expected)


def test_without_ties_the_p_is_scipy_s():
    differences = np.random.default_rng(0).normal(0.3, 1, 20)
    assert wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)
