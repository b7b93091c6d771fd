"""The outcome of one evaluation, shown as Weka users know it."""

import html
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from wekahar.errors import DataError
from wekahar.evaluation.fold import Fold
from wekahar.evaluation.gain import Gain
from wekahar.evaluation.schedule import Resources
from wekahar.evaluation.seconds import Seconds
from wekahar.features.table import ABOUT, FeatureTable
from wekahar.header import Floats, Ints
from wekahar.learning import metrics
from wekahar.learning.confusion import WIDTH, Confusion
from wekahar.signals.recordings import SIMULATED
from wekahar.text import printable


def predictions(folds: Sequence[Fold]) -> pd.DataFrame:
    """A row for each tested window: who and when, its true and its predicted label."""
    table, rows = folds[0].table, np.concatenate([fold.test for fold in folds])
    predicted = np.concatenate([fold.predicted for fold in folds])
    frame = table.rows[ABOUT].iloc[rows]
    frame = frame.assign(
        fold=np.repeat(np.arange(1, len(folds) + 1), [len(fold.test) for fold in folds]),
        activity=pd.Categorical.from_codes(table.y[rows], table.labels),
        predicted=pd.Categorical.from_codes(predicted, table.labels),
        confidence=np.concatenate([fold.shares.max(axis=1) for fold in folds]).round(4),
    )
    return frame.iloc[np.argsort(rows)].reset_index(drop=True)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Scores are fractions of windows, pooled over the folds. `confusion`'s rows are true.

    `probabilities` has a row for each of `predictions`, and a column for each of `labels`.
    `continuous` scores every labelled second, where labels change inside unbroken recordings.
    """

    title: str
    simulated: bool
    predictions: pd.DataFrame
    probabilities: Floats
    selected_by_fold: list[list[str]]
    tuned: list[dict[str, str]]
    continuous: Seconds | None = None
    adapted: Gain | None = None
    folds: list[Fold] = field(default_factory=list)
    resources: Resources = Resources()

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the results, and not the data that they came from."""
        return self.__dict__ | {"folds": []}

    @property
    def table(self) -> FeatureTable:
        """The tested windows, row for row as in `predictions`."""
        if not self.folds:
            raise DataError("a pickled result holds its scores, and no table. Evaluate again.")
        return self.folds[0].table.take(np.sort(np.concatenate([f.test for f in self.folds])))

    @cached_property
    def _confusion(self) -> Confusion:
        true, said = self.predictions["activity"], self.predictions["predicted"]
        return Confusion.of(true, said, list(true.cat.categories))

    @property
    def labels(self) -> list[str]:
        return list(self._confusion.labels)

    @property
    def confusion(self) -> Ints:
        return self._confusion.matrix

    @property
    def scores(self) -> dict[str, float]:
        return self._confusion.scores

    @property
    def per_class(self) -> pd.DataFrame:
        return self._confusion.per_class

    @property
    def windows(self) -> int:
        return len(self.predictions)

    @property
    def accuracy(self) -> float:
        return self.scores["accuracy"]

    @property
    def balanced_accuracy(self) -> float:
        return self.scores["balanced_accuracy"]

    @property
    def macro_f1(self) -> float:
        return self.scores["macro_f1"]

    @property
    def calibration_error(self) -> float | None:
        """How far confidence is from accuracy, on average. None with no probabilities."""
        rows = self.predictions
        if rows["confidence"].isna().any():
            return None
        return metrics.calibration_error(rows["confidence"], rows["activity"] == rows["predicted"])

    @property
    def selected(self) -> dict[str, int]:
        """How many folds chose each feature. Empty without a selector."""
        return dict(Counter(name for fold in self.selected_by_fold for name in fold).most_common())

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "simulated": SIMULATED if self.simulated else False,
            **self._confusion.to_dict(),
            "calibration_error": self.calibration_error,
            "selected": self.selected,
            "selected_by_fold": self.selected_by_fold,
            "tuned": self.tuned,
            "continuous": self.continuous.to_dict() if self.continuous else None,
            "adapted": self.adapted.to_dict() if self.adapted else None,
        }

    def _opening(self) -> list[str]:
        return [printable(self.title), *([SIMULATED] if self.simulated else [])]

    def _choices(self) -> list[str]:
        lines = []
        if self.selected_by_fold:
            chosen = ", ".join(f"{name} ({count})" for name, count in self.selected.items())
            lines.append(f"Selected, with the number of folds: {chosen or 'none'}")
        if self.tuned:
            choices = (" ".join(f"{k}={v}" for k, v in fold.items()) for fold in self.tuned)
            lines.append(f"Tuned, fold by fold: {'; '.join(choices)}")
        return [each for line in lines for each in ("", fill(printable(line), WIDTH))]

    def _leading(self) -> list[str]:
        if self.continuous is None:
            return []
        return [repr(self.continuous), "The rest scores only windows that never cross a label."]

    def __repr__(self) -> str:
        blocks = [fill(line, WIDTH) for line in self._opening()]
        blocks += [*self._leading(), self._confusion.text(self._choices())]
        return "\n\n".join([*blocks, repr(self.adapted)] if self.adapted else blocks)

    def _repr_html_(self) -> str:
        opening = "".join(f"<p>{html.escape(line)}</p>" for line in self._opening())
        leading = html.escape("\n\n".join(self._leading()))
        closing = html.escape(
            "\n".join([*self._choices(), repr(self.adapted) if self.adapted else ""])
        )
        body = f"{opening}<pre>{leading}</pre>{self._confusion._repr_html_()}<pre>{closing}</pre>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
