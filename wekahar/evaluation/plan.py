"""Folds to tasks. Equal tasks are made once, so classifiers share a fold's selection."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from wekahar.bridge import addons
from wekahar.errors import OptionError, listing, notice
from wekahar.evaluation import schedule
from wekahar.evaluation.cache import EXTRAS, key, versions
from wekahar.evaluation.schedule import Resources, Task
from wekahar.features.augment import copies
from wekahar.features.table import FeatureTable, describe_rows
from wekahar.header import Floats, Header, Ints
from wekahar.learning import steps as folds
from wekahar.learning.learners import Learner, Unavailable
from wekahar.signals.sensors import Windows


@dataclass(frozen=True)
class Steps:
    """What is done to the training rows, in this order, before the classifier sees them."""

    augment: bool = False
    smote: bool = False
    selector: str = "none"
    standardise: bool = False
    seed: int = 1


@dataclass(frozen=True)
class Fold:
    """A planned fold. Its tasks have their results once the plan has run."""

    table: FeatureTable
    test: Ints
    prepared: Task | None
    fitted: Task

    @property
    def columns(self) -> Ints:
        return (
            self.prepared.result["columns"] if self.prepared else np.arange(self.table.X.shape[1])
        )


def _copies(table: FeatureTable) -> Floats:
    """The features of each window's altered copies: (rows, copies, features)."""
    recipe = table.recipe
    if recipe is None or table.raw is None:
        raise OptionError(f"--augment needs raw recordings, and {table.origin.name} is a table.")
    names = recipe.names()
    columns = [names.index(name) for name in table.features]

    def features(block: Windows) -> Floats:
        # Turning mixes the axes, so one that is left out must be zero first.
        windows = block["acc"] * np.array([[axis in recipe.axes] for axis in "xyz"])
        return np.stack(
            [recipe.compute({"acc": copy})[:, columns] for copy in copies(windows)], axis=1
        )

    return table.over_windows(features)


def _windows(table: FeatureTable) -> Floats:
    def channels(block: Windows) -> Any:
        recipe = table.recipe
        kept = (
            [recipe.keep_axes(block[name]) for name in recipe.sensors] if recipe else block.values()
        )
        return np.concatenate(list(kept), axis=1, dtype=np.float32)

    return table.over_windows(channels)


class Plan:
    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self._tasks: dict[str, Task] = {}
        self._versions = cache(
            lambda: {name: value for name, value in versions().items() if name not in EXTRAS}
        )
        self._digest = cache(FeatureTable.digest)
        self._copies = cache(_copies)
        self._windows = cache(_windows)
        self._extra_digest = cache(lambda compute, table: key(compute(table)))
        self._notice = cache(notice)

    def run(self) -> None:
        schedule.run(list(self._tasks.values()), self.resources)

    def _add(self, task: Task) -> Task:
        return self._tasks.setdefault(task.key, task)

    def _key(self, table: FeatureTable, train: Ints, steps: Steps, *more: object) -> str:
        copied = steps.augment and self._extra_digest(self._copies, table)
        return key(self._versions(), self._digest(table), train, copied, *more)

    def _training(
        self, table: FeatureTable, train: Ints, steps: Steps, prepared: Task | None = None
    ) -> tuple[Header, Floats, Ints]:
        X, y = [table.X[train]], [table.y[train]]
        if steps.augment:
            copied = self._copies(table)[train]
            X.append(copied.reshape(-1, copied.shape[-1]))
            y.append(np.repeat(y[0], copied.shape[1]))
        if prepared is None:
            return table.header, np.concatenate(X), np.concatenate(y)
        columns = prepared.result["columns"]
        rows = np.concatenate([part[:, columns] for part in (*X, prepared.result["X"])])
        return table.header.select(columns), rows, np.concatenate([*y, prepared.result["y"]])

    def prepare(self, table: FeatureTable, train: Ints, steps: Steps) -> Task | None:
        """The task that fits SMOTE and selection on these rows, if there is either."""
        if not steps.smote and steps.selector == "none":
            return None
        if steps.smote:
            addons.require("SMOTE")
            if lone := [table.labels[c] for c in np.flatnonzero(np.bincount(table.y[train]) == 1)]:
                self._notice(f"SMOTE cannot raise a class with one training row: {listing(lone)}.")
        settings = (steps.selector, steps.smote, steps.seed if steps.smote else 0)
        rows, width = len(train), table.X.shape[1]
        per_value = {"consistency": width * 5e-7, "cfs": max(1e-6, width * 3e-8)}
        seconds = rows * width * (per_value.get(steps.selector, 0) + steps.smote * rows * 1e-9)
        return self._add(
            Task(
                self._key(table, train, steps, "prepare", settings),
                folds.prepare,
                lambda: (*self._training(table, train, steps), *settings),
                lambda: seconds,
            )
        )

    def level(self, table: FeatureTable, seed: int) -> FeatureTable:
        """The whole table after SMOTE, at once. Synthetic rows belong to no subject."""
        task = self.prepare(table, np.arange(len(table)), Steps(smote=True, seed=seed))
        assert task
        schedule.run([task], self.resources)
        X, y = task.result["X"], task.result["y"]
        rows = pd.concat([table.rows, describe_rows(len(y), recording="SMOTE")], ignore_index=True)
        return replace(
            table, X=np.vstack([table.X, X]), y=np.append(table.y, y), rows=rows, raw=None
        )

    def fold(
        self,
        table: FeatureTable,
        train: Ints,
        test: Ints,
        learner: Learner,
        steps: Steps,
        prepared: Task | None = None,
    ) -> Fold:
        """Plan one fold. Only the published protocol passes a step `prepared` on other rows."""
        after = prepared or self.prepare(table, train, steps)
        if learner.needs_windows and (after or steps.augment):
            raise Unavailable(f"{learner.name} learns from raw windows: no selection or SMOTE.")
        signals = learner.needs_windows and self._extra_digest(self._windows, table)

        def arguments() -> tuple[Any, ...]:
            header, X, y = self._training(table, train, steps, after)
            unseen = table.X[test][:, after.result["columns"]] if after else table.X[test]
            if learner.needs_windows:
                X, unseen = self._windows(table)[train], self._windows(table)[test]
            return learner, header, X, y, unseen, steps.standardise, steps.seed

        def seconds() -> float:
            width = table.X.shape[1] // (1 if steps.selector == "none" else 2)
            if after and isinstance(after.outcome, dict):
                width = len(after.result["columns"])
            return learner.seconds(len(train) * (1 + 2 * steps.augment), width, len(table.labels))

        identity = (learner.identity(steps.seed), steps.standardise, after and after.key, signals)
        name = self._key(table, train, steps, test, *identity)
        task = Task(name, folds.fit_predict, arguments, seconds, after, learner.family != "object")
        return Fold(table, test, after, self._add(task))

    def model(self, table: FeatureTable, learner: Learner, steps: Steps) -> Fold:
        """Plan the training of one Weka model on every row."""
        train = np.arange(len(table))
        after = self.prepare(table, train, steps)
        task = Task(
            "model",
            folds.fit_save,
            lambda: (learner, *self._training(table, train, steps, after)),
            lambda: learner.seconds(len(train), table.X.shape[1], len(table.labels)),
            after,
            keep=False,
        )
        return Fold(table, train[:0], after, self._add(task))
