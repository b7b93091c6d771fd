"""Labelling what a model did not train on. Models learn from odd subjects, and meet even ones."""

import subprocess
import time

import numpy as np
import pandas as pd
from scipy import signal
from sklearn.metrics import f1_score, roc_auc_score

import wekahar
from benchmarks.tools import BASIC, WEKAHAR, real, say
from wekahar.models.turning import REVERSALS

G = 9.80665
HAPT = {"only_activities": BASIC, "window": "2.56s", "overlap": 0.5}


def halves(recordings):
    return [
        recordings.only(subjects=[s for s in recordings.subjects if int(s) % 2 == rest])
        for rest in (1, 0)
    ]


def frame_of(recordings):
    """Each recording's samples and labels, as a trial in one data frame."""
    frames = []
    for segment in recordings.segments:
        times, samples = recordings.load(segment)
        frame = pd.DataFrame(samples["acc"].T, columns=list("xyz")).assign(time=times)
        frames.append(frame.assign(trial=segment.recording, activity=segment.activity))
    return pd.concat(frames, ignore_index=True)


def score(model, frames, **options):
    rows = pd.concat(wekahar.predict(model, each, **options).windows for each in frames)
    rows = rows[rows["truth"].isin(model.card.labels)].astype({"truth": str, "activity": str})
    return f1_score(rows["truth"], rows["activity"], labels=model.card.labels, average="macro")


def turned(model, people):
    frames = [own.drop(columns="trial") for _, own in frame_of(people).groupby("trial")]
    for axes in ["", *REVERSALS]:
        others = [each.assign(**{axis: -each[axis] for axis in axes}) for each in frames]
        ours, as_worn = score(model, others), score(model, others, as_worn=True)
        say(f"{axes or 'nothing'} reversed: macro-F1 {ours:.4f}; --as-worn {as_worn:.4f}")
    return frames


def other_rates(model, frames):
    def labels(values, rate):
        return wekahar.predict(model, values, source_rate=rate).windows["activity"]

    same = {"band-limited": [], "linear": []}
    for frame in frames:
        values, fine = frame[list("xyz")].to_numpy(), np.arange(2 * len(frame)) / 2
        doubled = {
            "band-limited": signal.resample_poly(values, 2, 1, padtype="line"),
            "linear": np.column_stack([np.interp(fine, fine[::2], axis) for axis in values.T]),
        }
        for how, each in doubled.items():
            same[how] += list(labels(each / G, 100) == labels(values, 50))
    say(
        "labels that stay in g at 100 Hz: "
        + ", ".join(f"{k} {np.mean(v):.2%}" for k, v in same.items())
    )


def on_a_table(model, frames):
    table = np.random.default_rng(0).normal([0, 0, G], 0.03, (3600 * 50, 3))
    day = np.vstack([frames[0][list("xyz")], table, frames[1][list("xyz")]])
    off = wekahar.predict(model, day, source_rate=50).totals.get("non-wear", 0)
    say(f"a simulated hour on a table, between two recordings: {off / 3600:.1%} non-wear")


def next_recording(model, people):
    before, after = [], []
    for subject in people.subjects:
        frame = frame_of(people.only(subjects=subject))
        first, *later = (own.drop(columns="trial") for _, own in frame.groupby("trial"))
        for found, each in ((before, model), (after, wekahar.adapt(model, first))):
            found += [wekahar.predict(each, own).windows for own in later]
    scores = []
    for found in (before, after):
        rows = pd.concat(found).query("truth in @model.card.labels")
        true, said = (rows[name].astype(str) for name in ("truth", "activity"))
        scores.append(f1_score(true, said, labels=model.card.labels, average="macro"))
    say(f"adapted on a first recording, the later ones go from {scores[0]:.4f} to {scores[1]:.4f}")


def unknown(hapt):
    odd, even = halves(wisdm := wekahar.read(real("wisdm-dataset"), sensors="acc"))
    model = wekahar.train(hapt, **HAPT, rate=20)
    said = wekahar.predict(model, wisdm, only_activities="jogging").windows["activity"]
    say(f"a HAPT model calls {np.mean(said == 'unknown'):.1%} of WISDM's wrist jogging unknown")
    table, found = wekahar.extract(odd, features="motion", window="10s"), []
    for first in range(6):
        left_out = wisdm.activities[first::6]
        model = wekahar.train(table, only_activities=set(wisdm.activities) - set(left_out))
        rows = wekahar.predict(model, even).windows
        new, given_up = rows["truth"].isin(left_out), rows["activity"] == "unknown"
        found.append([roc_auc_score(new, rows["unfamiliarity"]), *given_up.groupby(new).mean()])
    area, known, new = np.mean(found, axis=0)
    say(f"three of WISDM's left out: AUROC {area:.3f}; {new:.1%} caught, {known:.1%} of known lost")


def live(model, frames, scratch):
    """Samples go down a pipe a window's step at a time, and each label is awaited."""
    model.save(scratch / "model")
    lines = frames[0][["time", "x", "y", "z"]].to_csv(index=False).encode().splitlines(True)
    command, waits = [*WEKAHAR, "predict", scratch / "model", "-", "-o", "-"], []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as pipe:
        pipe.stdin.write(b"".join(lines[:129]))
        pipe.stdout.readline(), pipe.stdout.readline()
        for start in range(129, len(lines) - 64, 64):
            began = time.perf_counter()
            pipe.stdin.write(b"".join(lines[start : start + 64]))
            pipe.stdout.readline()
            waits.append(1000 * (time.perf_counter() - began))
        pipe.communicate()
    say(f"through a pipe, a label takes {np.median(waits):.1f} ms, and at most {max(waits):.1f}")
    code = (
        "import sys, numpy as np, wekahar\n"
        "stream, random = wekahar.Stream(sys.argv[1]), np.random.default_rng(0)\n"
        "for minute in range(1440):\n"
        "    stream.push(60 * minute + np.arange(3000) / 50, random.normal(5.7, 1, (3000, 3)))\n"
        "    if minute in (59, 1439):\n"
        "        print(int(open('/proc/self/statm').read().split()[1]) // 256)\n"
    )
    sizes = subprocess.check_output([WEKAHAR[0], "-c", code, scratch / "model"], text=True).split()
    say(f"a stream holds {sizes[0]} MB after an hour's samples, and {sizes[1]} MB after a day's")


def each(scratch):
    odd, even = halves(wekahar.read(real("hapt"), sensors="acc"))
    model = wekahar.train(odd, **HAPT)
    frames = turned(model, even)
    other_rates(model, frames)
    on_a_table(model, frames)
    next_recording(model, even)
    unknown(odd)
    live(model, frames, scratch)
