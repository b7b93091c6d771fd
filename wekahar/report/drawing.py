"""What all figures share: colours, text that stays text, and saving."""

import base64
import io
import math
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from wekahar.text import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
GREY = "#666666"
WIDTH = 7.4  # inches
SIMULATED_MARK = "Simulated data. For real data, give wekahar a folder in place of demo."
_STYLE: Any = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,
    "grid.color": "#e4e4e4",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "wekahar",
    "pdf.fonttype": 42,
}


@contextmanager
def style() -> Iterator[None]:
    """Draw and save inside this. The caller's matplotlib settings stay as they were."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def wrapped(text: str, width: int = 30) -> str:
    return textwrap.fill(printable(text), width)


def row_height(labels: list[str], least: float = 0.2) -> float:
    """Inches for each row, so that the tallest of these labels fits."""
    return max(least, 0.05 + 0.145 * max((label.count("\n") + 1 for label in labels), default=1))


def canvas(width: float, height: float) -> Figure:
    return Figure((width, height), layout="constrained")


def facets(names: list[str], x: str, y: str) -> tuple[Figure, Any]:
    """A small panel for each name, three to a row, on one vertical scale."""
    across = min(3, len(names))
    down, titles = math.ceil(len(names) / across), [wrapped(name, 90 // across) for name in names]
    figure = canvas(WIDTH, 0.8 + down * (1.1 + row_height(titles)))
    panels = figure.subplots(down, across, squeeze=False, sharey=True).ravel()
    for panel in panels[len(names) :]:
        panel.remove()
    for index, (panel, title) in enumerate(zip(panels, titles, strict=False)):
        last, first = index + across >= len(names), index % across == 0
        panel.set(title=title, xlabel=x if last else "", ylabel=y if first else "")
        panel.set_prop_cycle(color=COLOURS)
    return figure, panels[: len(names)]


def mark_simulated(figure: Figure) -> None:
    """Put the mark in a strip of its own, under everything else."""
    width, height = figure.get_size_inches()
    lines = textwrap.wrap(SIMULATED_MARK, int(width * 18))
    strip = 0.06 + 0.12 * len(lines)
    figure.set_figheight(height + strip)
    share = strip / (height + strip)
    figure.set_layout_engine("constrained", rect=(0, share, 1, 1 - share))
    figure.text(0.5, share / 5, "\n".join(lines), ha="center", va="bottom", size=7, color=GREY)


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    figure: Figure

    def render(self, kind: str) -> bytes:
        content = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        if engine := self.figure.get_layout_engine():
            # Once, for all formats. Left to itself, savefig would also draw everything twice.
            engine.execute(self.figure)
            self.figure.set_layout_engine(None)
        self.figure.savefig(content, format=kind, dpi=150, metadata=undated)
        return content.getvalue()

    def address(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.render('svg')).decode()}"
