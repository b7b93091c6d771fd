"""What a little of a new person's labelled data would gain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekahar.errors import DataError, OptionError
from wekahar.evaluation.fold import Fold
from wekahar.evaluation.training import model_of
from wekahar.evaluation.tuning import score
from wekahar.features.table import FeatureTable
from wekahar.header import Ints
from wekahar.models.adaptation import adapted
from wekahar.signals.windows import to_samples, to_seconds


@dataclass(frozen=True, repr=False)
class Gain:
    """Both scores are over the same windows, none of which shares a sample with one adapted on."""

    seconds: float
    windows: int
    macro_f1: float
    baseline_macro_f1: float

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def __repr__(self) -> str:
        return (
            f"=== Adapted On Each Person's First {self.seconds:g} s Of Each Activity ===\n\n"
            f"{'Macro F-measure, adapted':<34}{self.macro_f1:>13.4f}\n"
            f"{'Macro F-measure, as trained':<34}{self.baseline_macro_f1:>13.4f}\n"
            f"{'Windows that come later':<34}{self.windows:>8}\n\n"
            "Later windows of the same bouts flatter this. Expect less on another day."
        )


def span(table: FeatureTable, text: str) -> float:
    """The seconds that --adapt asks for, checked before any training."""
    if table.recipe is None or table.rows["start"].isna().any():
        raise OptionError(f"--adapt needs raw recordings, and {table.origin.name} is a table.")
    cut, seconds = table.recipe.cut, to_seconds(text, "--adapt")
    if to_samples(text, cut.rate, "--adapt") < cut.length:
        raise OptionError(
            f"--adapt {text} is shorter than a window of {cut.length / cut.rate:.3g} s."
        )
    return seconds


def _parted(rows: pd.DataFrame, y: Ints, seconds: float) -> tuple[Any, Any]:
    """Of one person's windows, the first `seconds` of each activity, and those clear of them."""
    start, end, recording = (rows[name].to_numpy() for name in ("start", "end", "recording"))
    follows = np.r_[False, (recording[1:] == recording[:-1]) & (y[1:] == y[:-1])]
    fresh = end - np.where(follows, np.maximum(start, np.roll(end, 1)), start)
    shown = pd.Series(fresh).groupby(y).cumsum().to_numpy() <= seconds * 1.01
    clear = ~shown
    for row in np.flatnonzero(shown):
        clear &= (
            (recording != recording[row])
            | (start >= end[row] - 0.002)
            | (end <= start[row] + 0.002)
        )
    return shown, clear


def measure(folds: Sequence[Fold], seconds: float) -> Gain:
    found = []
    for fold in folds:
        table, model = fold.table, model_of(fold)
        for subject in dict.fromkeys(table.subjects[fold.test]):
            rows = fold.test[table.subjects[fold.test] == subject]
            X, y = model.scaled(table.X[rows][:, fold.columns]), table.y[rows]
            shown, clear = _parted(table.rows.iloc[rows], y, seconds)
            models = adapted(model, X[shown], y[shown]), model
            found.append([y[clear], *(m.probabilities(X[clear])[0].argmax(axis=1) for m in models)])
    true, after, before = np.hstack(found)
    if not len(true):
        raise DataError(f"nobody has more than {seconds:g} s of any activity. Shorten --adapt.")
    return Gain(seconds, len(true), score(true, after), score(true, before))
