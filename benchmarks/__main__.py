"""make bench [ARGS="grid reading"]: time wekahar beside its alternatives, and check the answers."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import accuracy, arrays, commands, default, grid, labelling, network, reading

SECTIONS = {
    "grid": grid.against_a_script,
    "network": network.speed,
    "features": arrays.against_tsfel,
    "motion": arrays.motion_speed,
    "reading": arrays.against_pandas,
    "cwa": reading.against_actfast,
    "week": reading.day_and_week,
    "memory": default.memory,
    "commands": commands.each,
}
ON_REQUEST = {
    "grid-full": partial(grid.against_a_script, data="demo-full"),
    "studies": grid.studies,
    "accuracy": accuracy.on_new_people,
    "agreement": network.agreement,
    "labelling": labelling.each,
    "seconds": accuracy.every_second,
    "minirocket": default.against_minirocket,
}

chosen = sys.argv[1:] or list(SECTIONS)
if not set(chosen) <= (SECTIONS | ON_REQUEST).keys():
    sys.exit(f"Choose from: {' '.join(SECTIONS | ON_REQUEST)}")
print(f"{os.cpu_count()} cores. Inputs are simulated unless a public data set is named.")
for name in chosen:
    print(f"\n{name}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        (SECTIONS | ON_REQUEST)[name](Path(scratch))
