"""Pictures of the data itself, for `inspect --html`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import signal

from wekahar.data import Data
from wekahar.errors import notice
from wekahar.features.extract import extract
from wekahar.features.table import FeatureTable
from wekahar.header import Floats
from wekahar.keywords import settled
from wekahar.options import Cutting
from wekahar.report import drawing
from wekahar.report.drawing import COLOURS, WIDTH, Picture, canvas, facets, row_height, wrapped
from wekahar.report.traces import traces
from wekahar.signals.holes import Holes
from wekahar.signals.sensors import UNITS, Sensor
from wekahar.signals.survey import Survey
from wekahar.signals.windows import Cut, within

MOST_ACTIVITIES, MOST_SUBJECTS, MOST_WINDOWS = 36, 200, 400
UNLABELLED = "(no label)"
MOST_SAMPLES = 4_000_000  # in all the windows kept of one sensor


def _counts(kind: str, counts: pd.Series) -> Picture:
    across = math.ceil(len(counts) / 25) if len(counts) <= 50 else 4
    down, labels = math.ceil(len(counts) / across), [wrapped(n, 60 // across) for n in counts.index]
    figure = canvas(WIDTH, 0.6 + row_height(labels, 0.17) * down)
    for index, panel in enumerate(figure.subplots(1, across, sharex=True, squeeze=False)[0]):
        own = slice(index * down, (index + 1) * down)
        bars = panel.barh(range(len(labels[own])), counts.iloc[own], color=COLOURS[0])
        panel.bar_label(bars, padding=2, size=7)
        panel.set_yticks(range(len(labels[own])), labels[own])
        panel.set(xlabel="Windows", ylim=(down - 0.5, -0.5), xlim=(0, 1.2 * counts.max()))
    return Picture(kind, f"Windows of each {kind}.", figure)


def _signals(windows: dict[str, Floats], rate: float, sensor: Sensor) -> Iterator[Picture]:
    names = list(windows)
    figure, panels = facets(names, "Seconds", sensor.unit)
    for panel, own in zip(panels, windows.values(), strict=False):
        typical = own[np.argsort(own.std(axis=2).sum(axis=1))[len(own) // 2]]
        lines = panel.plot(np.arange(typical.shape[1]) / rate, typical.T, lw=0.8)
    figure.legend(lines, "xyz", loc="outside upper center", ncols=3)
    yield Picture(
        "signal", f"{sensor.name}: the median window of each activity, by movement.", figure
    )

    labels = [wrapped(name) for name in names]
    figure = canvas(WIDTH, 0.8 + row_height(labels) * len(names))
    for axis, panel in enumerate(figure.subplots(1, 3, sharey=True, sharex=True)):
        marks = np.array(
            [np.percentile(own[:, axis], [5, 25, 50, 75, 95]) for own in windows.values()]
        )
        rows = np.arange(len(names))
        panel.hlines(rows, marks[:, 0], marks[:, 4], COLOURS[axis], lw=1)
        panel.hlines(rows, marks[:, 1], marks[:, 3], COLOURS[axis], lw=6)
        panel.plot(marks[:, 2], rows, "k|")
        panel.set_yticks(rows, labels)
        panel.set(title="xyz"[axis], xlabel=sensor.unit, ylim=(len(names) - 0.5, -0.5))
        panel.grid(axis="x")
    yield Picture("axes", f"{sensor.name}: each axis's median, quartiles, and 5% to 95%.", figure)

    figure, panels = facets(names, "Hz", "dB")
    for panel, own in zip(panels, windows.values(), strict=False):
        hertz, power = signal.periodogram(own, rate, "hann")
        lines = panel.plot(hertz[1:], 10 * np.log10(power.mean(axis=0).T[1:] + 1e-9), lw=0.9)
    figure.legend(lines, "xyz", loc="outside upper center", ncols=3)
    yield Picture(
        "spectra", f"{sensor.name}: mean power spectra, in dB of ({sensor.unit})²/Hz.", figure
    )


class _Sample:
    """Counts each activity's windows as they go by, and keeps an even spread of them."""

    def __init__(self, activities: Sequence[str]) -> None:
        self.counts = dict.fromkeys(activities, 0)
        self._kept: dict[str, list[Floats]] = {name: [] for name in activities[:MOST_ACTIVITIES]}
        self._strides = dict.fromkeys(self._kept, 1)

    def add(self, activity: str, windows: Floats) -> None:
        if activity in self._kept:
            kept, stride = self._kept[activity], self._strides[activity]
            kept += map(np.copy, windows[-self.counts[activity] % stride :: stride])
            room = MOST_SAMPLES // len(self._kept) // windows.shape[-1]
            while len(kept) > max(2, min(MOST_WINDOWS, room)):
                del kept[1::2]
                self._strides[activity] *= 2
        self.counts[activity] += len(windows)

    def windows(self) -> dict[str, Floats]:
        return {activity: np.stack(kept) for activity, kept in self._kept.items() if kept}


def _tallies(activities: Mapping[str, int], subjects: Mapping[str, int]) -> Iterator[Picture]:
    for kind, counts in (("activity", activities), ("subject", subjects)):
        if any(counts.values()):
            yield _counts(kind, pd.Series(counts).iloc[:MOST_SUBJECTS])


def _of_table(table: FeatureTable) -> Iterator[Picture]:
    counts = np.bincount(table.y, minlength=len(table.labels)).tolist()
    subjects = table.rows["subject"].value_counts()[table.subject_names].to_dict()
    yield from _tallies(dict(zip(table.labels, counts, strict=True)), subjects)
    if not table.raw:
        return
    codes = pd.Series(table.y, table.rows.index)  # A table may hold only some of its windows.
    samples: dict[str, _Sample] = defaultdict(lambda: _Sample(table.labels))
    start = 0
    for block in table.raw():
        size = len(next(iter(block.values())))
        own = codes.reindex(range(start, start + size), fill_value=-1).to_numpy()
        sensors = [name for name in block if Sensor.named(name).kind in UNITS]
        for name, code in product(sensors, np.unique(own[own >= 0])):
            samples[name].add(table.labels[code], block[name][own == code, :3])
        start += size
    rate = table.recipe.cut.rate if table.recipe else table.origin.rate or 1
    for name, sample in samples.items():
        yield from _signals(sample.windows(), rate, Sensor.named(name))


def _of_recordings(surveys: list[Survey], options: Cutting) -> Iterator[Picture]:
    yield from traces(surveys)
    chosen = settled(Cutting, options)
    for each in surveys:
        own, name = each.recordings, each.sensor.name
        segments, sample = own.labelled or own.segments, _Sample(own.activities or [UNLABELLED])
        cut = Cut.asked(options, own)
        subjects = Counter(dict.fromkeys(own.subjects, 0))
        for block in Holes(own.spool, segments).avoided(within(own, segments, cut), cut):
            segment = segments[block.segments[0]]
            sample.add(segment.activity or UNLABELLED, block.windows[name])
            if segment.subject:
                subjects[segment.subject] += len(block.starts)
        if each is surveys[0]:
            yield from _tallies(sample.counts, subjects)
        if windows := sample.windows():
            yield from _signals(windows, cut.rate, each.sensor)
        else:
            notice(f"no unbroken run of {name} is long enough for a window of {chosen['window']}.")


def images(data: Data, surveys: list[Survey], options: Cutting) -> list[tuple[str, str]]:
    """The caption and the address of each picture."""
    if isinstance(data, FeatureTable):
        pictures = _of_table(extract(data, **options))
    else:
        pictures = _of_recordings(surveys, options)
    drawn = []
    with drawing.style():
        for picture in pictures:
            if data.origin.simulated:
                drawing.mark_simulated(picture.figure)
            drawn.append((picture.caption, picture.address()))
    return drawn
