"""What a table gives its folds: rows to train on, each computed once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekahar.evaluation import continuous
from wekahar.evaluation.cache import key
from wekahar.features.augment import augmented
from wekahar.features.table import FeatureTable
from wekahar.header import Floats, Ints
from wekahar.learning.regression import Rows
from wekahar.signals.sensors import Windows


@dataclass(frozen=True)
class Steps:
    """What is done to the training rows, in this order, before the classifier sees them."""

    borders: bool = False  # add the windows that cross a change of label
    augment: bool = False
    smote: bool = False
    selector: str = "none"
    standardise: bool = False
    tune: tuple[str, ...] = ()
    seed: int = 1
    continuous: bool = False  # learn smoothing, and label every second of the test subjects


class Material:
    """A table, with all that is derived from it alone."""

    def __init__(self, table: FeatureTable) -> None:
        self.table = table
        self._copies: dict[int, tuple[Floats, str]] = {}

    @cached_property
    def digest(self) -> str:
        return key(self.table.digest(), self.people)

    @cached_property
    def people(self) -> Ints:
        return np.asarray(np.unique(self.table.subjects, return_inverse=True)[1])

    @cached_property
    def borders(self) -> Material:
        return Material(continuous.border_windows(self.table))

    @cached_property
    def stream(self) -> Material:
        return Material(continuous.labelled_windows(self.table))

    @cached_property
    def windows(self) -> Floats:
        """The raw windows, with the sensors' channels side by side."""
        recipe = self.table.recipe

        def channels(block: Windows) -> Any:
            if recipe:
                block = {name: recipe.keep_axes(block[name]) for name in recipe.sensors}
            return np.concatenate(list(block.values()), axis=1, dtype=np.float32)

        return self.table.over_windows(channels)

    @cached_property
    def windows_digest(self) -> str:
        return key(self.windows)

    def copies(self, seed: int) -> tuple[Floats, str]:
        """The features of each row's altered copies, and their digest."""
        if seed not in self._copies:
            found: Any = augmented(self.table, seed)
            self._copies[seed] = found, key(found)
        return self._copies[seed]

    def of_subjects(self, subjects: Any) -> Ints:
        return np.flatnonzero(np.isin(self.table.subjects, list(set(subjects))))

    def parts(self, train: Ints, steps: Steps) -> list[tuple[Material, Ints]]:
        parts = [(self, train)]
        if steps.borders and len(self.borders.table):
            parts.append((self.borders, self.borders.of_subjects(self.table.subjects[train])))
        return parts

    def key(self, train: Ints, steps: Steps) -> str:
        """Equal for two calls of `rows` that give the same."""
        parts = self.parts(train, steps)
        copies = [each.copies(steps.seed)[1] for each, _ in parts if steps.augment]
        return key(*(key(each.digest, rows) for each, rows in parts), *copies)

    def rows(self, train: Ints, steps: Steps, dtype: Any = float) -> Rows:
        """These rows, then their people's border windows, then the altered copies of both."""
        parts = self.parts(train, steps)
        pieces = [(each.table.X[:, None], rows) for each, rows in parts]
        if steps.augment:
            pieces += [(each.copies(steps.seed)[0], rows) for each, rows in parts]
        y = np.concatenate([each.table.y[rows] for each, rows in parts])
        subjects = np.concatenate([each.table.subjects[rows] for each, rows in parts])
        sources = np.arange(len(y))
        if steps.augment:
            sources = np.append(sources, np.repeat(sources, pieces[-1][0].shape[1]))
        X, filled = np.empty((len(sources), self.table.X.shape[1]), dtype), 0
        for values, rows in pieces:
            for some in np.array_split(rows, len(rows) // 500 + 1):  # A whole piece would double X.
                count = len(some) * values.shape[1]
                X[filled : filled + count] = values[some].reshape(count, X.shape[1])
                filled += count
        people = pd.factorize(subjects, sort=True)[0]
        return Rows(X, y[sources], people[sources], sources)
