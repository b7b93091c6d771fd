"""Whole recordings over time, a panel for each sensor, with their faults marked."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.patches import Patch

from wekahar.report.drawing import COLOURS, WIDTH, Picture, canvas, wrapped
from wekahar.report.quality import FAULTS
from wekahar.signals.recordings import Recordings, Segment
from wekahar.signals.survey import Survey

MOST_RECORDINGS = 4
BINS = 600
_MARKS = ("#000000", "#56B4E9", "#CC79A7", "#332288", "#E69F00", "#BBBBBB", "#882255", "#999933")
_FAULT_COLOURS = dict(zip(FAULTS, _MARKS, strict=True))


def traces(surveys: list[Survey]) -> Iterator[Picture]:
    """Of the recordings with the most faults, else of the first."""
    faulty = {(s.subject, s.recording): 0.0 for s in surveys[0].recordings.segments}
    for fault in [fault for each in surveys for fault in each.faults]:
        if (fault.subject, fault.recording) in faulty:
            faulty[fault.subject, fault.recording] += fault.duration
    shown = sorted(faulty, key=faulty.__getitem__, reverse=True)[:MOST_RECORDINGS]
    for key in shown:
        caption = f"{key[1]}, from start to end."
        if len(faulty) > len(shown):
            caption += f" Of {len(faulty):,} recordings, those with the most faults are drawn."
        yield Picture("trace", caption, _figure(surveys, key))


def _figure(surveys: list[Survey], key: tuple[str, str]) -> Any:
    parts = [
        (
            each,
            [s for s in each.recordings.segments if (s.subject, s.recording) == key],
            [f for f in each.faults if (f.subject, f.recording) == key and f.end > f.start],
        )
        for each in surveys
    ]
    spans = [(s.start, s.start + s.duration) for _, own, _ in parts for s in own]
    spans += [(f.start, f.end) for _, _, own in parts for f in own]
    first, last = np.min(spans), np.max(spans)
    width = max(last - first, 1e-3) / BINS
    size, unit = (
        (3600, "Hours") if last > 7200 else (60, "Minutes") if last > 300 else (1, "Seconds")
    )
    middles = (first + width * (np.arange(BINS) + 0.5)) / size
    figure = canvas(WIDTH, 0.7 + 1.2 * len(parts))
    panels = figure.subplots(len(parts), 1, sharex=True, squeeze=False)[:, 0]
    keys = dict(zip("xyz", COLOURS, strict=False))
    for panel, (each, segments, faults) in zip(panels, parts, strict=True):
        lows, highs = _envelope(each.recordings, segments, first, width)
        for low, high, colour in zip(lows, highs, COLOURS, strict=False):
            panel.fill_between(middles, low, high, color=colour, alpha=0.6, lw=0.6, rasterized=True)
        for kind in dict.fromkeys(fault.kind for fault in faults):
            keys[FAULTS[kind][0]] = colour = _FAULT_COLOURS[kind]
            own = [
                (f.start / size, max(f.end - f.start, width) / size)
                for f in faults
                if f.kind == kind
            ]
            along = panel.get_xaxis_transform()
            panel.broken_barh(
                own, (0.95, 0.05), color=colour, lw=0, transform=along, rasterized=True
            )
        panel.margins(x=0.005, y=0.15)
        panel.set_ylabel(f"{wrapped(each.sensor.name, 16)}\n{each.sensor.unit}")
    panels[-1].set_xlabel(unit)
    handles = [Patch(color=colour, label=label) for label, colour in keys.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=min(len(handles), 7))
    return figure


def _envelope(recordings: Recordings, segments: list[Segment], first: float, width: float) -> Any:
    """Each axis's lowest and highest value in each bin of time, or NaN where there is a gap."""
    lows, highs = np.full((2, 3, BINS), np.nan)
    for segment in segments:
        for times, samples in recordings.pages(segment):
            (values,) = samples.values()
            bins = np.arange(
                *np.clip((times[[0, -1]] - first) // width + [0, 1], 0, BINS), dtype=int
            )
            # A bin between two samples takes the next.
            starts = np.searchsorted(times, first + width * bins).clip(max=len(times) - 1)
            lows[:, bins] = np.fmin(lows[:, bins], np.minimum.reduceat(values, starts, axis=1))
            highs[:, bins] = np.fmax(highs[:, bins], np.maximum.reduceat(values, starts, axis=1))
    return lows, highs
