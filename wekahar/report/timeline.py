"""A picture of labelled recordings over time."""

from pathlib import Path

import numpy as np

from wekahar.errors import OptionError, notice
from wekahar.files import staged_file
from wekahar.models.labels import Labels
from wekahar.options import PathLike
from wekahar.report import drawing
from wekahar.report.drawing import COLOURS, Picture, canvas, row_height, wrapped

MOST_RECORDINGS = 12
KINDS = ("png", "svg", "pdf")


def picture_kind(path: PathLike) -> str:
    if (kind := Path(path).suffix.lower()[1:]) not in KINDS:
        raise OptionError(f"the timeline {path} must end in .png, .svg or .pdf.")
    return kind


def draw_timeline(labels: Labels, path: PathLike) -> None:
    """A panel for each recording, and in it a row for each activity that occurs."""
    kind, recordings = picture_kind(path), list(labels.bouts.groupby("recording", sort=False))
    if len(recordings) > MOST_RECORDINGS:
        notice(f"the timeline shows the first {MOST_RECORDINGS} of {len(recordings)} recordings.")
    recordings = recordings[:MOST_RECORDINGS]
    rows = [dict(list(bouts.groupby("activity", observed=True))) for _, bouts in recordings]
    heights = [row_height([wrapped(name) for name in own]) * len(own) + 0.1 for own in rows]
    with drawing.style(), staged_file(path, labels.paths) as scratch:
        figure = canvas(9, sum(heights) + 0.75 * len(rows))
        panels = figure.subplots(len(rows), squeeze=False, height_ratios=heights)[:, 0]
        for panel, (name, bouts), own in zip(panels, recordings, rows, strict=True):
            end = bouts["end"].max()
            unit, size = (
                ("Hours", 3600)
                if end > 10_800
                else ("Minutes", 60)
                if end > 180
                else ("Seconds", 1)
            )
            for row, spans in enumerate(own.values()):
                bars = np.column_stack([spans["start"], spans["end"] - spans["start"]]) / size
                panel.broken_barh(bars, (row - 0.4, 0.8), color=COLOURS[0], lw=0.2)
            panel.set_yticks(range(len(own)), map(wrapped, own))
            panel.set(
                title=wrapped(name, 90),
                xlabel=unit,
                xlim=(0, end / size),
                ylim=(len(own) - 0.5, -0.5),
            )
            panel.grid()
        if labels.simulated:
            drawing.mark_simulated(figure)
        scratch.write_bytes(Picture("timeline", "", figure).render(kind))
