"""Timing, and inputs."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import wekahar

BASIC = "WALKING,WALKING_UPSTAIRS,WALKING_DOWNSTAIRS,SITTING,STANDING,LAYING"
WEKAHAR = [sys.executable, "-m", "wekahar"]
_MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def say(text):
    print(f"  {text}", flush=True)


def check(agrees, what):
    if not agrees:
        sys.exit(f"The answers differ: {what}")


def best(function, repeats=3):
    """The shortest of several times, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def command(*words):
    """Seconds, the largest process's peak memory in MB, and the output."""
    start = time.perf_counter()
    # Through a small process, since a child starts with its parent's peak.
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, words)], capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    output, _, peak = done.stdout.rstrip().rpartition("\n")
    return seconds, int(peak) / (2**20 if sys.platform == "darwin" else 1024), output


def real(name):
    if "WEKAHAR_TEST_DATA" not in os.environ:
        sys.exit("This section needs WEKAHAR_TEST_DATA: the folder of the public data sets.")
    return Path(os.environ["WEKAHAR_TEST_DATA"], name)


def wisdm_files(scratch):
    """WISDM 2019's watch files if they are at hand, else simulated ones in their layout."""
    if "WEKAHAR_TEST_DATA" in os.environ:
        return "WISDM 2019", sorted(real("wisdm-dataset").glob("raw/watch/accel/*.txt"))
    source = wekahar.read("demo-full")
    (folder := scratch / "simulated").mkdir()
    for index, segment in enumerate(source.segments):
        times, samples = source.load(segment)
        frame = pd.DataFrame(
            {"who": index // 9, "what": f"A{index % 9}", "time": (times * 1e9 + 1e13).astype(int)}
        )
        frame[["x", "y", "z"]] = samples["acc"].T.astype(np.float32)
        path = folder / f"data_{index // 9}_accel_watch.txt"
        frame.assign(time=frame["time"] + index * 10**12).to_csv(
            path, mode="a", header=False, index=False, lineterminator=";\n"
        )
    return "simulated WISDM layout", sorted(folder.iterdir())


def write(path, times, samples):
    pyarrow.csv.write_csv(pa.table([times, *samples.round(5)], ["time", "x", "y", "z"]), path)
