"""Finished folds to tidy tables, and those tables on disk."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from wekahar import files
from wekahar.errors import DataError, WekaError
from wekahar.evaluation.result import predictions
from wekahar.features.extract import DEFAULT_FEATURES, DEFAULT_WINDOW
from wekahar.learning import metrics
from wekahar.options import PathLike
from wekahar.sources import reading
from wekahar.studies.cells import Planned
from wekahar.studies.experiment import Cell

FORMAT = 1
GRID = tuple("selector" if field.name == "select" else field.name for field in fields(Cell))
SCORES = (*metrics.METRICS, "macro_precision", "majority_baseline", "scenario_accuracy")
COLUMNS = {
    "results": (
        "cell",
        *GRID,
        *SCORES,
        "windows",
        "lost_classes",
        "fast",
        "status",
        "reason",
        "data",
    ),
    "predictions": (
        *("cell", "fold", "subject", "recording", "start", "end"),
        *("activity", "predicted", "confidence"),
    ),
    "counts": ("cell", "subject", "activity", "predicted", "windows"),
    "classes": ("cell", "activity", "precision", "recall", "f1", "windows"),
    "selections": ("cell", "fold", "number", "feature", "chosen"),
    "curves": ("cell", "fold", "epoch", "loss"),
    "paper": ("table", "data", "comparable", *GRID, "activity", "metric", "value"),
}
_WHOLE = ("cell", "fold", "number", "chosen", "epoch", "windows")
_NUMERIC = (
    *_WHOLE,
    *SCORES,
    "start",
    "end",
    "confidence",
    "precision",
    "recall",
    "f1",
    "loss",
    "value",
)


@dataclass(repr=False)
class Results:
    """All that a run found. Every table but `paper` refers to `results` by `cell`."""

    run: dict[str, Any]  # what run.json holds
    results: pd.DataFrame
    predictions: pd.DataFrame  # of the held-out cells
    counts: pd.DataFrame
    classes: pd.DataFrame
    selections: pd.DataFrame
    curves: pd.DataFrame
    paper: pd.DataFrame

    @property
    def failed(self) -> pd.DataFrame:
        return self.results[self.results["status"] == "failed"]

    def write_tables(self, folder: Path) -> None:
        for name in COLUMNS:
            frame = getattr(self, name)
            if self.run["data"]["simulated"] and "data" not in frame:
                frame = frame.assign(data=pd.Categorical(["simulated"])[np.zeros(len(frame), int)])
            files.write_csv(frame, folder / f"{name}.csv")

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        tables = {}
        try:
            with reading(Path(folder, "run.json")):
                run = json.loads(Path(folder, "run.json").read_bytes())
            if run["format"] > FORMAT:
                raise DataError(f"{folder} was written by a newer wekahar. Upgrade to open it.")
            for name, columns in COLUMNS.items():
                with reading(Path(folder, f"{name}.csv")):
                    frame = files.read_csv(Path(folder, f"{name}.csv"), _NUMERIC)[list(columns)]
                tables[name] = frame.astype({key: int for key in _WHOLE if key in frame})
        except (KeyError, TypeError, ValueError) as error:
            if isinstance(error, DataError):
                raise
            raise DataError(f"{folder} is not a whole set of results: {error!r}.") from None
        return cls(run, **tables)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def grid_values(planned: Planned) -> dict[str, str]:
    """A cell's settings as text, with the defaults filled in."""
    values = dict(zip(GRID, asdict(planned.cell).values(), strict=True))
    recipe = planned.table.recipe if planned.table else None
    if recipe:
        defaults = {"features": DEFAULT_FEATURES, "window": DEFAULT_WINDOW, "axes": "xyz"}
        if planned.table and planned.table.origin.dataset == "uci-har":
            defaults["window"] = str(recipe.cut.length)
        values |= {key: default for key, default in defaults.items() if values[key] is None}
        values["rate"] = recipe.cut.rate
    values["folds"] = len(planned.folds) or values["folds"]
    values["rest"] = values["scenario"] and values["rest"]
    return {key: _text(value) for key, value in values.items()}


def _scored(planned: Planned) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """A cell's scores, and its rows of the other tables."""
    cell, frame = planned.cell, predictions(planned.folds)
    labels = frame["activity"].cat.categories
    true, predicted = (frame[name].cat.codes.to_numpy() for name in ("activity", "predicted"))
    tally = metrics.tally(metrics.confusion(true, predicted, len(labels)))
    scores = {name: float(value) for name, value in metrics.scores(tally).items()}
    if cell.scenario is not None:
        own = tally if cell.rest == "drop" else tally[:, :-1]
        scores["scenario_accuracy"] = own[0].sum() / own[1].sum() if own[1].any() else np.nan
    counts = frame.groupby(["subject", "activity", "predicted"], observed=True, sort=False).size()
    classes = metrics.per_class(tally) | {"windows": tally[1].astype(int)}
    tables = {
        "counts": counts.reset_index(name="windows"),
        "classes": pd.DataFrame({"activity": labels} | classes),
        "selections": pd.DataFrame(_selections(planned), columns=COLUMNS["selections"][1:]),
        "curves": pd.DataFrame(
            [
                (number, epoch, loss)
                for number, fold in enumerate(planned.folds, 1)
                for epoch, loss in enumerate(fold.fitted.result["losses"], 1)
            ],
            columns=COLUMNS["curves"][1:],
        ),
    }
    if cell.protocol == "held-out":
        tables["predictions"] = frame
    return scores | {"windows": len(frame)}, tables


def _selections(planned: Planned) -> list[tuple[int, int, str, int]]:
    """Fold 0 is a choice made once, on the whole table. PCA's choice is of axes."""
    whole, rows = planned.cell.fit_on == "table", []
    for number, fold in enumerate(planned.folds[:1] if whole else planned.folds, not whole):
        if planned.cell.select != "none":
            chosen, names = set(fold.columns), fold.table.features
            rows += [(int(number), j + 1, name, int(j in chosen)) for j, name in enumerate(names)]
        elif planned.cell.axes == "pca" and (recipe := fold.table.recipe):
            rows += [(int(number), j + 1, a, int(a in recipe.axes)) for j, a in enumerate("xyz")]
    return rows


def tabulate(cells: Sequence[Planned], activities: Sequence[str]) -> dict[str, pd.DataFrame]:
    rows, pieces = [], {name: list[pd.DataFrame]() for name in list(COLUMNS)[1:-1]}
    for number, planned in enumerate(cells, 1):
        row: dict[str, Any] = {"cell": number, **grid_values(planned), "windows": 0}
        row |= {"status": "ok", "reason": "", "lost_classes": ""}
        if planned.table is None:
            row |= {"status": "skipped", "reason": str(planned.skipped)}
        else:
            if planned.cell.scenario is None:
                row["lost_classes"] = ", ".join(
                    a for a in activities if a not in planned.table.labels
                )
            try:
                scores, tables = _scored(planned)
            except WekaError as error:
                scores, tables = {"status": "failed", "reason": str(error)}, {}
            row |= scores
            for name, frame in tables.items():
                pieces[name] += [frame.assign(cell=number)] if len(frame) else []
        rows.append(row)
    found = {
        name: pd.concat(frames, ignore_index=True) for name, frames in pieces.items() if frames
    }
    found["results"] = pd.DataFrame(rows)
    tables = {n: found.get(n, pd.DataFrame()).reindex(columns=list(c)) for n, c in COLUMNS.items()}
    tables["counts"] = tables["counts"].astype(dict.fromkeys(("activity", "predicted"), str))
    return tables
