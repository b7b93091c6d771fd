"""What `inspect` says of each sensor, and of its faults."""

from collections import defaultdict
from typing import Any

import numpy as np

from wekahar.errors import listing
from wekahar.report.table import Table, duration
from wekahar.signals.survey import Survey

# Each kind of fault: its name in words, and what becomes of its samples.
FAULTS = {
    "filler": ("filler zeros", "left out"),
    "idle": ("idle sleep", "left out"),
    "stuck": ("a stuck sensor", "left out"),
    "sentinel": ("sentinel values", "left out"),
    "holes": ("short holes", "missing"),
    "flat": ("one value held", "kept"),
    "dead_axis": ("a dead axis", "kept"),
    "clipping": ("clipping", "kept"),
}


def seconds(surveys: list[Survey]) -> dict[str, float]:
    """The seconds of each kind of fault, in the sensor that has the most."""
    return {kind: round(max(each.seconds(kind) for each in surveys), 2) for kind in FAULTS}


def about(survey: Survey) -> dict[str, Any]:
    return {
        "samples": survey.recordings.samples,
        "rate_hz": survey.recordings.rate,
        "unit": survey.sensor.unit,
        "mean": survey.mean.round(6).tolist(),
        "quality": seconds([survey]),
    }


def mean(survey: Survey) -> str:
    text = ", ".join(f"{axis:z.2f}" for axis in survey.mean) + f" {survey.sensor.unit}"
    if survey.sensor.kind != "acc":
        return text
    return f"{text}, with gravity" if survey.sensor.gravity else f"{text}, with gravity removed"


def verdict(surveys: list[Survey]) -> str:
    found = [
        f"{FAULTS[kind][0]} ({_time(total)})" for kind, total in seconds(surveys).items() if total
    ]
    return f"Signal quality: {', '.join(found) or 'no fault found'}"


def _time(total: float) -> str:
    return f"{total:.3g} s" if total < 100 else duration(total)


def _percent(value: float) -> str:
    return str(np.format_float_positional(value, precision=2, fractional=False, trim="-"))


def tables(surveys: list[Survey]) -> list[Table]:
    sensors = [
        [
            each.sensor.name,
            mean(each),
            f"{len(each.recordings.subjects):,}",
            f"{each.recordings.samples:,}",
            f"{each.recordings.rate:g}",
        ]
        for each in surveys
    ]
    faults = [row for each in surveys for row in _rows(each)]
    note = ""
    if seconds(surveys)["flat"]:
        note = "A coarse sensor holds one value at rest, so that is no proof that it is stuck."
    about_sensors = ["Sensor", "Mean of x, y, z", "Subjects", "Samples", "Rate (Hz)"]
    about_faults = ["Sensor", "Fault", "Most in", "Samples", "Time"]
    return [
        Table("sensors", "Sensors", about_sensors, sensors, 2),
        Table("quality", "Signal quality", about_faults, faults, 3, note),
    ]


def _rows(survey: Survey) -> list[list[str]]:
    places: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for fault in survey.faults:
        places[fault.kind][fault.recording] += fault.duration
    rows = []
    for kind, (words, fate) in FAULTS.items():
        if total := survey.seconds(kind):
            worst = sorted(places[kind], key=places[kind].__getitem__, reverse=True)
            share = f"{_percent(100 * total / survey.span)}% {fate}"
            rows.append([survey.sensor.name, words, listing(worst, 2), share, _time(total)])
    return rows
