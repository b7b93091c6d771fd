"""A cell to its table and its planned folds."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from wekahar.data import Data
from wekahar.errors import DataError, OptionError
from wekahar.evaluation.evaluate import steps_for
from wekahar.evaluation.plan import Fold, Plan
from wekahar.evaluation.splits import OneClass, Split, choose_test_subjects, split
from wekahar.features.extract import WindowTooLong, extract
from wekahar.features.table import FeatureTable
from wekahar.header import Floats, Ints
from wekahar.io.scenarios import scenarios_for, transform
from wekahar.learning.learners import Unavailable, resolve, resolve_selector
from wekahar.signals.recordings import Recordings
from wekahar.signals.sensors import Windows
from wekahar.studies.experiment import Cell, Experiment
from wekahar.text import pick

_CUTTING = ("features", "window", "overlap", "trim", "rate", "axes", "borders")


@dataclass
class Planned:
    """A cell with its folds, or with the reason that it was skipped."""

    cell: Cell
    table: FeatureTable | None = None
    folds: list[Fold] = field(default_factory=list)
    skipped: Exception | None = None


def _moments(table: FeatureTable) -> Floats:
    """Each window's mean outer product of (x, y, z, 1), which holds its means and covariances."""

    def of(block: Windows) -> Floats:
        windows = block["acc"]
        rows = np.concatenate([windows[:, :3], np.ones_like(windows[:, :1])], axis=1)
        return np.asarray(rows @ rows.transpose(0, 2, 1) / windows.shape[-1])

    return table.over_windows(of)


def pca_pair(moments: Floats) -> str:
    """The two axes that load most on the first two principal components, weighted by variance."""
    pooled = moments.mean(axis=0)
    variances, components = np.linalg.eigh(pooled[:3, :3] - np.outer(pooled[3, :3], pooled[3, :3]))
    weakest = (components[:, 1:] ** 2 @ variances[1:]).argmin()
    return "xyz".replace("xyz"[weakest], "")


class Planner:
    """Makes each table and each split once, however many cells share it."""

    def __init__(self, data: Data, settings: Experiment, plan: Plan) -> None:
        self.data, self.settings, self.plan = data, settings, plan
        self.activities = data.activities if isinstance(data, Recordings) else list(data.labels)
        self._extracted = cache(self._extract)
        self._shaped = cache(self._shape)
        self._splits = cache(self._split)
        self._levelled = cache(plan.level)
        self._moments = cache(_moments)
        self._learner = cache(lambda name: resolve(name, fast=settings.fast))
        self._selector = cache(resolve_selector)
        self._scenarios = cache(
            lambda: scenarios_for(self.activities, data.origin, settings.scenarios)
        )

    def expand(self, cell: Cell) -> list[Cell]:
        """The cell with its names checked and spelt one way, once for each of its scenarios."""
        cell = replace(cell, select=self._selector(cell.select))
        if cell.rate == "own":
            cell = replace(cell, rate=self.data.rate if isinstance(self.data, Recordings) else 0)
        try:
            self._learner(cell.classifier)
        except Unavailable:
            if self.settings.fast:
                resolve("ZeroR", fast=True)
        if cell.scenario is None:
            return [cell]
        names = list(self._scenarios())
        chosen = names if cell.scenario == "each" else pick("scenario", [cell.scenario], names)
        return [replace(cell, scenario=name) for name in chosen]

    def _extract(self, *values: Any) -> FeatureTable:
        options, apart = dict(zip(_CUTTING, values, strict=True)), []
        if options["borders"] == "ignore" and isinstance(self.data, Recordings):
            official = self.data.origin.test_subjects
            apart = choose_test_subjects(self.data.subjects, self.settings.test_subjects, official)
        return extract(self.data, **options, apart=apart)

    def _shape(
        self, table: FeatureTable, first: int | None, clean: bool, scenario: str | None, rest: str
    ) -> FeatureTable:
        if first:
            if first > len(table.features):
                raise OptionError(
                    f"first-features is {first}, but there are {len(table.features)}."
                )
            table = table.select(range(first))
        table = table.cleaned() if clean else table
        if scenario is None:
            return table
        members = [name for name in self._scenarios()[scenario] if name in table.labels]
        if not members:
            raise WindowTooLong(f"no segment of the scenario {scenario} is as long as a window.")
        return transform(table, scenario, members, rest)

    def _table(self, cell: Cell, axes: str | None) -> FeatureTable:
        table = self._extracted(
            *(axes if key == "axes" else getattr(cell, key) for key in _CUTTING)
        )
        return self._shaped(table, cell.first_features, cell.clean, cell.scenario, cell.rest)

    def _split(self, table: FeatureTable, cv: str, folds: int | None, seed: int) -> Split:
        named = self.settings.test_subjects if cv in ("split", "subjects") else None
        return split(table, cv, folds=folds, test_subjects=named, seed=seed)

    def add(self, cell: Cell) -> Planned:
        try:
            return self._add(cell)
        except (Unavailable, WindowTooLong, OneClass) as error:
            return Planned(cell, skipped=error)

    def _add(self, cell: Cell) -> Planned:
        learner = self._learner(cell.classifier)
        base = self._table(cell, "xyz" if cell.axes == "pca" else cell.axes)
        if learner.needs_windows and base.raw is None:
            raise Unavailable(f"{learner.name} needs raw signals, and {base.origin.name} has none.")

        def table_for(rows: Ints) -> FeatureTable:
            if cell.axes != "pca":
                return base
            table = self._table(cell, pca_pair(self._moments(base)[rows]))
            if len(table) != len(base):
                raise DataError('axes = "pca" cannot follow a cleaning that drops rows.')
            return table

        options = {key: getattr(cell, key) for key in ("select", "smote", "augment", "seed")}
        steps = steps_for(base, learner, **options, standardise=cell.standardise)
        cell = replace(cell, augment=steps.augment)
        if cell.fit_on == "fold":
            parts = self._splits(base, cell.cv, cell.folds, cell.seed)
            folds = [self.plan.fold(table_for(a), a, b, learner, steps) for a, b in parts]
            return Planned(cell, base, folds)
        table = whole = table_for(np.arange(len(base)))
        self._splits(table, cell.cv, cell.folds, cell.seed)  # A bad split is refused before SMOTE.
        if steps.smote:
            if cell.cv != "windows":
                raise OptionError(
                    'SMOTE\'s rows have no subject, so this split needs fit-on = "fold".'
                )
            table, steps = self._levelled(table, cell.seed), replace(steps, smote=False)
        shared = self.plan.prepare(table, np.arange(len(table)), steps)
        parts = self._splits(table, cell.cv, cell.folds, cell.seed)
        return Planned(
            cell, whole, [self.plan.fold(table, *part, learner, steps, shared) for part in parts]
        )
