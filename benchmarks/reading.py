"""A simulated week at 100 Hz in an Axivity file: reading it, and the commands on it."""

import json
import sys

import numpy as np

from benchmarks.tools import WEKAHAR, check, command, say
from wekahar.io.binary.axivity import BLOCK

RATE, DAY = 100, 86_400
_TIMED = """
import time
{setup}
start = time.perf_counter()
{read}
print(time.perf_counter() - start, {samples})
"""
READERS = {
    "wekahar.read": {
        "setup": "from wekahar import read",
        "read": "found = read({path!r})",
        "samples": "found.samples",
    },
    "actfast.read": {
        "setup": "import actfast, numpy",
        "read": "found = actfast.read({path!r})['timeseries']['high_frequency']",
        "samples": "len(found['acceleration'])",
    },
}


def _hour():
    """Packed samples: ten minutes of walking, then ten of sitting, in turn. 256 codes are 1 g."""
    seconds = np.arange(3600 * RATE) / RATE
    walking = np.where(seconds // 600 % 2 == 0, 1, 0)
    swing = walking * np.sin(2 * np.pi * 1.8 * seconds + [[0], [1], [2]]) * [[60], [90], [40]]
    values = np.random.default_rng(1).normal([[40], [-80], [240]] + swing, 2)
    x, y, z = values.round().astype(np.int64) & 0x3FF
    return (z << 20 | y << 10 | x).astype("<u4")


def write_cwa(path, days):
    """From 1 January 2024. Also writes a diary that labels all of it, and returns both paths."""
    blocks = np.zeros(3600 * RATE // 120, BLOCK)
    head, samples, random = blocks["head"], _hour(), np.random.default_rng(2)
    head["mark"], head["rate"], head["packing"], head["count"] = b"AX\xfc\x01", 0x4A, 0x30, 120
    whole, part = np.divmod(np.arange(len(blocks)) * 120, RATE)
    head["fraction"] = 0x8000 | np.ceil(part / RATE * 2**15).astype(int)
    head["offset"] = -part
    with open(path, "wb") as file:
        file.write((b"MD\xfc\x03\x17".ljust(36, b"\0") + b"\x4a").ljust(1024, b" "))
        for hour in range(24 * days):
            # New noise in each axis's lowest bit, so that no hour is a copy of another.
            noise = random.integers(2**21, size=len(samples), dtype="<u4") & (1 << 20 | 1 << 10 | 1)
            blocks["samples"] = (samples ^ noise).view(np.uint8).reshape(len(blocks), -1)
            date = 24 << 26 | 1 << 22 | (hour // 24 + 1) << 17
            head["stamp"] = date | hour % 24 << 12 | whole // 60 << 6 | whole % 60
            head["sequence"] = hour * len(blocks) + np.arange(len(blocks))
            words = blocks.view("<u2").reshape(len(blocks), -1)
            blocks["checksum"] = -words[:, :-1].sum(axis=1, dtype=np.uint16)
            file.write(blocks.data)
    edges = np.datetime64("2024-01-01T00:00:00") + np.arange(0, days * DAY + 1, 600)
    rows = [f"{edges[j]},{edges[j + 1]},{('walk', 'sit')[j % 2]}\n" for j in range(len(edges) - 1)]
    diary = path.with_suffix(".csv")
    diary.write_text("start,end,activity\n" + "".join(rows))
    return path, diary


def against_actfast(scratch):
    path, _ = write_cwa(scratch / "week.cwa", 7)
    times = {}
    for name, parts in READERS.items():
        script = _TIMED.format(**parts).format(path=str(path))
        runs = [command(sys.executable, "-c", script) for _ in range(3)]
        check(all(int(run[2].split()[1]) == 7 * DAY * RATE for run in runs), f"{name}'s samples")
        times[name] = min(float(run[2].split()[0]) for run in runs)
        say(f"{name}: {times[name]:.2f} s, {max(run[1] for run in runs):,.0f} MB")
    say(f"wekahar takes {times['wekahar.read'] / times['actfast.read']:.2f} times actfast's time")


def day_and_week(scratch):
    model, times = scratch / "model.wekahar", {}
    for days in (1, 7):
        path, diary = write_cwa(scratch / f"{days}.cwa", days)
        if days == 1:
            command(*WEKAHAR, "train", path, "--intervals", diary, "--trim", "280s", "-o", model)
        for name, words in {
            "inspect": ["inspect", path, "--json"],
            "inspect --html": ["inspect", path, "--intervals", diary, "--html", scratch / "a.html"],
            "arff": ["arff", path, "--intervals", diary, "-o", scratch / f"{days}.arff"],
            "predict": ["predict", model, path, "-o", scratch / f"labels-{days}.csv"],
        }.items():
            times[name, days], peak, output = command(*WEKAHAR, *words)
            if name == "inspect":
                check(json.loads(output)["samples"] == days * DAY * RATE, "inspect's samples")
            line = f"{name}, {'a day' if days == 1 else 'a week'}: {times[name, days]:.1f} s"
            if days > 1:
                line += f" ({times[name, days] / times[name, 1]:.1f} times a day's)"
            say(f"{line}, {peak:,.0f} MB")
