"""Finished cells to tidy tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekahar.errors import WekaError
from wekahar.evaluation.fold import pooled
from wekahar.evaluation.result import predictions
from wekahar.evaluation.seconds import every_second
from wekahar.header import Floats
from wekahar.learning import metrics
from wekahar.options import METRICS, Decoding
from wekahar.report.results import COLUMNS
from wekahar.studies.builder import Cell
from wekahar.studies.experiment import ORDER
from wekahar.studies.keys import OPTIONS

# The column of each key. Stored results call `select` the selector.
_AFTER = ORDER.index("classifier") + 1
_COLUMN = {key: key for key in ("part", *ORDER[:_AFTER], "protocol", *ORDER[_AFTER:])}
_COLUMN["select"] = "selector"
GRID = list(_COLUMN.values())
Entries = list[tuple[Any, ...]]  # of a tidy table: its `COLUMNS`, after the cell


def _text(value: Any, separator: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, tuple):
        return separator.join(_text(each, separator) for each in value)
    return str(getattr(value, "__name__", value))


def grid_values(cell: Cell) -> dict[str, str]:
    """A cell's settings as text."""
    return {
        column: _text(
            cell.settings[key], "; " if key in OPTIONS and OPTIONS[key].repeatable else ","
        )
        for key, column in _COLUMN.items()
    }


def _tallies(cell: Cell) -> Floats:
    """Shape (folds, 3, classes)."""
    matrices = [
        metrics.confusion(fold.table.y[fold.test], fold.predicted, len(fold.table.labels))
        for fold in cell.folds
    ]
    return metrics.tally(np.array(matrices))


def _scores(cell: Cell, tally: Floats) -> dict[str, Any]:
    scores = {name: float(value) for name, value in metrics.scores(tally).items()}
    if cell.settings["scenario"] is not None:
        right, true, _ = tally if cell.settings["rest"] == "drop" else tally[:, :-1]
        scores["scenario_accuracy"] = right.sum() / true.sum() if true.any() else np.nan
    return scores | {"windows": int(tally[1].sum())}


def _counts(cell: Cell) -> Entries:
    """In the order of the table's rows."""
    table, (rows, predicted) = cell.folds[0].table, pooled(cell.folds)
    found = Counter(
        zip(table.subjects[rows], table.y[rows].tolist(), predicted.tolist(), strict=True)
    )
    return [(who, table.labels[a], table.labels[b], n) for (who, a, b), n in found.items()]


def _classes(cell: Cell, tally: Floats) -> Entries:
    scores = metrics.per_class(tally)
    columns = [scores[name] for name in COLUMNS["classes"][2:-1]]
    return list(zip(cell.folds[0].table.labels, *columns, tally[1].astype(int), strict=True))


def _folds(cell: Cell, tallies: Floats) -> Entries:
    scores, rows = metrics.scores(tallies), []
    for index, fold in enumerate(cell.folds):
        own = [scores[name][index] for name in METRICS]
        tuned = "; ".join(f"{name}={value}" for name, value in fold.tuned.items())
        rows.append((index + 1, len(fold.train), len(fold.test), *own, tuned))
    return rows


def _selections(cell: Cell) -> Entries:
    """Fold 0 is a choice made once, on the whole table. PCA's choice is of axes."""
    folds = dict(enumerate(cell.folds, 1))
    if cell.settings["fit_on"] == "table":
        folds = {0: cell.folds[0]}
    rows = []
    for number, fold in folds.items():
        if cell.settings["select"] != "none":
            chosen, names = set(fold.columns), fold.table.features
            rows += [(number, j + 1, name, int(j in chosen)) for j, name in enumerate(names)]
        elif cell.settings["axes"] == "pca" and (recipe := fold.table.recipe):
            rows += [(number, j + 1, a, int(a in recipe.axes)) for j, a in enumerate("xyz")]
    return rows


def _curves(cell: Cell) -> Entries:
    return [
        (number, epoch, loss)
        for number, fold in enumerate(cell.folds, 1)
        for epoch, loss in enumerate(fold.fitted.result["losses"], 1)
    ]


def _details(cell: Cell, tallies: Floats, decoding: Decoding) -> dict[str, Entries]:
    tables = {
        "counts": _counts(cell),
        "classes": _classes(cell, tallies.sum(axis=0)),
        "folds": _folds(cell, tallies),
        "selections": _selections(cell),
        "curves": _curves(cell),
    }
    if cell.settings["continuous"]:
        found = every_second(cell.folds, decoding).to_dict()
        tables["continuous"] = [tuple(found[name] for name in COLUMNS["continuous"][1:])]
    return tables


def tabulate(cells: Sequence[Cell], decoding: Decoding) -> dict[str, pd.DataFrame]:
    """Every table but the paper's."""
    results, windows = [], []
    details: dict[str, Entries] = defaultdict(list)
    for number, cell in enumerate(cells, 1):
        row: dict[str, Any] = {"cell": number, **grid_values(cell), "windows": 0}
        row |= {"status": "ok", "reason": "", "lost_classes": ", ".join(cell.lost)}
        results.append(row)
        if cell.table is None:
            row |= {"status": "skipped", "reason": str(cell.skipped)}
            continue
        try:
            tallies = _tallies(cell)
        except WekaError as error:
            row |= {"status": "failed", "reason": str(error)}
            continue
        row |= _scores(cell, tallies.sum(axis=0))
        for name, rows in _details(cell, tallies, decoding).items():
            details[name] += [(number, *each) for each in rows]
        if cell.settings["protocol"] == "held-out":
            windows.append(predictions(cell.folds).assign(cell=number))
    joined = pd.concat(windows or [pd.DataFrame()], ignore_index=True)
    tables = {
        "results": pd.DataFrame(results, columns=["cell", *GRID, *COLUMNS["results"][1:]]),
        "predictions": joined.reindex(columns=list(COLUMNS["predictions"])),
    }
    for name, columns in COLUMNS.items():
        if name not in (*tables, "paper"):
            tables[name] = pd.DataFrame(details[name], columns=list(columns))
    return tables
