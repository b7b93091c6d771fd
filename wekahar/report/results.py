"""The tidy tables that a run saves and every report reads, in each format that was released."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from wekahar import csvs
from wekahar.errors import DataError, listing
from wekahar.options import METRICS, PathLike
from wekahar.sources import reading

FORMAT = 2
SCORES = (*METRICS, "macro_precision", "majority_baseline", "scenario_accuracy")
# `results` and `paper` also have the grid's columns, which run.json lists.
COLUMNS = {
    "results": ("cell", *SCORES, "windows", "lost_classes", "fast", "status", "reason", "data"),
    "predictions": (
        *("cell", "fold", "subject", "recording", "start", "end"),
        *("activity", "predicted", "confidence"),
    ),
    "counts": ("cell", "subject", "activity", "predicted", "windows"),
    "classes": ("cell", "activity", "precision", "recall", "f1", "windows"),
    "folds": ("cell", "fold", "trained", "windows", *METRICS, "tuned"),
    "continuous": ("cell", "macro_f1", "accuracy", "seconds", "bouts", "true_bouts"),
    "selections": ("cell", "fold", "number", "feature", "chosen"),
    "curves": ("cell", "fold", "epoch", "loss"),
    "paper": ("table", "data", "comparable", "activity", "metric", "value"),
}
_WHOLE = (
    *("cell", "fold", "number", "chosen", "epoch", "windows", "trained"),
    *("seconds", "bouts", "true_bouts"),
)
_FRACTIONS = (*SCORES, "start", "end", "confidence", "precision", "recall", "f1", "loss", "value")
_RUN = {
    **dict.fromkeys(("experiment", "title", "paper", "metric", "command"), str),
    **dict.fromkeys(("settings", "data", "versions", "schemes", "rows"), dict),
    "grid": list,
    "seed": int,
    "fast": bool,
}
_DATA = {"name": str, "sha256": str, "citation": str, "subjects": int, "activities": list}
_GRID_1 = [
    *("part", "features", "first_features", "window", "overlap", "trim", "rate", "axes"),
    *("borders", "clean", "scenario", "rest", "augment", "smote", "selector", "standardise"),
    *("classifier", "protocol", "cv", "folds", "fit_on", "seed"),
]


@dataclass(repr=False)
class Results:
    """All that a run found. Every table but `paper` refers to `results` by `cell`."""

    run: dict[str, Any]  # what run.json holds
    results: pd.DataFrame
    predictions: pd.DataFrame  # of the held-out cells
    counts: pd.DataFrame
    classes: pd.DataFrame
    folds: pd.DataFrame
    continuous: pd.DataFrame  # of the cells that asked to be scored on every labelled second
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
            csvs.write_csv(frame, folder / f"{name}.csv")

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """Read a results folder. Columns that a user has added are kept."""
        run = read_run(Path(folder))
        absent = []
        if run["format"] == 1:  # It kept no scores by fold, no full options and no list of columns.
            run |= {"format": FORMAT, "grid": _GRID_1, "schemes": {}, "rows": {}}
            absent = ["folds", "continuous"]
        _check_run(run, Path(folder, "run.json"))
        tables = {
            name: pd.DataFrame(columns=list(columns))
            if name in absent
            else _read_table(Path(folder, f"{name}.csv"), run)
            for name, columns in COLUMNS.items()
        }
        tables["results"] = tables["results"].sort_values("cell", ignore_index=True)
        _check_whole(tables, Path(folder))
        return cls(run, **tables)


def _damaged(path: Path, how: str) -> DataError:
    return DataError(f"{path} is damaged or cut short: {how}. Restore it, or run the study again.")


def read_run(folder: Path) -> dict[str, Any]:
    """What run.json holds, in the format that it was written in."""
    path = folder / "run.json"
    with reading(path):
        content = path.read_bytes()
    try:
        run = json.loads(content)
    except ValueError:
        raise _damaged(path, "it is not JSON") from None
    if not isinstance(run, dict) or not isinstance(run.get("format"), int) or run["format"] < 1:
        raise _damaged(path, "it names no format")
    if run["format"] > FORMAT:
        raise DataError(f"{folder} was written by a newer wekahar. Upgrade to open it.")
    if not isinstance(run.get("files"), dict):
        raise _damaged(path, "it lists no files")
    return run


def _check_run(run: dict[str, Any], path: Path) -> None:
    wrong = [key for key, kind in _RUN.items() if not isinstance(run.get(key), kind)]
    if not wrong:
        data = run["data"]
        wrong = [
            f"data.{key}" for key, kind in _DATA.items() if not isinstance(data.get(key), kind)
        ]
        if "simulated" not in data:
            wrong.append("data.simulated")
        if run["metric"] not in METRICS:
            wrong.append("metric")
        if not all(isinstance(key, str) for key in run["grid"]) or set(_GRID_1) - set(run["grid"]):
            wrong.append("grid")
    if wrong:
        raise _damaged(path, f"it has no sound {listing(wrong)}")


def _read_table(path: Path, run: dict[str, Any]) -> pd.DataFrame:
    columns = COLUMNS[path.stem]
    needed = [*columns, *run["grid"]] if path.stem in ("results", "paper") else columns
    with reading(path):
        try:
            frame = csvs.read_csv(path, set(columns) & {*_WHOLE, *_FRACTIONS})
            if missing := [name for name in needed if name not in frame]:
                raise ValueError(f"it lacks the column {listing(missing, 3)}")
            frame = frame.astype({name: int for name in _WHOLE if name in columns})
        except UnicodeDecodeError:
            raise
        except ValueError as error:
            raise _damaged(path, str(error).partition("\n")[0].rstrip(".")) from None
    if len(frame) != (written := run["rows"].get(path.stem, len(frame))):
        raise _damaged(path, f"it has {len(frame):,} rows, and the run wrote {written}")
    return frame if "data" in columns else frame.drop(columns="data", errors="ignore")


def _check_whole(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    """The tables must agree on each cell's windows."""
    results = tables["results"].set_index("cell")
    scored = results[results["status"] == "ok"]
    if (
        results.empty
        or list(results.index) != list(range(1, len(results) + 1))
        or not results["status"].isin(["ok", "skipped", "failed"]).all()
        or not results["protocol"].isin(["held-out", "published"]).all()
        or not tables["counts"]["cell"].isin(scored.index).all()
        or scored[list(METRICS)].isna().any(axis=None)
    ):
        raise _damaged(folder / "results.csv", "some cells are missing or incomplete")
    found = {name: tables[name].groupby("cell")["windows"].sum() for name in ("counts", "classes")}
    found["predictions"] = tables["predictions"].groupby("cell").size()
    for name, windows in found.items():
        cells = scored[scored["protocol"] == "held-out"] if name == "predictions" else scored
        if windows.to_dict() != cells["windows"].to_dict():
            raise _damaged(folder / f"{name}.csv", "its windows are not those of results.csv")
    if not scored.index[scored["selector"] != "none"].isin(tables["selections"]["cell"]).all():
        raise _damaged(folder / "selections.csv", "some cells are missing")
