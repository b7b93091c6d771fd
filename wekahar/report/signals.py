"""Pictures of the data itself, for `inspect --html`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import signal

from wekahar.data import Data
from wekahar.features.extract import extract
from wekahar.features.table import FeatureTable
from wekahar.header import Floats
from wekahar.report import drawing
from wekahar.report.drawing import COLOURS, WIDTH, Picture, canvas, facets, row_height, wrapped
from wekahar.signals.recordings import Recordings

MOST_ACTIVITIES, MOST_SUBJECTS, MOST_WINDOWS = 36, 200, 400
_UNIT = "m/s²"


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


def _signals(windows: dict[str, Floats], rate: float) -> Iterator[Picture]:
    names = list(windows)
    figure, panels = facets(names, "Seconds", _UNIT)
    for panel, own in zip(panels, windows.values(), strict=False):
        typical = own[np.argsort(own.std(axis=2).sum(axis=1))[len(own) // 2]]
        lines = panel.plot(np.arange(typical.shape[1]) / rate, typical.T, lw=0.8)
    figure.legend(lines, "xyz", loc="outside upper center", ncols=3)
    yield Picture("signal", "A window of each activity: the one with the median movement.", figure)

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
        panel.set(title="xyz"[axis], xlabel=_UNIT, ylim=(len(names) - 0.5, -0.5))
        panel.grid(axis="x")
    yield Picture(
        "axes", "Each axis by activity: the median, the quartiles, and 5% to 95%.", figure
    )

    figure, panels = facets(names, "Hz", "dB")
    for panel, own in zip(panels, windows.values(), strict=False):
        hertz, power = signal.periodogram(own, rate, "hann")
        lines = panel.plot(hertz[1:], 10 * np.log10(power.mean(axis=0).T[1:] + 1e-9), lw=0.9)
    figure.legend(lines, "xyz", loc="outside upper center", ncols=3)
    yield Picture("spectra", f"Mean power spectra, in dB of ({_UNIT})²/Hz.", figure)


def _sample(table: FeatureTable) -> dict[str, Floats]:
    """Windows spread evenly over each activity."""
    assert table.raw
    wanted = np.full(table.rows.index.max() + 1, -1)
    for code in range(min(len(table.labels), MOST_ACTIVITIES)):
        rows = table.rows.index[table.y == code]
        wanted[rows[:: len(rows) // MOST_WINDOWS + 1]] = code
    kept, start = [], 0
    for named in table.raw():
        block = named["acc"]
        own = wanted[start : start + len(block)]
        kept.append(block[: len(own)][own >= 0, :3])
        start += len(block)
    windows, codes = np.concatenate(kept), wanted[wanted >= 0]
    return {table.labels[code]: windows[codes == code] for code in np.unique(codes)}


def images(data: Data, cutting: dict[str, Any]) -> list[tuple[str, str]]:
    if isinstance(data, Recordings) and not data.labelled:
        data = replace(data, segments=[replace(s, activity="(no label)") for s in data.segments])
    table = extract(data, **cutting)
    activities = pd.Series(np.bincount(table.y, minlength=len(table.labels)), table.labels)
    subjects = table.rows["subject"].value_counts()[table.subject_names]
    with drawing.style():
        pictures = [_counts("activity", activities.iloc[:MOST_SUBJECTS])]
        if len(subjects):
            pictures.append(_counts("subject", subjects.iloc[:MOST_SUBJECTS]))
        if table.raw:
            rate = table.recipe.cut.rate if table.recipe else table.origin.rate or 1
            pictures += _signals(_sample(table), rate)
        for picture in pictures if table.origin.simulated else ():
            drawing.mark_simulated(picture.figure)
        return [(picture.caption, picture.address()) for picture in pictures]
