"""Whole recordings over time, a panel for each sensor, with their faults marked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from wekahar.header import Floats
from wekahar.report.drawing import COLOURS, WIDTH, Picture, canvas, wrapped
from wekahar.report.quality import FAULTS
from wekahar.signals import align
from wekahar.signals.notes import Fault
from wekahar.signals.recordings import Recordings
from wekahar.signals.segments import Segment
from wekahar.signals.survey import Survey

Key = tuple[str, str]  # a subject and a recording

MOST_RECORDINGS = 4
BINS = 600
_UNITS = (("Seconds", 1, 300), ("Minutes", 60, 7200), ("Hours", 3600, np.inf))  # up to what time
_MARKS = ("#000000", "#56B4E9", "#CC79A7", "#332288", "#E69F00", "#BBBBBB", "#882255", "#999933")
_FAULT_COLOURS = dict(zip(FAULTS, _MARKS, strict=True))


@dataclass(frozen=True)
class _Trace:
    """One sensor in one recording. Add `shift` to its times for those of the first sensor."""

    recordings: Recordings
    segments: list[Segment]
    faults: list[Fault]
    shift: float

    @property
    def span(self) -> Floats:
        ends = [(each.start, each.start + each.duration) for each in self.segments]
        ends += [(fault.start, fault.end) for fault in self.faults]
        return np.array([np.min(ends) + self.shift, np.max(ends) + self.shift])


def traces(surveys: list[Survey]) -> Iterator[Picture]:
    """Of a few recordings."""
    recordings: dict[Key, list[Segment]] = defaultdict(list)
    for segment in surveys[0].recordings.segments:
        recordings[segment.subject, segment.recording].append(segment)
    faulty: dict[Key, float] = defaultdict(float)
    for fault in chain.from_iterable(each.faults for each in surveys):
        faulty[fault.subject, fault.recording] += fault.duration
    shown = _varied(recordings, faulty)
    for key in shown:
        caption = f"{key[1]}, from start to end."
        if len(recordings) > len(shown):
            caption += f" {len(shown)} of {len(recordings):,} recordings are drawn"
            caption += ", those with faults first." if faulty[key] else "."
        found = [_trace(surveys[0], recordings[key][0], 0.0)]
        for each in surveys[1:]:
            pairs = align.together(recordings[key], each.recordings.segments)
            if met := next((pair for pair in pairs if pair[1]), None):
                lead, partners = met
                found.append(_trace(each, partners[0], partners[0].epoch - lead.whole.epoch))
        yield Picture("trace", caption, _figure(found))


def _varied(recordings: dict[Key, list[Segment]], faulty: dict[Key, float]) -> list[Key]:
    """Recordings with faults before the rest, each of a new person and activity if there is one."""
    shown: list[Key] = []
    subjects: set[str] = set()
    activities: set[str] = set()

    def interest(key: Key) -> tuple[bool, bool, float, bool]:
        is_new = any(segment.activity not in activities for segment in recordings[key])
        return faulty[key] > 0, key[0] not in subjects, faulty[key], is_new

    while len(shown) < min(MOST_RECORDINGS, len(recordings)):
        best = max((key for key in recordings if key not in shown), key=interest)
        shown.append(best)
        subjects.add(best[0])
        activities.update(segment.activity for segment in recordings[best])
    return shown


def _trace(survey: Survey, member: Segment, shift: float) -> _Trace:
    key = member.subject, member.recording
    segments = [s for s in survey.recordings.segments if (s.subject, s.recording) == key]
    faults = [f for f in survey.faults if (f.subject, f.recording) == key and f.end > f.start]
    return _Trace(survey.recordings, segments, faults, shift)


def _figure(found: list[_Trace]) -> Figure:
    spans = [trace.span for trace in found]
    first, last = np.min(spans), np.max(spans)
    width = max(last - first, 1e-3) / BINS
    unit, size = next((name, size) for name, size, most in _UNITS if last <= most)
    middles = (first + width * (np.arange(BINS) + 0.5)) / size
    figure = canvas(WIDTH, 0.7 + 1.2 * len(found))
    panels = figure.subplots(len(found), 1, sharex=True, squeeze=False)[:, 0]
    keys = dict(zip("xyz", COLOURS, strict=False))
    for panel, trace in zip(panels, found, strict=True):
        lows, highs = _envelope(trace, first - trace.shift, width)
        for low, high, colour in zip(lows, highs, COLOURS, strict=False):
            panel.fill_between(middles, low, high, color=colour, alpha=0.6, lw=0.6, rasterized=True)
        bars = defaultdict(list)
        for fault in trace.faults:
            length = max(fault.end - fault.start, width)
            bars[fault.kind].append(((fault.start + trace.shift) / size, length / size))
        style = {"lw": 0, "transform": panel.get_xaxis_transform(), "rasterized": True}
        for kind, own in bars.items():
            keys[FAULTS[kind][0]] = _FAULT_COLOURS[kind]
            panel.broken_barh(own, (0.95, 0.05), color=_FAULT_COLOURS[kind], **style)
        (sensor,) = trace.recordings.sensors
        panel.margins(x=0.005, y=0.15)
        panel.set_ylabel(f"{wrapped(sensor.name, 16)}\n{sensor.unit}")
    panels[-1].set_xlabel(unit)
    handles = [Patch(color=colour, label=label) for label, colour in keys.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=min(len(handles), 7))
    return figure


def _envelope(trace: _Trace, first: float, width: float) -> Any:
    """Each axis's lowest and highest value in each bin of time, or NaN where there is a gap."""
    lows, highs = np.full((2, 3, BINS), np.nan)
    for segment in trace.segments:
        for times, samples in trace.recordings.pages(segment):
            (values,) = samples.values()
            bins = np.arange(
                *np.clip((times[[0, -1]] - first) // width + [0, 1], 0, BINS), dtype=int
            )
            # A bin between two samples takes the next.
            starts = np.searchsorted(times, first + width * bins).clip(max=len(times) - 1)
            lows[:, bins] = np.fmin(lows[:, bins], np.minimum.reduceat(values, starts, axis=1))
            highs[:, bins] = np.fmax(highs[:, bins], np.maximum.reduceat(values, starts, axis=1))
    return lows, highs
