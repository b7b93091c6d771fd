import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, signal, stats
from support import study_frame

import wekahar
from wekahar.features.sets import FEATURE_SETS
from wekahar.features.ulster import ulster27
from wekahar.features.wisdm import wisdm112


def test_ulster27_by_hand():
    window = np.array([[[3, 0, -3, 0], [4, 0, 4, 0], [0, 1, 0, -1]]], float)  # SMV: 5, 1, 5, 1
    expected = [
        *(0, 2, 0, 3),
        *(3, 4, 1, 5),
        *(-3, 0, -1, 1),
        *(4.5**0.5, 2, 0.5**0.5, 2),
        *(6, 4, 2, 4),
        *(4.5**0.5, 8**0.5, 0.5**0.5, 13**0.5),
        16,
        0,  # The DFT is 12, 0, 8, 0, so one bin has it all.
        (12**2 + 8**2) / 4,
    ]
    assert [column[0] for column in ulster27(window, 1, "xyz").values()] == pytest.approx(expected)


def test_spectral_entropy_by_hand():
    phase = 2 * np.pi * np.arange(8) / 8
    window = (9 + 3 * np.cos(phase) + np.cos(2 * phase))[None, None]
    by_hand = -(0.75 * np.log(0.75) + 0.25 * np.log(0.25)) / np.log(4)
    assert ulster27(window, 1, "x")["spectral_entropy"] == pytest.approx([by_hand])


def plain112(window):
    def statistics(axes, signs):
        functions = [
            np.mean,
            np.std,
            lambda v: np.mean(np.abs(v - v.mean())),
            np.min,
            np.max,
            np.ptp,
            np.median,
            stats.median_abs_deviation,
            stats.iqr,
            *([lambda v: np.sum(v < 0), lambda v: np.sum(v > 0)] if signs else []),
            lambda v: np.sum(v > v.mean()),
            lambda v: len(signal.find_peaks(v)[0]),
            stats.skew,
            stats.kurtosis,
            lambda v: np.sum(v**2) / len(v),
        ]
        totals = [np.linalg.norm(axes, axis=0).mean(), np.abs(axes).sum() / axes.shape[1]]
        return [function(axis) for function in functions for axis in axes] + totals

    def indices(axes):
        highest, lowest = np.argmax(axes, axis=1), np.argmin(axes, axis=1)
        return [*highest, *lowest, *abs(highest - lowest)]

    spectra = np.abs(fft.fft(window))[:, 1 : window.shape[1] // 2 + 1]
    return (
        statistics(window, True) + statistics(spectra, False) + indices(window) + indices(spectra)
    )


@given(st.integers(0, 999), st.integers(31, 130), st.sampled_from([1, 4, 1024]))
def test_wisdm112_agrees_with_scipy(seed, length, fineness):
    """Coarse values give plateaus, ties and zeros."""
    windows = (
        np.round(np.random.default_rng(seed).normal(1, 3, (2, 3, length)) * fineness) / fineness
    )
    ours = np.column_stack(list(wisdm112(windows, 20, "xyz").values()))
    assert ours.shape == (2, 112)
    assert np.allclose(ours, [plain112(window) for window in windows], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("value", [0, 0.1, 9.81, -1e8])
def test_a_constant_window_has_no_entropy_skewness_or_kurtosis(value):
    window = np.full((1, 3, 204), float(value))
    columns = ulster27(window, 50, "xyz") | wisdm112(window, 50, "xyz")
    for name in ("spectral_entropy", "skewness_x", "kurtosis_y", "fft_kurtosis_z"):
        assert columns[name] == 0


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_changing_x_alone_changes_nothing_in_a_yz_table(tmp_path, features):
    frame, tables = study_frame(subjects=2), []
    for x in (frame["x"], frame["x"][::-1].to_numpy() * -1.5):
        frame.assign(x=x).to_csv(tmp_path / "a.csv", index=False)
        tables.append(
            wekahar.extract(wekahar.read(tmp_path / "a.csv"), features=features, axes="yz")
        )
    assert np.array_equal(tables[0].X, tables[1].X)
    assert not [name for name in tables[0].features if name.endswith("_x")]
