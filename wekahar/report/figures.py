"""The figures that compare a study's cells: intervals, and sweeps."""

import math
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from wekahar.options import PROTOCOLS
from wekahar.report.drawing import (
    COLOURS,
    GREY,
    MARKERS,
    WIDTH,
    Picture,
    canvas,
    facets,
    row_height,
    wrapped,
)
from wekahar.report.view import Group, View
from wekahar.report.words import capital, describe, setting, short, title
from wekahar.signals.windows import to_samples
from wekahar.text import slug

MOST_ROWS, MOST_PANELS = 48, 12
SWEEPS = ("window", "rate", "first_features", "overlap", "trim")
_LOOKS: dict[str, dict[str, Any]] = {
    "held-out": {"color": COLOURS[0], "marker": "o", "ls": "", "ms": 5},
    "best": {"color": COLOURS[4], "marker": "*", "ls": "", "ms": 12, "mec": "black", "mew": 0.5},
    "published": {"color": COLOURS[1], "marker": "D", "ls": "", "mfc": "none", "ms": 4.5},
    "paper": {"color": "black", "marker": "x", "ls": "", "ms": 5},
    "baseline": {"color": GREY, "ls": "--", "lw": 1},
}
Row = tuple[
    str, str
]  # a heading, and a cell's name under it; a blank name is the heading's own row


def round_ticks(most: int) -> MaxNLocator:
    return MaxNLocator(most, steps=[1, 2, 5, 10])


def _legend(figure: Any, entries: dict[str, Any]) -> None:
    """Above the panels, in room of its own."""
    labels = [wrapped(name, 28) for name in entries]
    across = 5 if sum(map(len, labels[:5])) < 85 else 3
    figure.legend(entries.values(), labels, loc="outside upper center", ncols=across)
    down = math.ceil(len(labels) / across)
    figure.set_figheight(figure.get_figheight() + row_height(labels) * (down - 1))


def _row(cell: Any, keys: list[str]) -> Row:
    """The last key names the row, under a heading of the others."""
    if len(keys) < 2:
        return "", describe(cell, keys)
    *others, last = sorted(keys, key=lambda key: key == "classifier")
    heading = ", ".join(f"{title(key)} {short(key, cell[key])}".strip() for key in others)
    return heading, describe(cell, [last])


def _rows(view: View, groups: list[Group]) -> tuple[list[Row], int]:
    """The rows to draw, gathered under their headings, and how many of the worst are left out."""
    cells = [c for g in groups for p in PROTOCOLS for c in g.scored(p).to_dict("records")]
    ranked = sorted(cells, key=lambda cell: (cell["protocol"] != "held-out", -cell[view.metric]))
    order = list(dict.fromkeys(_row(cell, groups[0].keys) for cell in ranked))
    kept, under = set(order[:MOST_ROWS]), dict[str, list[Row]]()
    for row in dict.fromkeys(_row(cell, groups[0].keys) for cell in cells):
        if row in kept:
            under.setdefault(row[0], [(row[0], "")] if row[0] else []).append(row)
    return [row for rows in under.values() for row in rows], len(order) - len(kept)


def _draw_intervals(panel: Any, group: Group, rows: list[Row]) -> dict[str, Any]:
    """One group's panel. Returns what it drew, for the legend."""
    view, places, best = group.view, {row: i for i, row in enumerate(rows)}, group.best()
    points: dict[str, list[tuple[float, int]]] = {kind: [] for kind in _LOOKS}
    for index, cell in group.cells[group.cells["status"] == "ok"].iterrows():
        if (place := places.get(_row(cell, group.keys))) is None:
            continue
        points[cell["protocol"]].append((cell[view.metric], place))
        if not np.isnan(printed := view.paper(cell, view.metric)):
            points["paper"].append((printed, place))
        if cell["protocol"] == "held-out":
            panel.hlines(place, *group.intervals.loc[index], color=COLOURS[0], lw=1.2)
            if index == best.name and len(places) > 1:
                points["best"].append((cell[view.metric], place))
    drawn = {
        kind: panel.plot(*zip(*found, strict=True), **_LOOKS[kind])[0]
        for kind, found in points.items()
        if found
    }
    if view.metric == "accuracy":
        baseline = group.cells["majority_baseline"].median()
        lowest = group.cells[view.metric].min()
        if baseline > lowest - 0.2:  # One far below would squeeze the cells into a corner.
            drawn["baseline"] = panel.axvline(baseline, **_LOOKS["baseline"])
    for place, (_, name) in enumerate(rows):
        if not name:
            panel.axhspan(place - 0.4, place + 0.4, color="#f1f1f1", lw=0, zorder=0)
    panel.grid(axis="x")
    panel.set_ylim(len(rows) - 0.4, -0.6)
    return drawn


def intervals(view: View, groups: list[Group], name: str) -> Picture:
    """A panel for each group, with a row for each cell."""
    across = min(len(groups), 3)
    down, (rows, omitted) = math.ceil(len(groups) / across), _rows(view, groups)
    labels = [wrapped(cell or heading, 40) for heading, cell in rows]
    titles = [wrapped(group.name, 72 // across - 4) for group in groups]
    height = row_height(labels, 0.18) * len(rows) + row_height(titles) + 0.25
    figure = canvas(WIDTH, down * height + 0.75)
    panels, drawn = (
        figure.subplots(down, across, squeeze=False, sharex=True).ravel(),
        dict[str, Any](),
    )
    for index, (panel, group) in enumerate(zip(panels, groups, strict=False)):
        drawn |= _draw_intervals(panel, group, rows)
        panel.set(title=titles[index], yticks=[])
        panel.xaxis.set_major_locator(round_ticks(4 if across > 1 else 8))
        panel.tick_params(labelbottom=True, left=False)
        if index % across == 0:
            panel.set_yticks(range(len(rows)), labels)
            for label, (_, cell) in zip(panel.get_yticklabels(), rows, strict=True):
                label.set_weight("normal" if cell else "bold")
        if index + across >= len(groups):
            panel.set_xlabel(title(view.metric))
    for panel in panels[len(groups) :]:
        panel.remove()
    spans = any(group.intervals["low"].notna().any() for group in groups)
    names = {
        "held-out": "Held-out, with 95% interval" if spans else "Held-out",
        "best": "Best",
        "published": capital(view.words["published"]),
        "paper": "Paper's figure",
        "baseline": "Majority baseline",
    }
    _legend(figure, {label: drawn[kind] for kind, label in names.items() if kind in drawn})
    part = view.parts[groups[0].cells["part"].iloc[0]]
    caption = f"{title(view.metric)} of each cell ({setting(part)})."
    if omitted:
        caption += f" The {omitted} lowest rows are left out; the table of scores has them."
    return Picture(name, caption, figure)


def _position(key: str, cell: Any) -> float:
    if key in ("window", "trim"):  # 2s stands at 2, though it is cut to whole samples.
        rate = float(cell["rate"]) if cell[key].isdigit() else 1000
        return to_samples(cell[key] or 0, rate, key) / rate
    return float(cell[key] or 0)


def _sweep_panels(group: Group, key: str) -> dict[str, dict[str, list[Any]]]:
    """The cells of each line of each panel. No panel has more lines than there are colours."""
    others = [each for each in group.keys if each != key]
    cells = group.cells[group.cells["status"] == "ok"].to_dict("records")
    by_line, by_panel = others, []
    if len({describe(cell, others) for cell in cells}) > len(COLOURS):
        *by_panel, last = sorted(others, key=lambda each: each == "classifier")
        by_line = [last]
    lines = list(dict.fromkeys(describe(cell, by_line) for cell in cells))
    panels: dict[str, dict[str, list[Any]]] = {}
    for cell in cells:
        line, words = describe(cell, by_line), [describe(cell, by_panel)] if by_panel else []
        if len(lines) > len(COLOURS):
            words.append(f"set {lines.index(line) // len(COLOURS) + 1}")
        panels.setdefault(", ".join(words), {}).setdefault(line, []).append(cell)
    return panels


def sweep(view: View, group: Group, key: str) -> Picture:
    """The score against one key, with a line for each choice of the others."""
    everything = _sweep_panels(group, key)

    def top(name: str) -> float:
        cells = [cell for line in everything[name].values() for cell in line]
        return float(max(cell[view.metric] + (cell["protocol"] == "held-out") for cell in cells))

    kept = sorted(everything, key=top, reverse=True)[:MOST_PANELS]
    names = [name for name in everything if name in kept]
    figure, panels = facets(
        names, title(key) + (" (s)" if key in ("window", "trim") else ""), title(view.metric)
    )
    figure.set_figheight(max(3.2, figure.get_figheight() + 0.8))
    lines = list(dict.fromkeys(line for panel in everything.values() for line in panel))
    dashes = dict(zip(PROTOCOLS, ("-", "--"), strict=True))
    legend: dict[str, Line2D] = {}
    for panel, name in zip(panels, names, strict=True):
        ticks = set[float]()
        for line, cells in everything[name].items():
            batch, index = divmod(lines.index(line), len(COLOURS))
            look: dict[str, Any] = {
                "color": COLOURS[index],
                "marker": MARKERS[(index + batch) % len(MARKERS)],
                "ms": 4,
            }
            legend[line] = Line2D([], [], **look)
            for protocol in PROTOCOLS:
                own = [cell for cell in cells if cell["protocol"] == protocol]
                points = sorted((_position(key, cell), cell[view.metric]) for cell in own)
                panel.plot(
                    [x for x, _ in points], [y for _, y in points], ls=dashes[protocol], **look
                )
                ticks |= {x for x, _ in points}
        if len(ticks) <= 8:
            panel.set_xticks(sorted(ticks), [f"{tick:.3g}" for tick in sorted(ticks)])
        panel.yaxis.set_major_locator(round_ticks(6))
        panel.grid()
    if group.cells["protocol"].nunique() > 1:
        legend |= {view.words[p]: Line2D([], [], color=GREY, ls=dashes[p]) for p in PROTOCOLS}
    _legend(figure, legend)
    against = title(key).split(" (")[0].lower()
    caption = group.named(f"{title(view.metric)} against {against} ({setting(group.cells)}).")
    if len(names) < len(everything):
        caption += f" These are the best {len(names)} of {len(everything)} panels."
    return Picture(f"sweep-{slug(f'{group.name} {key}')}", caption, figure)
