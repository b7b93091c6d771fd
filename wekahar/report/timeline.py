"""A picture of labelled recordings on the clock: one row for each day."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from wekahar.errors import DataError, OptionError, notice
from wekahar.files import staged_file
from wekahar.header import Floats
from wekahar.io import zones
from wekahar.models import summary
from wekahar.models.decoder import NON_WEAR, UNKNOWN
from wekahar.models.labels import Labels
from wekahar.options import PathLike
from wekahar.report import drawing
from wekahar.report.drawing import COLOURS, GREY, Picture, canvas, wrapped

MOST_ROWS = 42
KINDS = ("png", "svg", "pdf")
PIXELS = 1400  # across a row
SIZES = (0.01, 30)  # m/s², at the foot and the top of a row's trace
WHOLE_DAYS = 6 * 3600  # A longer recording is drawn from midnight to midnight.
_OURS = {UNKNOWN: "#222222", NON_WEAR: "#d9d9d9"}
_SCALES = (
    "Confidence runs from 0 to 1. Movement is the signal's standard deviation, from "
    f"{SIZES[0]} to {SIZES[1]} m/s² on a log scale. White is time with no data."
)
_TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800)


@dataclass(frozen=True)
class Row:
    """Part of one recording, from `start` to `end` on its own time."""

    title: str
    start: float
    end: float
    midnight: float  # on the same time, or 0 with no clock
    bouts: pd.DataFrame
    windows: pd.DataFrame
    timezone: str | None

    def clock(self, seconds: int, exact: bool) -> str:
        """What the clock says this long after midnight. It may have been put back or on."""
        epoch, zone = self.bouts[["epoch", "zone"]].iloc[0]
        if self.timezone and zone == "Z":
            stamps = pd.to_datetime(
                epoch + self.midnight + np.array([1, seconds]), unit="s", utc=True
            )
            then, now = stamps.tz_convert(zones.named(self.timezone))
            seconds += int((now.utcoffset() - then.utcoffset()).total_seconds())
        minutes = f"{seconds // 3600}:{seconds // 60 % 60:02}"
        return f"{minutes}:{seconds % 60:02}" if exact or summary.unclocked(self.bouts) else minutes


def picture_kind(path: PathLike) -> str:
    if (kind := Path(path).suffix.lower()[1:]) not in KINDS:
        raise OptionError(f"the timeline {path} must end in .png, .svg or .pdf.")
    return kind


def _rows(labels: Labels) -> Iterator[Row]:
    windows = labels.windows.groupby("recording", sort=False)
    for recording, bouts in labels.bouts.groupby("recording", sort=False):
        edges, days = summary.periods(bouts, "day", labels.timezone)
        first, last = bouts["start"].min(), bouts["end"].max()
        for day, midnight, next_day in zip(days, edges, edges[1:], strict=False):
            start, end = midnight, next_day
            if last - first < WHOLE_DAYS:
                start, end = max(start, first), min(end, last)
            own = bouts[(bouts["end"] > start) & (bouts["start"] < end)]
            title = f"{recording}: {day}"
            if summary.unclocked(bouts):
                title = f"{title if len(days) > 1 else recording}, by time since its start"
            if len(own):
                yield Row(
                    title, start, end, midnight, own, windows.get_group(recording), labels.timezone
                )


def _colours(names: list[str]) -> dict[str, Any]:
    activities = [name for name in names if name not in _OURS]
    palette: list[Any] = list(COLOURS[:6])
    if len(activities) > len(palette):
        pairs: Any = matplotlib.colormaps["tab20"]
        palette = [pairs(i) for i in (*range(0, 20, 2), *range(1, 20, 2)) if i not in (14, 15)]
    if len(activities) > len(palette):
        palette = list(matplotlib.colormaps["turbo"](np.linspace(0.05, 0.95, len(activities))))
    ours = {name: colour for name, colour in _OURS.items() if name in names}
    return dict(zip(activities, palette, strict=False)) | ours


def _by_pixel(row: Row, edges: Floats, column: str) -> Floats:
    """A column's mean over the windows in each pixel, or the value of the one that covers it."""
    starts, ends, values = (row.windows[name].to_numpy(float) for name in ("start", "end", column))
    centres, middles = (starts + ends) / 2, (edges[1:] + edges[:-1]) / 2
    counts, sums = (
        np.histogram(centres, edges, weights=w)[0] for w in (None, np.nan_to_num(values))
    )
    nearest = np.searchsorted((centres[1:] + centres[:-1]) / 2, middles)
    covering = np.where(
        (starts[nearest] <= middles) & (middles <= ends[nearest]), values[nearest], np.nan
    )
    return np.where(counts > 0, sums / np.maximum(counts, 1), covering)


def _draw(panel: Any, row: Row, colours: dict[str, Any]) -> None:
    """From the top: the activity that fills most of each pixel, confidence, and size."""
    edges = np.linspace(row.start, row.end, PIXELS + 1)
    times, span = (edges[1:] + edges[:-1]) / 2 - row.midnight, edges[[0, -1]] - row.midnight
    seconds = [summary.seconds_in(row.bouts[row.bouts["activity"] == n], edges) for n in colours]
    paints = np.array([(1, 1, 1), *map(to_rgb, colours.values())])
    band = paints[np.argmax([np.full(PIXELS, 1e-9), *seconds], axis=0)]
    panel.imshow(band[None], extent=(*span, 2.1, 4), aspect="auto", interpolation="none")
    panel.plot(times, 1.05 + 0.8 * _by_pixel(row, edges, "confidence"), color="black", lw=0.5)
    sizes = np.log(np.clip(_by_pixel(row, edges, "size"), *SIZES) / SIZES[0])
    panel.fill_between(times, sizes / np.log(SIZES[1] / SIZES[0]), color=GREY, lw=0)
    panel.axhline(1.05, color="#e4e4e4", lw=0.5)
    step = next((each for each in _TICKS if np.ptp(span) <= 9 * each), _TICKS[-1])
    ticks = np.arange(math.ceil(span[0] / step), span[1] // step + 1).astype(int) * step
    panel.set_xticks(ticks, [row.clock(tick, exact=step < 60) for tick in ticks])
    panel.set_yticks([0.5, 1.5, 3], ["movement", "confidence", "activity"], size=7)
    panel.tick_params(axis="y", length=0)
    panel.set(xlim=span, ylim=(0, 4))
    panel.set_title(wrapped(row.title, 110), loc="left")


def draw_timeline(labels: Labels, path: PathLike) -> None:
    """Draw what `predict` gave, as PNG, SVG or PDF: a row for each recording and day.

    The suffix of `path` chooses the kind. A row shows the activity, the confidence from 0 to 1, and
    the movement in m/s². Rows past the first 42 are left out, with a notice.

    >>> import tempfile, wekahar
    >>> model = wekahar.train("demo", only_subjects="p001,p007", features="ulster27")
    >>> labels = wekahar.predict(model, "demo", only_subjects="p019")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     wekahar.draw_timeline(labels, f"{folder}/day.svg")
    """
    if not isinstance(labels, Labels):
        raise DataError(
            f"draw_timeline takes the whole result of predict, not a {type(labels).__name__}."
        )
    kind, rows = picture_kind(path), list(_rows(labels))
    left_out = f"The first {MOST_ROWS} of {len(rows)} rows." if len(rows) > MOST_ROWS else ""
    if left_out:
        notice(f"the timeline has room for {MOST_ROWS} of {len(rows)} recordings and days.")
    rows, found = rows[:MOST_ROWS], set(labels.bouts["activity"])
    every = _colours(list(labels.bouts["activity"].cat.categories))  # The same in each picture.
    colours = {name: colour for name, colour in every.items() if name in found}
    keys: list[Any] = [Patch(color=each, label=wrapped(n, 20)) for n, each in colours.items()]
    with drawing.style(), staged_file(path, labels.paths) as scratch:
        figure = canvas(10, 1.25 * len(rows) + 0.2 * math.ceil(len(keys) / 5) + 0.5)
        for panel, row in zip(figure.subplots(len(rows), squeeze=False)[:, 0], rows, strict=True):
            _draw(panel, row, colours)
        figure.legend(handles=keys, loc="outside upper center", ncols=5, title=left_out)
        figure.axes[-1].set_xlabel(_SCALES, size=7)
        if labels.simulated:
            drawing.mark_simulated(figure)
        scratch.write_bytes(Picture("timeline", "", figure).render(kind))
