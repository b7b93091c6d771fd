"""The tables of scores, in the shapes that the papers use."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wekahar.options import PROTOCOLS
from wekahar.report.table import Table, number
from wekahar.report.view import View
from wekahar.report.words import (
    capital,
    describe,
    joined,
    setting,
    shares_samples,
    short,
    split,
    title,
)
from wekahar.text import slug

MOST_ACROSS = 8
PAPER = "paper's figure"
_SPACED = {"DecisionTable": "Decision Table", "NaiveBayes": "Naive Bayes"}  # to wrap when narrow
_MEASURES = ("macro_precision", "balanced_accuracy", "macro_f1", "accuracy")


def _score(cell: Any, metric: str, digits: int = 3) -> str:
    if cell["status"] != "ok":
        return str(cell["status"])
    return number(cell[metric], digits) + ("*" if cell["lost_classes"] else "")


def _note(view: View, cells: pd.DataFrame) -> str:
    notes = []
    for protocol, rows in cells[cells["status"] == "ok"].groupby("protocol"):
        how = joined(map(split, rows.to_dict("records")), "or")
        if shares_samples(rows).any():
            how += "; overlapping windows share samples across folds"
        word = view.words[protocol]
        notes.append(f"{capital(word)}: {how.replace(f' {word}', '')}.")
    if (cells["seeds"] > 1).any():
        notes.append("Scores over several seeds are their mean.")
    if (cells["lost_classes"] != "").any():
        notes.append("* A class is lost.")
    return " ".join(notes)


def _stubs(keys: list[str], cell: Any) -> list[str]:
    return [short(key, cell[key]) for key in keys]


def _alike(cells: pd.DataFrame, keys: list[str]) -> list[list[Any]]:
    """The cells, gathered by their values for these keys."""
    found: dict[tuple[str, ...], list[Any]] = {}
    for cell in cells.to_dict("records"):
        found.setdefault(tuple(cell[key] for key in keys), []).append(cell)
    return list(found.values())


def _best_cells(view: View) -> set[int]:
    """The best held-out cell of each group that has several."""
    return {group.best().name for group in view.groups if len(group.scored("held-out")) > 1}


def _wide(view: View, cells: pd.DataFrame, keys: list[str], metric: str) -> Table:
    """A column for each classifier, and a row for each protocol and for the paper."""
    down, across = [key for key in keys if key != "classifier"], list(cells["classifier"].unique())
    winners, rows, best = _best_cells(view), list[list[str]](), set()
    for alike in _alike(cells, down):
        start = _stubs(down, alike[0])
        for protocol in PROTOCOLS:
            same = {cell["classifier"]: cell for cell in alike if cell["protocol"] == protocol}
            won = [across.index(name) for name, cell in same.items() if cell["cell"] in winners]
            best |= {(len(rows), len(down) + 1 + column) for column in won}
            if same:
                scores = [_score(same[name], metric) if name in same else "" for name in across]
                majority = pd.Series([cell["majority_baseline"] for cell in same.values()]).max()
                rows.append([*start, view.words[protocol], *scores, number(majority)])
        printed = {cell["classifier"]: view.paper(cell, metric) for cell in alike}
        if not np.isnan(list(printed.values())).all():
            rows.append([*start, PAPER, *(number(printed.get(n, np.nan)) for n in across), ""])
    names = [_SPACED.get(name, short("classifier", name)) for name in across]
    header = [*map(title, down), "Protocol", *names]
    if metric == "accuracy":
        header.append("Majority")
    rows = [row[: len(header)] for row in rows]
    return Table("", "", header, rows, len(down) + 1, best=frozenset(best))


def _tall(view: View, cells: pd.DataFrame, keys: list[str], metric: str) -> Table:
    """A row for each cell, and a column for each protocol and for the paper."""
    intervals = {
        index: group.interval(cell)
        for group in view.groups
        for index, cell in group.scored("held-out").iterrows()
    }
    names = ["held-out", "95% interval", view.words["published"], PAPER, "majority"]
    winners, rows, best = _best_cells(view), list[tuple[list[str], dict[str, str]]](), set()
    for alike in _alike(cells, keys):
        row = dict.fromkeys(names, "")
        for cell in alike:
            row[view.words[cell["protocol"]]] = _score(cell, metric, 4)
            row[PAPER] = number(view.paper(cell, metric), 4)
            if cell["protocol"] == "held-out" and metric == view.metric:
                row["95% interval"] = intervals.get(cell["cell"], "")
            if cell["cell"] in winners:
                best.add((len(rows), len(keys)))
        if metric == "accuracy":
            row["majority"] = number(alike[0]["majority_baseline"])
        rows.append((_stubs(keys, alike[0]), row))
    used = [name for name in names if any(row[name] for _, row in rows)]
    body = [[*stubs, *(row[name] for name in used)] for stubs, row in rows]
    header = [*map(title, keys), *map(capital, used)]
    return Table("", "", header, body, len(keys), best=frozenset(best))


def _measures(view: View, cells: pd.DataFrame, keys: list[str]) -> Table:
    rows = []
    for alike in _alike(cells, keys):
        start = _stubs(keys, alike[0])
        for cell in alike:
            scores = [_score(cell, metric) for metric in _MEASURES]
            rows.append([*start, view.words[cell["protocol"]], *scores])
        printed = [view.paper(alike[-1], metric) for metric in _MEASURES]
        if np.isfinite(printed).sum() > 1:
            rows.append([*start, PAPER, *map(number, printed)])
    header = [*map(title, keys), "Protocol", "Precision", "Recall", "F-score", "Accuracy"]
    return Table(
        "", "", header, rows, len(keys) + 1, "The first three are means over the activities."
    )


def _recalls(view: View, cells: pd.DataFrame, keys: list[str]) -> Table:
    """Activities down and cells across, as in the papers. Of many cells, only the best."""
    shown, note = cells, "Overall is the mean of the rows."
    if len(cells) > MOST_ACROSS:
        shown = cells.nlargest(MOST_ACROSS, view.metric).sort_index()
        note += f" These are the best {len(shown)} of {len(cells)} cells; classes.csv has all."
    frame = pd.DataFrame({i: view.per_activity(cell)["recall"] for i, cell in shown.iterrows()})
    header, columns = ["Activity"], [[*frame.index, "Overall"]]
    for index, cell in shown.iterrows():
        header.append(describe(cell, keys))
        columns.append([*map(number, frame[index]), number(cell["balanced_accuracy"])])
        theirs = [view.paper(cell, "recall", activity) for activity in frame.index]
        theirs.append(view.paper(cell, "balanced_accuracy"))
        if cell["protocol"] == "published" and not np.isnan(theirs).all():
            header.append(capital(PAPER))
            columns.append(list(map(number, theirs)))
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Table("", "", header, rows, 1, note, terminal=len(cells) <= MOST_ACROSS)


def _fills_a_grid(cells: pd.DataFrame, keys: list[str]) -> bool:
    """Whether a column for each classifier would be mostly full."""
    if len(keys) < 2 or "classifier" not in keys or cells["classifier"].nunique() >= MOST_ACROSS:
        return False
    rows = len(_alike(cells, [*(key for key in keys if key != "classifier"), "protocol"]))
    return bool(2 * len(cells) > rows * cells["classifier"].nunique())


def _tables_of(view: View, cells: pd.DataFrame) -> Iterator[Table]:
    keys = view.keys(cells) or ["classifier"]
    shape = _wide if _fills_a_grid(cells, keys) else _tall
    scenarios = cells["scenario_accuracy"].notna().any()
    for metric in [view.metric, "scenario_accuracy"] if scenarios else [view.metric]:
        table, note = shape(view, cells, keys, metric), _note(view, cells)
        if metric != view.metric and table.best:
            note += f" The marked cells are those of the best {title(view.metric).lower()}."
        main = metric == view.metric
        yield replace(table, name=slug(metric), title=title(metric), note=note, terminal=main)
    if scenarios:
        return
    few, name = len(cells) <= 2 * MOST_ACROSS, "Precision, recall and F-score"
    yield replace(_measures(view, cells, keys), name="measures", title=name, terminal=few)
    for protocol in PROTOCOLS:
        own = cells[(cells["protocol"] == protocol) & (cells["status"] == "ok")]
        if len(own):
            name = f"Recall by activity, {view.words[protocol]}"
            yield replace(_recalls(view, own, keys), name=f"recall-{protocol}", title=name)


def score_tables(view: View) -> Iterator[Table]:
    for part, cells in view.parts.items():
        for table in _tables_of(view, cells):
            if len(view.parts) > 1:
                table = replace(
                    table, name=f"{table.name}-{slug(part)}", title=f"{table.title}: {part}"
                )
            yield replace(table, setting=setting(cells))
