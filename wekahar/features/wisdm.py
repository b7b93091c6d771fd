"""`wisdm112`: the feature study's 50 time, 44 spectral and 18 index features."""

import numpy as np

from wekahar.header import Floats

GROUPS = {
    "fft_arg": "places of spectral peaks",
    "fft_": "spectral statistics",
    "arg": "places of extremes",
    "": "statistics in time",
}


def wisdm112(windows: Floats, rate: float, axes: str) -> dict[str, Floats]:
    """Columns for windows of shape (n, axes, samples). The rate plays no part."""
    # Bin 0 is dropped, so the shift changes nothing but makes a constant window exactly zero.
    spectrum = np.abs(np.fft.rfft(windows - windows[..., :1])[..., 1:])
    spectral = _statistics(spectrum)
    del spectral["negative_count"], spectral["positive_count"]
    stages = [
        ("", _statistics(windows) | _totals(windows)),
        ("fft_", spectral | _totals(spectrum)),
        ("", _indices(windows)),
        ("fft_", _indices(spectrum)),
    ]
    columns = {}
    for prefix, stage in stages:
        for name, values in stage.items():
            if values.ndim == 1:
                columns[prefix + name] = values
            else:
                columns |= {f"{prefix}{name}_{axis}": values[:, j] for j, axis in enumerate(axes)}
    return columns


def _quantile(ordered: Floats, share: float) -> Floats:
    position = share * (ordered.shape[-1] - 1)
    low, high = ordered[..., int(position)], ordered[..., int(np.ceil(position))]
    return np.asarray(low + (high - low) * (position % 1))


def _peaks(values: Floats) -> Floats:
    """Rises followed by a fall, with any plateau between, as scipy.signal.find_peaks counts."""
    slope = np.sign(np.diff(values))
    latest = np.maximum.accumulate((slope != 0) * np.arange(slope.shape[-1]), axis=-1)
    heading = np.take_along_axis(slope, latest, axis=-1)
    return np.asarray(((heading[..., :-1] > 0) & (slope[..., 1:] < 0)).sum(axis=-1))


def _statistics(values: Floats) -> dict[str, Floats]:
    ordered = np.sort(values)
    lowest, highest, median = ordered[..., 0], ordered[..., -1], _quantile(ordered, 0.5)
    mean = np.where(lowest == highest, lowest, values.mean(axis=-1))
    centred = values - mean[..., None]
    deviation = np.sqrt(np.square(centred).mean(axis=-1))
    scores = centred / np.where(deviation > 0, deviation, 1)[..., None]
    squares = np.square(scores)
    return {
        "mean": mean,
        "std": deviation,
        "mean_deviation": np.abs(centred).mean(axis=-1),
        "min": lowest,
        "max": highest,
        "range": highest - lowest,
        "median": median,
        "median_deviation": _quantile(np.sort(np.abs(values - median[..., None])), 0.5),
        "iqr": _quantile(ordered, 0.75) - _quantile(ordered, 0.25),
        "negative_count": (values < 0).sum(axis=-1),
        "positive_count": (values > 0).sum(axis=-1),
        "above_mean": (centred > 0).sum(axis=-1),
        "peaks": _peaks(values),
        "skewness": (squares * scores).mean(axis=-1),
        "kurtosis": np.where(deviation > 0, np.square(squares).mean(axis=-1) - 3, 0),
        "energy": np.square(values).mean(axis=-1),
    }


def _totals(values: Floats) -> dict[str, Floats]:
    return {
        "resultant": np.sqrt(np.square(values).sum(axis=1)).mean(axis=-1),
        "sma": np.abs(values).sum(axis=1).mean(axis=-1),
    }


def _indices(values: Floats) -> dict[str, Floats]:
    highest, lowest = values.argmax(axis=-1), values.argmin(axis=-1)
    return {"argmax": highest, "argmin": lowest, "arg_distance": np.abs(highest - lowest)}
