"""The default model beside MiniRocket, and its memory."""

import json
import sys

import numpy as np
import pandas as pd

from benchmarks.tools import BASIC, WEKAHAR, command, real, say

SETS = {
    "hapt": {"only_activities": BASIC, "window": "2.56s", "overlap": 0.5},
    "wisdm-dataset": {"window": "10s"},
}


def flags(options):
    return [
        word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value)
    ]


def evaluated(name):
    seconds, peak, output = command(
        *WEKAHAR, "evaluate", real(name), *flags(SETS[name]), "--no-cache", "--json"
    )
    return seconds, peak, json.loads(output)


def against_minirocket(scratch):
    for name, options in SETS.items():
        ours, peak, found = evaluated(name)
        say(f"{name}: macro-F1 {found['macro_f1']:.4f} in {ours:.1f} s, {peak:.0f} MB")
        task = json.dumps({"data": str(real(name)), **options})
        score, theirs, penalty = json.loads(
            command(sys.executable, "-m", "benchmarks.minirocket", task)[2]
        )
        say(f"  MiniRocket, ridge {penalty}: {score:.4f} in {theirs:.1f} s, {theirs / ours:.1f}x")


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
