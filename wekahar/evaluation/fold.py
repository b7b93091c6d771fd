"""One fold: what its classifier is given, and what it gave back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from wekahar.evaluation.material import Material, Steps
from wekahar.evaluation.schedule import Task
from wekahar.features.table import FeatureTable
from wekahar.header import Floats, Header, Ints
from wekahar.learning.learners import Learner
from wekahar.learning.regression import Rows


@dataclass(eq=False)
class Fold:
    """A planned fold. It has its results once the plan has run.

    `streamed` are the test subjects' rows of `material.stream`, which it labels after `test`.
    """

    material: Material
    train: Ints
    test: Ints
    learner: Learner
    steps: Steps
    prepared: Task | None
    keep_model: bool
    streamed: Ints
    fitted: Task = field(init=False)
    tuned: dict[str, str] = field(default_factory=dict)

    @property
    def table(self) -> FeatureTable:
        return self.material.table

    @property
    def columns(self) -> Ints:
        if self.prepared is None:
            return np.arange(self.table.X.shape[1])
        return self.prepared.result["columns"]

    @property
    def predicted(self) -> Ints:
        return self.fitted.result["predicted"][: len(self.test)]

    @property
    def shares(self) -> Floats:
        """Each test row's probabilities, or NaN from a learner that has none."""
        return self.fitted.result["shares"][: len(self.test)]

    @property
    def streamed_shares(self) -> Floats:
        """A learner with no probabilities is taken to be sure of its labels."""
        result, rows = self.fitted.result, slice(len(self.test), None)
        sure = np.eye(len(self.table.labels))[result["predicted"][rows]]
        return np.where(np.isnan(result["shares"][rows]), sure, result["shares"][rows])

    def training(self, dtype: Any = float) -> tuple[Header, Rows]:
        """What the classifier is given."""
        rows = self.material.rows(self.train, self.steps, dtype)
        if self.prepared is None:
            return self.table.header, rows
        columns, made_up = self.columns, self.prepared.result
        count = len(made_up["y"])
        return self.table.header.select(columns), Rows(
            np.concatenate([rows.X[:, columns], made_up["X"][:, columns]], dtype=dtype),
            np.append(rows.y, made_up["y"]),
            np.append(rows.people, np.full(count, -1)),
            np.append(rows.sources, len(rows.y) + np.arange(count)),
        )

    def arguments(self) -> tuple[Any, ...]:
        table, can = self.table, self.learner.can
        header, rows = self.training(table.X.dtype if can.people else float)
        tested = [table.X[self.test]]
        if len(self.streamed):
            tested.append(self.material.stream.table.X[self.streamed])
        unseen = np.concatenate(tested, dtype=float)[:, self.columns]
        if can.raw_windows:
            rows = replace(rows, X=self.material.windows[self.train])
            tested = [self.material.windows[self.test]]
            if len(self.streamed):
                tested.append(self.material.stream.windows[self.streamed])
            unseen = np.concatenate(tested)
        settings = self.steps.standardise, self.steps.seed, self.keep_model
        return self.learner, header, rows, unseen, *settings

    def seconds(self) -> float:
        width = self.table.X.shape[1] // (1 if self.steps.selector == "none" else 2)
        if self.prepared and isinstance(self.prepared.outcome, dict):
            width = len(self.columns)
        rows = len(self.train) * (3 if self.steps.augment else 1)
        return self.learner.seconds(rows, width, len(self.table.labels))


def pooled(folds: Sequence[Fold]) -> tuple[Ints, Ints]:
    """The rows that the folds tested, in the table's order, and the label that each was given."""
    rows = np.concatenate([fold.test for fold in folds])
    order = np.argsort(rows)
    return rows[order], np.concatenate([fold.predicted for fold in folds])[order]
