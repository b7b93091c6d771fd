"""Each command and its Python call, and how time and memory grow."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy import signal

import wekahar
from benchmarks.tools import BASIC, WEKAHAR, best, command, real, say, wisdm_files

G = 9.80665


def write(path, times, samples):
    pyarrow.csv.write_csv(pa.table([times, *samples.round(5)], ["time", "x", "y", "z"]), path)


def scale(scratch):
    name, files = wisdm_files(scratch)
    times = []
    for copies in (1, 10):
        (folder := scratch / f"x{copies}").mkdir()
        for copy in range(copies):
            for path in files:
                (folder / f"{copy}{path.name}").write_bytes(
                    re.sub(rb"(?m)^(?=\d)", b"%d" % (copy + 1), path.read_bytes())
                )
        seconds, peak, _ = command(*WEKAHAR, "arff", folder, "-o", scratch / "a.arff")
        times.append(seconds)
        say(
            f"arff on {copies} x {name}: {seconds:.1f} s ({seconds / times[0]:.1f}x), {peak:.0f} MB"
        )
    source = wekahar.read("demo")
    samples = np.hstack([source.load(segment)[1]["acc"] for segment in source.segments])
    day = np.tile(signal.resample_poly(samples, 2, 1, axis=1), 19)[:, :8_640_000]
    write(scratch / "day.csv", np.arange(day.shape[1]) / 100, day)
    for options in ("", "--window 2.56s --overlap 0.5"):
        command(*WEKAHAR, "train", "demo", *options.split(), "-o", scratch / "model")
        seconds, peak, _ = command(
            *WEKAHAR, "predict", scratch / "model", scratch / "day.csv", "-o", scratch / "out.csv"
        )
        say(f"predict on a day at 100 Hz, {options or 'defaults'}: {seconds:.1f} s, {peak:.0f} MB")


def each(scratch):
    say(f"--help: {min(command(*WEKAHAR, '--help')[0] for _ in range(3)):.2f} s")
    out, model = scratch / "out.arff", scratch / "model"
    for data in ("demo", "demo-full"):
        calls = {
            "inspect": ([data], lambda data: str(wekahar.inspect(data))),
            "arff": (
                [data, "-o", out],
                lambda data: wekahar.extract(wekahar.read(data)).to_arff(out),
            ),
            "evaluate": (
                [data, "--classifier", "J48", "--no-cache"],
                lambda data: wekahar.evaluate(data, "J48", cache=False),
            ),
            "train": ([data, "-o", model], lambda data: wekahar.train(data).save(model)),
            "predict": (
                [model, data, "-o", out],
                lambda data: wekahar.predict(model, data).to_csv(out),
            ),
        }
        for name, (words, call) in calls.items():
            shell, peak, _ = command(*WEKAHAR, name, *words)
            inside, _ = best(lambda call=call, data=data: call(data), 1 if name == "train" else 2)
            say(f"{name} {data}: command {shell:.1f} s, {peak:.0f} MB; Python call {inside:.2f} s")


def labelling(scratch):
    """On HAPT: train on odd subjects, and label the even ones' unbroken recordings."""
    hapt = wekahar.read(real("hapt"))
    odd, even = (hapt.only(subjects=hapt.subjects[first::2]) for first in (0, 1))
    table = wekahar.extract(
        odd.only(activities=BASIC), features="motion", window="2.56s", overlap=0.5
    )
    model = wekahar.train(table)
    for smooth in (None, "5s", "10s"):
        say(f"smoothing {smooth}: {wekahar.predict(model, even, smooth=smooth).scores}")
    samples = np.hstack([even.load(segment)[1]["acc"] for segment in even.segments])
    times, fine = np.arange(samples.shape[1]) / 50, np.arange(2 * samples.shape[1]) / 100
    write(scratch / "a.csv", times, samples)
    expected = wekahar.predict(model, scratch / "a.csv").windows["activity"]
    doubled = {
        "band-limited": signal.resample_poly(samples, 2, 1, axis=1, padtype="line"),
        "linear": np.array([np.interp(fine, times, axis) for axis in samples]),
    }
    for how, values in doubled.items():
        write(scratch / "b.csv", fine, values / G)
        same = pd.Series(wekahar.predict(model, scratch / "b.csv").windows["activity"] == expected)
        say(f"in g at 100 Hz ({how}): {same.mean():.2%} of {len(same):,} labels stay")
