"""Finished cells to tidy tables."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekahar.errors import WekaError
from wekahar.evaluation.result import predictions
from wekahar.evaluation.seconds import every_second
from wekahar.header import Floats
from wekahar.learning import metrics
from wekahar.options import Decoding
from wekahar.report.results import COLUMNS
from wekahar.studies.builder import Cell
from wekahar.studies.experiment import ORDER
from wekahar.studies.keys import OPTIONS

# The column of each key. Stored results call `select` the selector.
_AFTER = ORDER.index("classifier") + 1
_COLUMN = {key: key for key in ("part", *ORDER[:_AFTER], "protocol", *ORDER[_AFTER:])}
_COLUMN["select"] = "selector"
GRID = list(_COLUMN.values())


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


def _tally(frame: pd.DataFrame) -> Floats:
    true, predicted = (frame[name].cat.codes.to_numpy() for name in ("activity", "predicted"))
    return metrics.tally(metrics.confusion(true, predicted, len(frame["activity"].cat.categories)))


def _scores(cell: Cell, frame: pd.DataFrame) -> dict[str, Any]:
    tally = _tally(frame)
    scores = {name: float(value) for name, value in metrics.scores(tally).items()}
    if cell.settings["scenario"] is not None:
        right, true, _ = tally if cell.settings["rest"] == "drop" else tally[:, :-1]
        scores["scenario_accuracy"] = right.sum() / true.sum() if true.any() else np.nan
    return scores | {"windows": len(frame)}


def _folds(cell: Cell, frame: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (number, tested), fold in zip(frame.groupby("fold"), cell.folds, strict=True):
        sizes = {"windows": len(tested), "trained": len(fold.train)}
        tuned = "; ".join(f"{name}={value}" for name, value in fold.tuned.items())
        rows.append({"fold": number, "tuned": tuned} | sizes | metrics.scores(_tally(tested)))
    return pd.DataFrame(rows).astype(dict.fromkeys(metrics.METRICS, float))


def _selections(cell: Cell) -> pd.DataFrame:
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
    return pd.DataFrame(rows, columns=COLUMNS["selections"][1:])


def _curves(cell: Cell) -> pd.DataFrame:
    rows = [
        (number, epoch, loss)
        for number, fold in enumerate(cell.folds, 1)
        for epoch, loss in enumerate(fold.fitted.result["losses"], 1)
    ]
    return pd.DataFrame(rows, columns=COLUMNS["curves"][1:])


def _details(cell: Cell, frame: pd.DataFrame, decoding: Decoding) -> dict[str, pd.DataFrame]:
    """A cell's rows of the tables other than results."""
    tally = _tally(frame)
    counts = frame.groupby(["subject", "activity", "predicted"], observed=True, sort=False).size()
    classes = metrics.per_class(tally) | {"windows": tally[1].astype(int)}
    tables = {
        "counts": counts.reset_index(name="windows").astype({"activity": str, "predicted": str}),
        "classes": pd.DataFrame({"activity": frame["activity"].cat.categories} | classes),
        "folds": _folds(cell, frame),
        "selections": _selections(cell),
        "curves": _curves(cell),
    }
    if cell.settings["protocol"] == "held-out":
        tables["predictions"] = frame
    if cell.settings["continuous"]:
        found = every_second(cell.folds, decoding).to_dict()
        tables["continuous"] = pd.DataFrame([{k: found[k] for k in COLUMNS["continuous"][1:]}])
    return tables


def tabulate(
    cells: Sequence[Cell], activities: Sequence[str], decoding: Decoding
) -> dict[str, pd.DataFrame]:
    """Every table but the paper's."""
    rows, pieces = [], defaultdict(list)
    for number, cell in enumerate(cells, 1):
        row: dict[str, Any] = {"cell": number, **grid_values(cell), "windows": 0}
        row |= {"status": "ok", "reason": "", "lost_classes": ""}
        rows.append(row)
        if cell.table is None:
            row |= {"status": "skipped", "reason": str(cell.skipped)}
            continue
        if cell.settings["scenario"] is None:
            row["lost_classes"] = ", ".join(a for a in activities if a not in cell.table.labels)
        try:
            frame = predictions(cell.folds)
        except WekaError as error:
            row |= {"status": "failed", "reason": str(error)}
            continue
        row |= _scores(cell, frame)
        for name, table in _details(cell, frame, decoding).items():
            if len(table):
                pieces[name].append(table.assign(cell=number))
    tables = {"results": pd.DataFrame(rows, columns=["cell", *GRID, *COLUMNS["results"][1:]])}
    for name, columns in COLUMNS.items():
        if name not in ("results", "paper"):
            joined = pd.concat(pieces[name] or [pd.DataFrame()], ignore_index=True)
            tables[name] = joined.reindex(columns=list(columns))
    return tables
