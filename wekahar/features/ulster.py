"""`ulster27`: the scenario study's 27 features, in its numbering."""

import numpy as np

from wekahar.header import Floats

GROUPS = {
    "mean": "means",
    "max": "extremes",
    "min": "extremes",
    "std": "spread",
    "range": "spread",
    "spectral": "spectral entropy",
    "": "energy",
}


def ulster27(windows: Floats, rate: float, axes: str) -> dict[str, Floats]:
    """Columns for windows of shape (n, axes, samples). The rate plays no part."""
    length = windows.shape[-1]
    squares = np.square(windows)
    power = squares.sum(axis=1, keepdims=True)
    signals = np.concatenate([windows, np.sqrt(power)], axis=1)
    highest, lowest = signals.max(axis=-1), signals.min(axis=-1)
    energy = np.concatenate([squares.sum(axis=-1), power.sum(axis=-1)], axis=1)
    # Measured from its first sample, a constant signal is exactly zero.
    shifted = signals - signals[..., :1]
    statistics = {
        "mean": signals.mean(axis=-1),
        "max": highest,
        "min": lowest,
        "std": shifted.std(axis=-1),
        "range": highest - lowest,
        "rms": np.sqrt(energy / length),
    }
    columns = {
        f"{statistic}_{channel}": values[:, index]
        for statistic, values in statistics.items()
        for index, channel in enumerate([*axes, "smv"])
    }
    columns["sma"] = np.abs(windows).sum(axis=(1, 2))
    columns["spectral_entropy"] = _entropy(np.abs(np.fft.rfft(shifted[:, -1])[:, 1:]))
    columns["energy"] = energy[:, -1]  # By Parseval, the sum of |DFT|² / N.
    return columns


def _entropy(magnitudes: Floats) -> Floats:
    total = magnitudes.sum(axis=-1, keepdims=True)
    shares = magnitudes / np.where(total > 0, total, 1)
    entropy = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=-1)
    return np.asarray(entropy / np.log(max(magnitudes.shape[-1], 2)) + 0.0)
