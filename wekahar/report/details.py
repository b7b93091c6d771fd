"""The figures that look inside cells: chosen features, subjects, confusions and training loss."""

from typing import Any

import numpy as np
import pandas as pd

from wekahar.report.drawing import COLOURS, WIDTH, Picture, canvas, facets, row_height, wrapped
from wekahar.report.figures import round_ticks
from wekahar.report.selections import MOST_FEATURES
from wekahar.report.view import Group, View
from wekahar.report.words import describe, setting, title
from wekahar.text import slug

MOST_SELECTIONS, MOST_CURVES = 48, 24


def selections(view: View, held_out: pd.DataFrame) -> Picture:
    """`held_out` is the rows of `view.choices` that several training folds made."""
    everything = held_out.assign(share=held_out["chosen"] / held_out["folds"])
    everything = everything.pivot_table("share", "column", "feature", sort=False)
    most_chosen = everything.sum().nlargest(MOST_FEATURES).index
    shares = everything.loc[:, everything.columns.isin(most_chosen)].iloc[:MOST_SELECTIONS]
    labels = [wrapped(name, 34) for name in shares.index]
    height = row_height(labels) * len(labels) + 0.6 + 0.07 * max(map(len, shares.columns))
    figure = canvas(max(WIDTH, 3.2 + 0.14 * shares.shape[1]), height)
    panel = figure.subplots()
    mesh = panel.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", lw=0.5)
    names = [wrapped(name, 80) for name in shares.columns]
    panel.set_xticks(np.arange(shares.shape[1]) + 0.5, names, rotation=90)
    panel.set_yticks(np.arange(len(shares)) + 0.5, labels)
    panel.invert_yaxis()
    whole = view.choices.query("protocol == 'published' and chosen == folds")
    x, y = shares.columns.get_indexer(whole["feature"]), shares.index.get_indexer(whole["column"])
    known = (x >= 0) & (y >= 0)
    panel.plot(x[known] + 0.5, y[known] + 0.5, "o", color=COLOURS[4], mec="black", mew=0.4, ms=4)
    figure.colorbar(mesh, label="Share of folds", pad=0.02, ticks=[0, 0.5, 1])
    caption = f"How steadily the training folds chose each feature ({view.setting})."
    if known.any():
        caption += f" Dots are the choice on all rows ({view.words['published']})."
    if shares.shape != everything.shape:
        caption += (
            f" These are the first {len(shares)} of {len(everything)} selections, and the "
            f"{shares.shape[1]} most chosen of {everything.shape[1]} features."
        )
    return Picture("features", caption, figure)


def confusion(view: View, group: Group, cell: Any) -> Picture:
    matrix = view.confusion(cell)
    size, counts = len(matrix), matrix.to_numpy()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    labels = [wrapped(name, 20 if size < 7 else 34) for name in matrix.index]
    margin = 0.5 + 0.07 * max(len(line) for label in labels for line in label.split("\n"))
    step = max(0.14 + 0.05 * max(len(str(counts.max())), 3), row_height(labels))
    height = margin + 0.1 + max(1.2, row_height(labels, 0.28) * size)
    figure = canvas(max(3.6, margin + step * size), height)
    panel = figure.subplots()
    panel.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        ink = "white" if shares[row, column] > 0.55 else "black"
        look: dict[str, Any] = {"ha": "center", "va": "center", "size": 7, "in_layout": False}
        panel.text(column + 0.5, row + 0.5, str(counts[row, column]), color=ink, **look)
    panel.set_xticks(np.arange(size) + 0.5, labels, rotation=90)
    panel.set_yticks(np.arange(size) + 0.5, labels)
    panel.set(xlabel="Predicted", ylabel="True", ylim=(size, 0))
    what = group.named(describe(cell, group.keys))
    seeds = f", summed over {cell['seeds']} seeds" if cell["seeds"] > 1 else ""
    caption = (
        f"{what}, {view.words[cell['protocol']]} ({setting(group.cells.loc[[cell.name]])}). "
        f"Windows{seeds}; shade is the share of the row."
    )
    return Picture(f"confusion-{slug(what)}-{cell['protocol']}", caption, figure)


def subjects(view: View, groups: list[Group]) -> Picture:
    scores = [group.by_subject.loc[group.best().name].dropna() for group in groups]
    names = [group.named(describe(group.best(), group.keys)) for group in groups]
    bests = view.cells.loc[[group.best().name for group in groups]]
    caption = f"Each held-out subject's score with the best cell ({setting(bests)})"
    if len(groups) == 1 and len(scores[0]) <= 50:
        ordered = scores[0].sort_values()
        labels = [wrapped(name, 60) for name in ordered.index]
        figure = canvas(WIDTH, 2.4 + 0.07 * max(map(len, labels)))
        panel = figure.subplots()
        panel.plot(ordered.to_numpy(), "o", color=COLOURS[0])
        panel.set_xticks(range(len(labels)), labels, rotation=90)
        panel.set(xlabel="Subject", ylabel=title(view.metric))
        panel.yaxis.set_major_locator(round_ticks(6))
        panel.grid()
        return Picture("subjects", f"{caption}: {names[0]}.", figure)
    labels = [wrapped(name) for name in names]
    figure = canvas(WIDTH, 0.6 + row_height(labels, 0.4) * len(groups))
    panel = figure.subplots()
    for row, own in enumerate(scores):
        places = row + np.linspace(-0.25, 0.25, len(own))
        panel.plot(own, places, "o", color=COLOURS[0], ms=3, alpha=0.7)
        panel.vlines(own.median(), row - 0.35, row + 0.35, color="black")
    panel.set_yticks(range(len(groups)), labels)
    panel.set(xlabel=title(view.metric), ylim=(len(groups) - 0.5, -0.5))
    panel.xaxis.set_major_locator(round_ticks(8))
    return Picture("subjects", f"{caption}, and the median.", figure)


def curves(view: View) -> Picture:
    losses, cells = view.results.curves, view.results.results.set_index("cell")
    keys, series = view.keys(view.cells), dict[str, list[Any]]()
    for (cell, _), rows in losses.groupby(["cell", "fold"]):
        series.setdefault(describe(cells.loc[cell], keys), []).append(rows)
    figure, panels = facets(list(series)[:MOST_CURVES], "Epoch", "Training loss")
    for panel, runs in zip(panels, series.values(), strict=False):
        for rows in runs:
            panel.plot(rows["epoch"], rows["loss"], lw=0.9)
    panels[0].set_ylim(0, 1.1 * losses["loss"].quantile(0.999) or 1)
    caption = f"Training loss, with a line for each seed and fold ({view.setting})."
    if len(series) > MOST_CURVES:
        caption += f" These are the first {MOST_CURVES} of {len(series)} cells; curves.csv has all."
    return Picture("loss", caption, figure)
