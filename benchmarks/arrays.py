"""Features against TSFEL, the speed of `motion`, and reading against pandas."""

import shutil
import time
from functools import partial

import numpy as np
import pandas as pd

import wekahar
from benchmarks.tools import best, check, say, wisdm_files

TSFEL_NAMES = {
    "mean": "Mean",
    "max": "Max",
    "min": "Min",
    "std": "Standard deviation",
    "range": "Peak to peak distance",
    "rms": "Root mean square",
}


def with_tsfel(windows, rate):
    """The 27 features. TSFEL has no SMA, and defines spectral entropy in another way."""
    import tsfel

    def only(names):
        everything = tsfel.get_features_by_domain()
        return {
            d: {n: f for n, f in features.items() if n in names}
            for d, features in everything.items()
        }

    def extract(names, signals, channels):
        options = {"fs": rate, "header_names": channels, "verbose": 0, "n_jobs": -1}
        return tsfel.time_series_features_extractor(
            only(names), list(signals.transpose(0, 2, 1)), **options
        )

    smv = np.linalg.norm(windows, axis=1, keepdims=True)
    plain = extract(
        TSFEL_NAMES.values(), np.concatenate([windows, smv], axis=1), ["x", "y", "z", "smv"]
    )
    spectral = extract(["Spectral entropy", "Absolute energy"], smv, ["smv"])
    return pd.concat([plain, spectral], axis=1).assign(sma=np.abs(windows).sum(axis=(1, 2)))


def against_tsfel(scratch):
    for data in ("demo", "demo-full"):
        recordings = wekahar.read(data)
        ours, table = best(lambda recordings=recordings: wekahar.extract(recordings), 5)
        windows = table.over_windows(lambda w: w["acc"])
        theirs, expected = best(lambda windows=windows: with_tsfel(windows, 51.2), 2)
        pairs = {
            f"{a}_{c}": f"{c}_{b}" for a, b in TSFEL_NAMES.items() for c in ("x", "y", "z", "smv")
        }
        pairs |= {"sma": "sma", "energy": "smv_Absolute energy"}
        check(
            np.allclose(table.to_frame()[list(pairs)], expected[list(pairs.values())]), "features"
        )
        say(
            f"{len(table):,} windows: TSFEL {theirs:.2f} s, "
            f"ulster27 {ours:.4f} s, {theirs / ours:.0f}x"
        )


def motion_speed(scratch):
    """CPU time for a window of each size in use, the threads' gain, and one window on its own."""
    for rate, samples in ((50, 128), (51.2, 131), (20, 200), (51.2, 204)):
        windows = np.random.default_rng(0).normal(3, 2, (5000, 3, samples))
        step = wekahar.WindowFeatures("motion", rate=rate).fit(windows)
        start = time.process_time()
        wall, whole = best(partial(step.transform, windows), 2)
        cpu = (time.process_time() - start) / 2
        alone, one = best(partial(step.recipe_.compute, {"acc": windows[7:8]}), 20)
        check(np.array_equal(one, whole[7:8]), "a window alone and in a block")
        say(
            f"{samples} samples at {rate:g} Hz: {1e6 * cpu / len(windows):.0f} µs of CPU a window, "
            f"{len(windows) / wall:,.0f} windows a second, one alone {1000 * alone:.1f} ms"
        )


def with_pandas(files):
    """The C parser, told to take the closing semicolon as a comment."""
    names = ["subject", "activity", "time", "x", "y", "z"]
    return pd.concat(
        [pd.read_csv(path, names=names, comment=";") for path in files], ignore_index=True
    )


def segments_with_pandas(files):
    """What `read` also does: a segment for each run with no gap, its rate and its samples."""
    frame = with_pandas(files)
    names, steps = frame[["subject", "activity"]], frame["time"].diff()
    starts = (names != names.shift()).any(axis=1) | (steps > 1e9) | (steps < 0)
    return [
        (rows[["x", "y", "z"]].to_numpy(), (len(rows) - 1) * 1e9 / max(np.ptp(rows["time"]), 1))
        for _, rows in frame.groupby(starts.cumsum())
    ]


def against_pandas(scratch):
    name, everything = wisdm_files(scratch)
    for files in (everything[:5], everything):
        (folder := scratch / str(len(files))).mkdir()
        for path in files:
            shutil.copy(path, folder)
        theirs, frame = best(lambda files=files: with_pandas(files), 9)
        ours, recordings = best(lambda folder=folder: wekahar.read(folder), 9)
        found = wekahar.inspect(recordings).to_dict()
        check(
            found["samples"] == len(frame)
            and np.allclose(found["mean"], frame[list("xyz")].mean(), atol=1e-5),
            "samples",
        )
        whole, segments = best(lambda files=files: segments_with_pandas(files), 9)
        check(len(segments) == found["segments"], "segments")
        say(f"{name}, {len(frame):,} samples: wekahar {ours:.2f} s")
        say(f"  pandas to a frame {theirs:.2f} s, {theirs / ours:.1f}x")
        say(f"  pandas to segments {whole:.2f} s, {whole / ours:.1f}x")
