"""Folds to tasks. Equal tasks are made once, so classifiers share a fold's selection."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekahar.bridge import addons
from wekahar.errors import OptionError, listing, notice
from wekahar.evaluation import schedule, tuning
from wekahar.evaluation.cache import EXTRAS, key, versions
from wekahar.evaluation.continuous import notice_brief, wanted, with_every_activity
from wekahar.evaluation.fold import Fold
from wekahar.evaluation.material import Material, Steps
from wekahar.evaluation.schedule import Resources, Task
from wekahar.features.table import FeatureTable, describe_rows
from wekahar.header import Ints
from wekahar.keywords import settled
from wekahar.learning import steps as fitting
from wekahar.learning.learners import Learner, Unavailable
from wekahar.learning.presets import Preset
from wekahar.options import Preparing


def steps_for(table: FeatureTable, preset: Preset, options: Mapping[str, Any]) -> Steps:
    """The steps that these options ask for, with the preset's where they do not say."""
    chosen, recipe = settled(Preparing, options), table.recipe
    if not 0 <= chosen["seed"] < 2**31:
        raise OptionError(f"--seed is {chosen['seed']}. Give a whole number from 0 to {2**31 - 1}.")
    own_features = recipe is not None and preset.features in recipe.set_names
    augment = preset.augment and own_features and table.raw is not None
    continuous = wanted(table, chosen["continuous"], by_window=options.get("cv") == "windows")
    trimmed = recipe is not None and recipe.cut.trim > 0  # The user does not trust the borders.
    tune = chosen["tune"] or ()
    return Steps(
        borders=continuous and (preset.borders or bool(chosen["continuous"])) and not trimmed,
        augment=augment if chosen["augment"] is None else chosen["augment"],
        smote=chosen["smote"],
        selector=fitting.resolve_selector(chosen["select"]),
        standardise=chosen["standardise"],
        tune=(tune,) if isinstance(tune, str) else tuple(tune),
        seed=chosen["seed"],
        continuous=continuous,
    )


def arranged(
    table: FeatureTable, preset: Preset, options: Mapping[str, Any]
) -> tuple[FeatureTable, Steps]:
    """The steps, and the table with a class for every activity that they train on."""
    steps = steps_for(table, preset, options)
    if steps.continuous:
        notice_brief(table)
    if steps.borders:
        table = with_every_activity(table)
    return table, steps


class Plan:
    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self._tasks: dict[str, Task] = {}
        self._materials: dict[FeatureTable, Material] = {}
        self._untuned: dict[Fold, list[tuple[tuning.Candidate, list[Fold]]]] = {}
        self._said: set[str] = set()

    @cached_property
    def _versions(self) -> dict[str, str]:
        return {name: value for name, value in versions().items() if name not in EXTRAS}

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            notice(message)

    def material(self, table: FeatureTable) -> Material:
        return self._materials.setdefault(table, Material(table))

    def estimate(self) -> tuple[int, float]:
        """How many tasks are not in the cache, and the seconds that they would take."""
        return schedule.estimate(list(self._tasks.values()), self.resources)

    def run(self) -> None:
        schedule.run(list(self._tasks.values()), self.resources)
        if self._untuned:
            for fold, trials in self._untuned.items():
                best, _ = max(trials, key=lambda trial: _score(trial[1]))
                fold.tuned, fold.learner = best.choice, best.learner
                self._fit(fold)
            self._untuned.clear()
            self.run()

    def _add(self, task: Task) -> Task:
        return self._tasks.setdefault(task.key, task)

    def prepare(self, table: FeatureTable, train: Ints, steps: Steps) -> Task | None:
        """The task that fits SMOTE and selection on these rows, if there is either."""
        if not steps.smote and steps.selector == "none":
            return None
        if steps.smote:
            addons.require("SMOTE")
            if lone := [table.labels[c] for c in np.flatnonzero(np.bincount(table.y[train]) == 1)]:
                self._say_once(
                    f"SMOTE cannot raise a class with one training row: {listing(lone)}."
                )
        material = self.material(table)
        settings = (steps.selector, steps.smote, steps.seed if steps.smote else 0)

        def arguments() -> tuple[Any, ...]:
            rows = material.rows(train, steps)
            return table.header, rows.X, rows.y, *settings

        count, width = len(train), table.X.shape[1]
        per_value = {"none": 0, "spread": 0, "consistency": width * 5e-7}
        cost = per_value.get(steps.selector, max(1e-6, width * 3e-8))
        if steps.smote:
            cost += count * 1e-9
        name = key(self._versions, material.key(train, steps), "prepare", settings)
        kind = f"select {steps.selector}, smote {steps.smote}"
        task = Task(name, fitting.prepare, arguments, lambda: count * width * cost, kind=kind)
        return self._add(task)

    def level(self, table: FeatureTable, seed: int) -> FeatureTable:
        """The whole table after SMOTE, at once. Synthetic rows belong to no subject."""
        task = self.prepare(table, np.arange(len(table)), Steps(smote=True, seed=seed))
        assert task
        schedule.run([task], self.resources)
        X, y = np.vstack([table.X, task.result["X"]]), task.result["y"]
        rows = pd.concat([table.rows, describe_rows(len(y), recording="SMOTE")], ignore_index=True)
        return replace(table, X=X, y=np.append(table.y, y), rows=rows, raw=None, recordings=None)

    def fold(
        self,
        table: FeatureTable,
        train: Ints,
        test: Ints,
        learner: Learner,
        steps: Steps,
        prepared: Task | None = None,
        *,
        keep_model: bool = False,
    ) -> Fold:
        """Plan one fold. Only the published protocol passes a step `prepared` on other rows."""
        material, after = self.material(table), prepared or self.prepare(table, train, steps)
        if learner.can.raw_windows and (after or steps.augment or steps.borders):
            raise Unavailable(
                f"{learner.name} learns from raw windows: no selection, SMOTE or added windows."
            )
        if tuner := learner.own_tuner():
            self._say_once(tuning.BY_ROW.format(tuner))
        streamed = train[:0]
        if steps.continuous and learner.can.people:
            keep_model = True  # It labels the test subjects' recordings itself, as predict does.
        elif steps.continuous and len(test):
            streamed = material.stream.of_subjects(table.subjects[test])
        fold = Fold(material, train, test, learner, steps, after, keep_model, streamed)
        if not steps.tune:
            self._fit(fold)
            return fold
        inner, parts = replace(steps, tune=(), continuous=False), tuning.folds(table, train, steps)
        self._untuned[fold] = [
            (each, [self.fold(table, *part, each.learner, inner, prepared) for part in parts])
            for each in tuning.candidates(learner, steps.tune)
        ]
        return fold

    def _fit(self, fold: Fold) -> None:
        material, learner, steps = fold.material, fold.learner, fold.steps
        name = key(
            self._versions,
            material.key(fold.train, steps),
            fold.test,
            key(material.stream.digest, fold.streamed) if len(fold.streamed) else None,
            learner.identity(steps.seed),
            material.windows_digest if learner.can.raw_windows else None,
            fold.prepared.key if fold.prepared else None,
            (steps.standardise, fold.keep_model),
        )
        task = Task(
            name,
            fitting.fit_predict,
            fold.arguments,
            fold.seconds,
            fold.prepared,
            keep=learner.can.cached and len(fold.test) > 0,
            in_caller=learner.can.threads,
            kind=f"{learner} fast" if learner.fast else str(learner),
        )
        fold.fitted = self._add(task)


def _score(folds: list[Fold]) -> float:
    """A setting that fails ranks last. If all do, the fold itself then fails, with the reason."""
    if not all(isinstance(fold.fitted.outcome, dict) for fold in folds):
        return -1
    true = np.concatenate([fold.table.y[fold.test] for fold in folds])
    return tuning.score(true, np.concatenate([fold.predicted for fold in folds]))
