"""The default model beside MiniRocket, and beside wekahar 0.1's default, which Weka trained."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import signal

import wekahar
from benchmarks.tools import BASIC, WEKAHAR, command, real, say, write

RELEASE = "53f0f41"
SETS = {
    "hapt": {"only_activities": BASIC, "window": "2.56s", "overlap": 0.5},
    "wisdm-dataset": {"window": "10s"},
}


def flags(options):
    return [
        word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value)
    ]


def released(scratch):
    """The command of wekahar 0.1, from this repository's history."""
    root, archive = Path(__file__).parents[1], scratch / "release.tar"
    subprocess.run(["git", "-C", root, "archive", "-o", archive, RELEASE, "wekahar"], check=True)
    subprocess.run(["tar", "-xf", archive, "-C", scratch], check=True)
    return ["env", f"PYTHONPATH={scratch}", sys.executable, "-P", "-m", "wekahar"]


def evaluated(program, name, *more):
    seconds, peak, output = command(
        *program, "evaluate", real(name), *flags(SETS[name]), "--no-cache", "--json", *more
    )
    return seconds, peak, json.loads(output)


def against_minirocket(scratch):
    for name, options in SETS.items():
        ours, peak, found = evaluated(WEKAHAR, name)
        say(f"{name}: macro-F1 {found['macro_f1']:.4f} in {ours:.1f} s, {peak:.0f} MB")
        task = json.dumps({"data": str(real(name)), **options})
        score, theirs, penalty = json.loads(
            command(sys.executable, "-m", "benchmarks.minirocket", task)[2]
        )
        say(f"  MiniRocket, ridge {penalty}: {score:.4f} in {theirs:.1f} s, {theirs / ours:.1f}x")


def against_the_release(scratch):
    programs, model, day = (WEKAHAR, released(scratch)), scratch / "model", scratch / "day.csv"

    def compare(what, runs):
        (ours, peak, *_), (theirs, their_peak, *_) = runs
        say(f"{what}: {ours:.1f} s, {peak:.0f} MB; 0.1 {theirs:.1f} s, {their_peak:.0f} MB")
        say(f"  {theirs / ours:.1f}x")

    source = wekahar.read("demo")
    samples = np.hstack([source.load(segment)[1]["acc"] for segment in source.segments])
    values = np.tile(signal.resample_poly(samples, 2, 1, axis=1), 19)[:, :8_640_000]
    write(day, np.arange(values.shape[1]) / 100, values)
    for options in ("--window 4s", "--window 2.56s --overlap 0.5"):
        runs = []
        for program in programs:
            command(*program, "train", "demo", *options.split(), "-o", model)
            runs.append(command(*program, "predict", model, day, "-o", scratch / "out.csv"))
        compare(f"predict, a day at 100 Hz, {options}", runs)
    compare(
        "train demo-full", [command(*each, "train", "demo-full", "-o", model) for each in programs]
    )
    runs = [evaluated(each, "wisdm-dataset", "--features", "motion") for each in programs]
    compare(
        f"evaluate WISDM 2019 ({runs[0][2]['macro_f1']:.4f}; 0.1 {runs[1][2]['macro_f1']:.4f})",
        runs,
    )


def _made_up(path, activities, positions, windows):
    """Ten simulated people at 50 Hz. Each activity has its own tempo and size."""
    random, frames, count = np.random.default_rng(0), [], 200 * windows // (10 * activities)
    times = np.arange(count) / 50
    for person, code in np.ndindex(10, activities):
        wave = (1 + code % 6) * np.sin(2 * np.pi * (0.5 + 0.3 * (code // 6)) * times)
        columns = {
            f"{position}_{kind}_{axis}": 9.8 * (kind + axis == "accz") + random.normal(wave, 0.5)
            for position in positions
            for kind in (("acc", "gyro") if positions[1:] else ("acc",))
            for axis in "xyz"
        }
        about = {"subject": f"p{person}", "activity": f"a{code}", "time": times + code * count}
        frames.append(pd.DataFrame(columns).round(3).assign(**about))
    pd.concat(frames).to_csv(path, index=False)
    return [path, "--units", "m/s2", "--gyro-units", "rad/s"]


def memory(scratch):
    data, model = _made_up(scratch / "many.csv", 60, ["wrist"], 10_000), scratch / "model"
    seconds, peak, _ = command(*WEKAHAR, "train", *data, "-o", model)
    size = model.stat().st_size / 2**20
    say(f"train, 60 activities: {seconds:.1f} s, {peak:.0f} MB; the file {size:.1f} MB")
    seconds, peak, _ = command(*WEKAHAR, "predict", model, *data, "-o", scratch / "out.csv")
    say(f"predict with it: {seconds:.1f} s, {peak:.0f} MB")
    positions = ["wrist", "arm", "chest", "thigh", "ankle"]
    data = _made_up(scratch / "wide.csv", 10, positions, 10_000)
    seconds, peak, _ = command(*WEKAHAR, "evaluate", *data, "--sensors", "all", "--no-cache")
    say(f"evaluate, five positions with two sensors: {seconds:.1f} s, {peak:.0f} MB")
