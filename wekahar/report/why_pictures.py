"""The pictures of `evaluate --html`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from wekahar.evaluation.explain import Clue, Mistake, Outcomes
from wekahar.evaluation.importance import Needs
from wekahar.features.measures import signals
from wekahar.header import Floats
from wekahar.report.drawing import COLOURS, GREY, WIDTH, canvas, row_height, wrapped
from wekahar.signals.sensors import Sensor
from wekahar.text import printable

MOST_SENSORS = 3  # whose signals are drawn
MOST_POINTS = 1000  # of one line
_CELL: dict[str, Any] = {"ha": "center", "va": "center", "size": 7, "in_layout": False}


def grid(shades: Floats, texts: pd.DataFrame, colours: str, x: str = "", y: str = "") -> Figure:
    """Labelled cells, shaded from 0 to 1. A cell of NaN is grey."""
    rows, columns = ([wrapped(str(name), 26) for name in names] for names in texts.axes)
    left, top = (0.07 * max(map(len, "\n".join(each).split("\n"))) for each in (rows, columns))
    widest = max(len(text) for text in texts.to_numpy().ravel())
    step = max(0.12 + 0.06 * max(widest, 2), row_height(columns))
    figure = canvas(0.6 + left + step * len(columns), 0.5 + top + row_height(rows) * len(rows))
    panel = figure.subplots()
    panel.set_facecolor("#eeeeee")
    panel.pcolormesh(shades, cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    for (row, column), text in np.ndenumerate(texts.to_numpy()):
        if text:
            ink = "white" if shades[row, column] > 0.6 else "black"
            panel.text(column + 0.5, row + 0.5, text, color=ink, **_CELL)
    panel.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90 if top > step else 0)
    panel.set_yticks(np.arange(len(rows)) + 0.5, rows)
    panel.set(xlabel=x, ylabel=y, ylim=(len(rows), 0))
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    return figure


def counts(found: pd.DataFrame, totals: Any, colours: str, x: str, y: str) -> Figure:
    """Counts, shaded by their share of `totals`. The root keeps a small share in sight."""
    shares = found.to_numpy() / np.where(totals > 0, totals, np.nan)
    return grid(np.sqrt(shares), found.astype(str).where(found > 0, ""), colours, x, y)


def losses(needs: Needs, whole: pd.Series) -> Figure:
    lost = (100 * needs.without.rsub(whole, axis=0)).round().astype(int)
    shades = np.sqrt(lost.clip(lower=0).to_numpy() / max(20, lost.to_numpy().max()))
    return grid(shades, lost.astype(str).where(lost != 0, ""), "Reds", "Left out")


def alone(needs: Needs, whole: pd.Series) -> Figure:
    scores = needs.alone.copy()
    scores.insert(0, "(all)", whole, allow_duplicates=True)
    return grid(scores.to_numpy() ** 3, scores.map("{:.2f}".format), "Blues", "On its own")


def reliability(bins: pd.DataFrame) -> Figure:
    figure = canvas(3.8, 3.2)
    panel = figure.subplots()
    panel.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
    sizes = 6 + 120 * np.sqrt(bins["windows"] / bins["windows"].max())
    panel.scatter(bins["confidence"], bins["accuracy"], sizes, COLOURS[0], clip_on=False)
    for each in bins.itertuples():
        place = each.confidence, each.accuracy
        panel.annotate(f"{each.windows:,}", place, (7, -4), textcoords="offset points", size=7)
    panel.set(xlabel="Confidence", ylabel="Share that is right", xlim=(0, 1), ylim=(0, 1))
    return figure


def mistake(tested: Outcomes, case: Mistake, clue: Clue | None, title: str) -> Figure:
    """A wrong window between right ones of both activities, then everyone's values of the clue."""
    table = tested.table
    true, predicted = (wrapped(table.labels[code]) for code in (case.true, case.predicted))
    examples = {
        f"Usual {true}": case.like_true,
        f"{true}, taken for\n{predicted}": case.rows,
        f"Usual {predicted}": case.like_predicted,
    }
    windows = {}
    if table.raw:
        for name, rows in examples.items():
            if len(rows):
                row = tested.typical(rows)
                _, block = next(table.take([row]).window_blocks())
                windows[name + _whose(table.rows.iloc[row])] = signals(table, block)
    sensors = list(next(iter(windows.values()), {}))
    sensors = sorted(sensors, key=lambda name: not clue or name != clue.measure.sensor)
    heights = [0.9 + 1.1 * len(sensors[:MOST_SENSORS])] if sensors else []
    if clue:
        heights.append(1.35)
    figure = canvas(WIDTH, 0.3 + sum(heights))
    figure.suptitle(wrapped(title, 100), weight="bold", size=9, x=0.01, ha="left")
    parts = figure.subfigures(len(heights), 1, squeeze=False, height_ratios=heights)[:, 0]
    if sensors:
        _draw_signals(parts[0], tested, windows, sensors[:MOST_SENSORS])
    if clue:
        _draw_people(parts[-1].subplots(), tested, case, clue)
    return figure


def _whose(row: pd.Series) -> str:
    said = [f"subject {row['subject']}"] if row["subject"] else []
    if np.isfinite(row["start"]):
        said.append(f"at {row['start']:,.0f} s")
    return f"\n({wrapped(', '.join(said), 34)})" if said else ""


def _draw_signals(
    figure: Any, tested: Outcomes, windows: dict[str, Any], sensors: list[str]
) -> None:
    recipe = tested.table.recipe
    rate = recipe.cut.rate if recipe else tested.table.origin.rate or 1
    panels = figure.subplots(len(sensors), len(windows), sharex=True, sharey="row", squeeze=False)
    for row, sensor in zip(panels, sensors, strict=True):
        row[0].set_ylabel(f"{wrapped(sensor, 16)} ({Sensor.named(sensor).unit})")
        for panel, window in zip(row, windows.values(), strict=True):
            samples = window[sensor][0]
            kept = np.arange(0, samples.shape[-1], samples.shape[-1] // MOST_POINTS + 1)
            for axis in recipe.axes if recipe else "xyz":
                index = "xyz".index(axis)
                panel.plot(
                    kept / rate, samples[index, kept], color=COLOURS[index], lw=1, label=axis
                )
            panel.grid(axis="y")
    for top, bottom, title in zip(panels[0], panels[-1], windows, strict=True):
        top.set_title(title, size=8)
        bottom.set_xlabel("Seconds")
    panels[0, -1].legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1)


def _draw_people(panel: Any, tested: Outcomes, case: Mistake, clue: Clue) -> None:
    measure, frame = clue.measure, tested.frame.assign(value=clue.measure.values)
    known = len(tested.table.subject_names) > 1
    for level, code in enumerate((case.true, case.predicted)):
        own = frame[frame["true"] == code]
        middles = own.groupby("subject")["value"].median() if known else own["value"].head(300)
        heights = level + np.resize([-0.14, 0.14, 0, -0.07, 0.07], len(middles))
        label = "Each person's median" if known else "Windows"
        panel.scatter(middles, heights, 14, GREY, alpha=0.6, lw=0, label=None if level else label)
        if case.subject in middles.index:
            name = None if level else f"Subject {printable(case.subject)[:20]}"
            look = {"facecolor": "none", "edgecolor": "black", "label": name}
            panel.scatter(middles[case.subject], heights[middles.index == case.subject], 60, **look)
    wrong = measure.values[case.rows[:300]]
    panel.scatter(
        wrong, np.full(len(wrong), 0.4), 30, COLOURS[1], marker="|", lw=1, label="Wrong windows"
    )
    panel.set_yticks(
        [0, 1], [wrapped(tested.table.labels[c], 20) for c in (case.true, case.predicted)]
    )
    unit = f" ({measure.unit})" if measure.unit else ""
    panel.set(xlabel=wrapped(measure.name, 70) + unit, ylim=(1.4, -0.4))
    low, high = panel.dataLim.intervalx
    if measure.is_size and 0 < 10 * low < high:
        panel.set_xscale("log")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.xaxis.set_minor_formatter(_round_only)
    panel.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7.5)


def _round_only(value: float, _: object) -> str:
    return f"{value:g}" if f"{value:e}"[0] in "235" else ""
