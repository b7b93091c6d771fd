"""A study's figures, from its tidy tables."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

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
from wekahar.report.selections import MOST_FEATURES
from wekahar.report.view import PROTOCOLS, Group, View, describe, title
from wekahar.signals.windows import to_samples
from wekahar.text import slug

MOST_GROUPS, MOST_CELLS, MOST_CLASSES = 24, 40, 60
_SWEEPS = ("window", "rate", "first_features", "overlap", "trim")
_LOOKS: dict[str, dict[str, Any]] = {
    "Held-out, with 95% interval": {"color": COLOURS[0], "marker": "o", "ls": ""},
    "Published protocol": {"color": COLOURS[1], "marker": "D", "ls": "", "mfc": "none", "ms": 5},
    "The paper": {"color": "black", "marker": "x", "ls": "", "ms": 5},
    "Majority baseline": {"color": GREY, "ls": "--", "lw": 1},
}


def _named(group: Group, text: str) -> str:
    return f"{group.name}: {text}" if group.name else text


def protocols(view: View, groups: list[Group], name: str) -> Picture:
    across = min(len(groups), 3)
    down, keys = math.ceil(len(groups) / across), groups[0].keys
    names = list(dict.fromkeys(describe(c, keys) for g in groups for _, c in g.cells.iterrows()))[
        :MOST_CELLS
    ]
    labels = [wrapped(each, 34) for each in names]
    titles = [wrapped(group.name, 72 // across - 4) for group in groups]
    figure = canvas(
        WIDTH, down * (row_height(labels, 0.18) * len(names) + row_height(titles) + 0.25) + 0.75
    )
    panels = figure.subplots(down, across, squeeze=False).ravel()
    used: dict[str, Any] = {}
    for index, (panel, group) in enumerate(zip(panels, groups, strict=False)):
        points: dict[str, list[tuple[float, int]]] = {kind: [] for kind in _LOOKS}
        held, published, paper, baseline = _LOOKS
        for _, cell in group.cells[group.cells["status"] == "ok"].iterrows():
            if (label := describe(cell, keys)) in names:
                row = names.index(label)
                points[held if cell["protocol"] == "held-out" else published].append(
                    (cell[view.metric], row)
                )
                if not np.isnan(printed := view.paper(cell, view.metric)):
                    points[paper].append((printed, row))
        rows = [
            names.index(n) if (n := describe(c, keys)) in names else np.nan
            for _, c in group.scored("held-out").iterrows()
        ]
        panel.hlines(
            rows, group.intervals["low"], group.intervals["high"], color=COLOURS[0], lw=1.2
        )
        for kind, found in points.items():
            if found:
                used[kind] = panel.plot(*zip(*found, strict=True), **_LOOKS[kind])[0]
        if view.metric == "accuracy":
            used[baseline] = panel.axvline(
                group.cells["majority_baseline"].median(), **_LOOKS[baseline]
            )
        panel.set_yticks(*((range(len(names)), labels) if index % across == 0 else ([],)))
        panel.hlines(
            range(len(names)),
            0,
            1,
            "#eeeeee",
            lw=0.6,
            transform=panel.get_yaxis_transform(),
            zorder=0,
        )
        panel.set(ylim=(len(names) - 0.5, -0.5), title=titles[index])
        panel.xaxis.set_major_locator(MaxNLocator(4 if across > 1 else 8))
        if index + across >= len(groups):
            panel.set_xlabel(title(view.metric))
    for panel in panels[len(groups) :]:
        panel.remove()
    figure.legend(list(used.values()), list(used), loc="outside upper center", ncols=4)
    caption = f"{title(view.metric)} under each protocol. " + view.paper_note * (
        "The paper" in used
    )
    return Picture(name, caption, figure)


def selections(view: View) -> Iterator[Picture]:
    choices = view.choices()
    held = choices[(choices["protocol"] == "held-out") & (choices["folds"] > 1)]
    if (
        held.empty
        or held["feature"].nunique() > MOST_FEATURES
        or (held["selector"] == "none").all()
    ):
        return
    shares = held.assign(share=held["chosen"] / held["folds"])
    shares = shares.pivot_table("share", "column", "feature", sort=False).iloc[: 2 * MOST_GROUPS]
    labels = [wrapped(name, 34) for name in shares.index]
    size = max(WIDTH, 3.2 + 0.14 * shares.shape[1])
    figure = canvas(
        size, row_height(labels) * len(labels) + 0.3 + 0.07 * max(map(len, shares.columns)) + 0.3
    )
    panel = figure.subplots()
    mesh = panel.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", lw=0.5)
    panel.set_xticks(
        np.arange(shares.shape[1]) + 0.5, [wrapped(n, 80) for n in shares.columns], rotation=90
    )
    panel.set_yticks(np.arange(len(shares)) + 0.5, labels)
    panel.invert_yaxis()
    whole = choices[(choices["protocol"] == "published") & (choices["chosen"] == choices["folds"])]
    x, y = shares.columns.get_indexer(whole["feature"]), shares.index.get_indexer(whole["column"])
    known = (x >= 0) & (y >= 0)
    panel.plot(x[known] + 0.5, y[known] + 0.5, "o", color=COLOURS[4], mec="black", mew=0.4, ms=4)
    figure.colorbar(mesh, label="Share of folds", pad=0.02, ticks=[0, 0.5, 1])
    caption = "How steadily the training folds chose each feature."
    yield Picture(
        "features",
        caption + " Dots are the published protocol's choice." * int(known.any()),
        figure,
    )


def confusion(view: View, group: Group, cell: Any) -> Picture:
    matrix = view.confusion(cell)
    size, counts = len(matrix), matrix.to_numpy()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    labels = [
        wrapped(f"{name} ({n})", 20 if size < 7 else 34) for n, name in enumerate(matrix.index, 1)
    ]
    step = 0.14 + 0.05 * max(len(str(counts.max())), 3)
    margin = 0.5 + 0.075 * max(len(line) for label in labels for line in label.split("\n"))
    figure = canvas(max(3.6, margin + step * size), 0.6 + max(1.4, row_height(labels, 0.28) * size))
    panel = figure.subplots()
    panel.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        ink = "white" if shares[row, column] > 0.55 else "black"
        place = (column + 0.5, row + 0.5)
        panel.text(
            *place,
            str(counts[row, column]),
            ha="center",
            va="center",
            size=7,
            color=ink,
            in_layout=False,
        )
    panel.set_xticks(np.arange(size) + 0.5, map(str, range(1, size + 1)))
    panel.set_yticks(np.arange(size) + 0.5, labels)
    panel.set(xlabel="Predicted", ylabel="True", ylim=(size, 0))
    what = _named(group, f"{describe(cell, group.keys)}, {cell['protocol']}")
    seeds = f", summed over {cell['seeds']} seeds" if cell["seeds"] > 1 else ""
    return Picture(
        f"confusion-{slug(what)}", f"{what}. Windows{seeds}; shade is the share of the row.", figure
    )


def subjects(view: View, groups: list[Group]) -> Picture:
    scores = [group.by_subject.loc[group.best().name].dropna() for group in groups]
    if len(groups) == 1 and len(scores[0]) <= 50:
        ordered = scores[0].sort_values()
        names = [wrapped(name, 60) for name in ordered.index]
        figure = canvas(WIDTH, 2.4 + 0.07 * max(map(len, names)))
        panel = figure.subplots()
        panel.plot(ordered.to_numpy(), "o", color=COLOURS[0])
        panel.set_xticks(range(len(names)), names, rotation=90)
        panel.set(xlabel="Subject", ylabel=title(view.metric))
        panel.grid()
        which = describe(groups[0].best(), groups[0].keys)
        return Picture(
            "subjects", f"Each held-out subject's score with the best cell: {which}.", figure
        )
    labels = [wrapped(_named(group, describe(group.best(), group.keys))) for group in groups]
    figure = canvas(WIDTH, 0.6 + row_height(labels, 0.4) * len(groups))
    panel = figure.subplots()
    for row, own in enumerate(scores):
        panel.plot(
            own, row + np.linspace(-0.25, 0.25, len(own)), "o", color=COLOURS[0], ms=3, alpha=0.7
        )
        panel.vlines(own.median(), row - 0.35, row + 0.35, color="black")
    panel.set_yticks(range(len(groups)), labels)
    panel.set(xlabel=title(view.metric), ylim=(len(groups) - 0.5, -0.5))
    return Picture(
        "subjects", "Each held-out subject's score with the best cell, and the median.", figure
    )


def _position(key: str, cell: Any) -> float:
    if key in ("window", "trim"):
        return to_samples(cell[key] or 0, float(cell["rate"]), key) / float(cell["rate"])
    return float(cell[key] or 0)


def sweep(view: View, group: Group, key: str) -> Picture:
    figure, others = canvas(WIDTH, 3.2), [each for each in group.keys if each != key]
    panel, series, ticks = figure.subplots(), dict[str, int](), set[float]()
    for protocol, dashes in zip(PROTOCOLS, ("-", "--"), strict=True):
        lines: dict[str, list[tuple[float, float]]] = {}
        for _, cell in group.scored(protocol).iterrows():
            lines.setdefault(describe(cell, others), []).append(
                (_position(key, cell), cell[view.metric])
            )
        for name, points in lines.items():
            if (index := series.setdefault(name, len(series))) < len(COLOURS):
                x, y = zip(*sorted(points), strict=True)
                panel.plot(x, y, ls=dashes, color=COLOURS[index], marker=MARKERS[index], ms=4)
                ticks |= set(x)
    if len(ticks) <= 8:
        panel.set_xticks(sorted(ticks), [f"{tick:.3g}" for tick in sorted(ticks)])
    panel.set(xlabel=title(key) + " (s)" * (key in ("window", "trim")), ylabel=title(view.metric))
    panel.grid()
    names = [wrapped(name) for name in series][: len(COLOURS)]
    keys = [Line2D([], [], color=COLOURS[i], marker=MARKERS[i], ms=4) for i in range(len(names))]
    keys += [Line2D([], [], color=GREY, ls=dashes) for dashes in ("-", "--")]
    figure.legend(keys, [*names, *PROTOCOLS], loc="outside right upper")
    caption = _named(group, f"{title(view.metric)} against {title(key).split(' (')[0].lower()}.")
    return Picture(f"sweep-{slug(f'{group.name} {key}')}", caption, figure)


def curves(view: View) -> Picture:
    losses, cells = view.results.curves, view.results.results.set_index("cell")
    keys, series = view.keys(view.cells), dict[str, list[Any]]()
    for (cell, _), rows in losses.groupby(["cell", "fold"]):
        series.setdefault(describe(cells.loc[cell], keys), []).append(rows)
    figure, panels = facets(list(series)[:MOST_GROUPS], "Epoch", "Training loss")
    for panel, runs in zip(panels, series.values(), strict=False):
        for rows in runs:
            panel.plot(rows["epoch"], rows["loss"], lw=0.9)
    panels[0].set_ylim(0, 1.1 * losses["loss"].quantile(0.999) or 1)
    return Picture("loss", "Training loss, with a line for each seed and fold.", figure)


def pictures(view: View) -> Iterator[Picture]:
    groups = [group for group in view.groups if (group.cells["status"] == "ok").any()][:MOST_GROUPS]
    for part in view.parts:
        if own := [group for group in groups if group.cells["part"].iloc[0] == part]:
            yield protocols(view, own, "protocols" + f"-{slug(part)}" * (len(view.parts) > 1))
    for group in groups:
        yield from (
            sweep(view, group, key)
            for key in group.keys
            if key in _SWEEPS and group.cells[key].all()
        )
    yield from selections(view)
    if held := [group for group in groups if group.best() is not None]:
        yield subjects(view, held)
    if len(view.results.curves):
        yield curves(view)
    for group in groups:
        if len(groups) == 1 and len(group.cells) <= 6:
            cells = [
                cell for protocol in PROTOCOLS for _, cell in group.scored(protocol).iterrows()
            ]
        else:
            cells = [cell for cell in map(group.best, PROTOCOLS) if cell is not None]
        for cell in cells[: 1 if len(groups) > 2 else None]:
            if len(view.per_activity(cell)) <= MOST_CLASSES:
                yield confusion(view, group, cell)
