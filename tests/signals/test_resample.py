import numpy as np
import pytest

from wekahar.errors import DataError
from wekahar.signals.resample import Resampler


def at_rate(times, samples, rate):
    resampler = Resampler(rate, times)
    runs = [*resampler.push(times, samples), *resampler.close()]
    return np.concatenate([run[0] for run in runs]), np.hstack([run[1] for run in runs])


def sine(times, hertz):
    return np.tile(np.sin(2 * np.pi * hertz * times), (3, 1))


@pytest.mark.parametrize(
    "times",
    [
        np.arange(6000) / 100,
        np.arange(3072) / 51.2,
        np.arange(900) / 15,
        np.r_[np.arange(400) / 20, 20 + np.arange(2000) / 100, 40 + np.arange(400) / 20],
        np.arange(300_000) / 100,
    ],
    ids=["down", "down unevenly", "up", "a change midway", "many blocks"],
)
def test_a_sine_keeps_its_frequency_and_phase(times):
    new, samples = at_rate(times, sine(times, 2), 20)
    assert len(new) == pytest.approx(round(times[-1]) * 20, abs=5)  # A change shows after 0.2 s.
    assert np.abs(samples - sine(new, 2))[:, 20:-20].max() < 0.05


def test_what_lies_above_the_new_nyquist_does_not_fold_back():
    times = np.arange(6000) / 100
    assert np.abs(at_rate(times, sine(times, 17), 20)[1][:, 40:-40]).max() < 0.01


def test_a_segment_within_two_percent_is_untouched_despite_jitter():
    times = np.arange(1000) / 20.3 + np.random.default_rng(0).uniform(-0.01, 0.01, 1000)
    samples = sine(times, 2)
    assert np.array_equal(at_rate(times, samples, 20)[1], samples)


def test_a_right_mean_rate_does_not_hide_a_change():
    times = np.r_[np.arange(300) / 10, 30 + np.arange(900) / 30]
    assert np.allclose(np.diff(at_rate(times, sine(times, 1), 20)[0])[5:], 0.05)


def test_resampling_has_a_limit():
    times = np.arange(1000) / 20
    with pytest.raises(DataError, match="limit"):
        at_rate(times, sine(times, 1), 500_000)
