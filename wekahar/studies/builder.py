"""From the keys of a cell to its settings, its table and its planned folds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from wekahar.data import Data
from wekahar.errors import DataError, OptionError
from wekahar.evaluation.evaluate import overlaps
from wekahar.evaluation.fold import Fold
from wekahar.evaluation.material import Steps
from wekahar.evaluation.plan import Plan, arranged
from wekahar.evaluation.splits import OneClass, Split, choose_test_subjects, split
from wekahar.features import sets
from wekahar.features.extract import WindowTooLong, extract
from wekahar.features.table import FeatureTable
from wekahar.header import Floats, Ints
from wekahar.io.scenarios import scenarios_for, transform
from wekahar.keywords import given
from wekahar.learning.learners import Learner, Unavailable
from wekahar.learning.presets import Preset, preset
from wekahar.learning.steps import resolve_selector
from wekahar.options import Extracting
from wekahar.signals.recordings import Recordings
from wekahar.signals.windows import to_samples
from wekahar.studies import pca, sensing
from wekahar.studies.experiment import Experiment
from wekahar.studies.keys import CELL_KEYS, OPTIONS, Settings
from wekahar.text import pick

_EXTRACTING = (*Extracting.__annotations__, "borders")
SHAPING = (*_EXTRACTING, "first_features", "clean", "scenario", "rest")
_SPLITTING = (*SHAPING, "cv", "folds", "seed")
Key = tuple[Any, ...]


@dataclass
class Cell:
    """One evaluation: its settings as they took effect, and its folds or why it was skipped."""

    settings: Settings
    table: FeatureTable | None = None
    learner: Learner | None = None
    folds: list[Fold] = field(default_factory=list)
    skipped: Exception | None = None
    lost: list[str] = field(default_factory=list)  # activities that gave no window


def _key(settings: Settings, names: tuple[str, ...]) -> Key:
    return tuple(settings[name] for name in names)


def _check_names(features: list[Any]) -> None:
    """Results know a function by its name alone, so two of one name would pass for one cell."""
    named: dict[tuple[str, ...], Any] = {}
    for part in (part for value in features if value for part in sets.parts(value)):
        if named.setdefault(name := sets.set_names(part), part) != part:
            raise OptionError(f"two feature functions are called {name[0]}. Rename one.")


class Builder:
    """Makes each table and each split once, however many cells share it."""

    def __init__(self, experiment: Experiment, data: Data, plan: Plan) -> None:
        self.experiment, self.data, self.plan = experiment, data, plan
        self.activities = data.activities if isinstance(data, Recordings) else list(data.labels)
        self._presets: dict[str, Preset] = {}
        self._selectors: dict[str, str] = {}
        self._chosen: dict[Any, Recordings] = {}
        self._extracted: dict[Key, FeatureTable] = {}
        self._shaped: dict[Key, FeatureTable] = {}
        self._levelled: dict[Key, FeatureTable] = {}
        self._moments: dict[Key, Floats] = {}
        self._splits: dict[Key, Split] = {}

    @cached_property
    def scenarios(self) -> dict[str, list[str]]:
        given, encoding = self.experiment["scenarios"], self.experiment["encoding"]
        return scenarios_for(self.activities, self.data.origin, given, encoding)

    def cells(self) -> list[Cell]:
        """Each cell once, a scenario's together. Every name is checked before any is built."""
        each: dict[str, list[Any]] = {}
        if "each" in self.experiment.values("scenario"):
            each["scenario"] = list(self.scenarios)
        if "each" in self.experiment.values("sensors"):
            each["sensors"] = sensing.choices(self.data)
        _check_names(self.experiment.values("features"))
        found = [self._settings(written) for written in self.experiment.cells(each)]
        scenarios = list(dict.fromkeys(settings["scenario"] for settings in found))
        found.sort(key=lambda settings: scenarios.index(settings["scenario"]))
        cells: dict[Key, Cell] = {}
        for cell in map(self._cell, found):
            cells.setdefault(tuple(cell.settings.values()), cell)
        return list(cells.values())

    def _preset(self, classifier: str) -> Preset:
        if classifier not in self._presets:
            self._presets[classifier] = preset(classifier, fast=self.experiment["fast"])
        return self._presets[classifier]

    def _settings(self, written: Settings) -> Settings:
        """Every key of a cell, spelt one way. How to cut may stay None, as a ready table needs."""
        settings = {key: OPTIONS[key].default for key in CELL_KEYS}
        settings |= dict.fromkeys(Extracting.__annotations__)
        settings |= written
        if (select := settings["select"]) not in self._selectors:
            self._selectors[select] = resolve_selector(select)
        settings["select"] = self._selectors[select]
        try:
            chosen = self._preset(settings["classifier"])
        except Unavailable:  # This cell will be skipped. But --fast without its extra is an error.
            chosen = self._preset("ZeroR")
        if settings["features"] is None and isinstance(self.data, Recordings):
            settings["features"] = chosen.features
        # Unasked, only a model that trains on borders follows the data, as it does in `evaluate`.
        follows = chosen.borders and settings["axes"] != "pca"
        if settings["protocol"] == "published" or (settings["continuous"] is None and not follows):
            settings["continuous"] = False
        if settings["scenario"] is None:
            settings["rest"] = None
        else:
            settings["scenario"] = pick("scenario", [settings["scenario"]], list(self.scenarios))[0]
        if settings["rate"] == "own":
            settings["rate"] = self.data.rate if isinstance(self.data, Recordings) else 0
        if settings["borders"] == "ignore":  # Such windows are neither resampled nor trimmed.
            settings |= {"rate": None, "trim": None}
        if settings["fit_on"] is None:
            settings["fit_on"] = "table" if settings["cv"] == "windows" else "fold"
        if settings["fit_on"] == "table":  # Copies could not follow rows that SMOTE made.
            settings["augment"] = False
        return settings

    def _sensed(self, sensors: Any) -> Data:
        """The data of these sensors. If never worn together, their cells are skipped."""
        if not isinstance(self.data, Recordings):
            return self.data
        if sensors not in self._chosen:
            try:
                self._chosen[sensors] = self.data.choose(sensors)
            except DataError as error:
                raise Unavailable(str(error)) from None
        return self._chosen[sensors]

    def _extract(self, settings: Settings) -> FeatureTable:
        key = _key(settings, _EXTRACTING)
        if key not in self._extracted:
            apart = []
            if settings["borders"] == "ignore" and isinstance(self.data, Recordings):
                named, official = self.experiment["test_subjects"], self.data.origin.test_subjects
                apart = choose_test_subjects(self.data.subjects, named, official)
            data, options = self._sensed(settings["sensors"]), given(Extracting, settings)
            if isinstance(data, Recordings):
                options["sensors"] = None  # as chosen
            self._extracted[key] = extract(
                data, borders=settings["borders"], apart=apart, **options
            )
        return self._extracted[key]

    def _table(self, settings: Settings) -> FeatureTable:
        key = _key(settings, SHAPING)
        if key not in self._shaped:
            self._shaped[key] = self._shape(self._extract(settings), settings)
        return self._shaped[key]

    def _shape(self, table: FeatureTable, settings: Settings) -> FeatureTable:
        first, scenario = settings["first_features"], settings["scenario"]
        if first is not None:
            if not 0 < first <= len(table.features):
                raise OptionError(f"first-features is {first}. Give 1 to {len(table.features)}.")
            table = table.select(range(first))
        if settings["clean"]:
            table = table.cleaned()
        if scenario is None:
            return table
        members = [name for name in self.scenarios[scenario] if name in table.labels]
        if not members:
            raise WindowTooLong(f"no segment of the scenario {scenario} is as long as a window.")
        return transform(table, scenario, members, settings["rest"])

    def _on_chosen_axes(self, settings: Settings, rows: Ints) -> FeatureTable:
        """The cell's table, on the two axes that PCA chooses from these rows."""
        whole, key = self._table(settings | {"axes": "xyz"}), _key(settings, SHAPING)
        if key not in self._moments:
            self._moments[key] = pca.moments(whole)
        table = self._table(settings | {"axes": pca.pair(self._moments[key][rows])})
        if len(table) != len(whole):
            raise DataError('axes = "pca" cannot follow a cleaning that drops rows.')
        return table

    def _split(self, settings: Settings, table: FeatureTable) -> Split:
        key, cv = (*_key(settings, _SPLITTING), len(table)), settings["cv"]
        if key not in self._splits:
            named = self.experiment["test_subjects"] if cv in ("split", "subjects") else None
            self._splits[key] = split(
                table, cv, folds=settings["folds"], test_subjects=named, seed=settings["seed"]
            )
        return self._splits[key]

    def _cell(self, settings: Settings) -> Cell:
        try:
            return self._build(settings)
        except (Unavailable, WindowTooLong, OneClass) as error:
            return Cell(settings, skipped=error)

    def _build(self, settings: Settings) -> Cell:
        chosen, by_pca = self._preset(settings["classifier"]), settings["axes"] == "pca"
        if by_pca and settings["continuous"]:
            raise OptionError('axes = "pca" and continuous cannot be used together.')
        cutting = settings | {"axes": "xyz"} if by_pca else settings
        (table, steps), learner = arranged(self._table(cutting), chosen, settings), chosen.learner
        if learner.can.raw_windows and table.raw is None:
            raise Unavailable(f"{learner.name} needs raw signals; {table.origin.name} has none.")
        parts = self._split(settings, table)  # A bad split is refused before any SMOTE.
        if settings["fit_on"] == "fold":
            folds = []
            for train, test in parts:
                own = self._on_chosen_axes(settings, train) if by_pca else table
                folds.append(self.plan.fold(own, train, test, learner, steps))
        else:
            if by_pca:
                table = self._on_chosen_axes(settings, np.arange(len(table)))
            folds = self._leaking_folds(settings, table, learner, steps)
        effect = _cutting(settings, table) | {"folds": len(folds)}
        effect |= {"augment": steps.augment, "continuous": steps.continuous}
        return Cell(settings | effect, table, learner, folds, lost=self._lost(cutting, table))

    def _lost(self, settings: Settings, table: FeatureTable) -> list[str]:
        if (scenario := settings["scenario"]) is None:
            return [name for name in self.activities if name not in table.labels]
        cut = self._extract(settings).labels
        return [name for name in self.scenarios[scenario] if name not in cut]

    def _leaking_folds(
        self, settings: Settings, table: FeatureTable, learner: Learner, steps: Steps
    ) -> list[Fold]:
        """Folds drawn after SMOTE and selection have seen every row, as some papers did."""
        if steps.smote:
            if settings["cv"] != "windows":
                raise OptionError(
                    'SMOTE\'s rows have no subject, so this split needs fit-on = "fold".'
                )
            key = _key(settings, (*SHAPING, "seed"))
            if key not in self._levelled:
                self._levelled[key] = self.plan.level(table, settings["seed"])
            table, steps = self._levelled[key], replace(steps, smote=False)
        shared = self.plan.prepare(table, np.arange(len(table)), steps)
        parts = self._split(settings, table)
        return [self.plan.fold(table, *part, learner, steps, shared) for part in parts]


def _cutting(settings: Settings, table: FeatureTable) -> Settings:
    """How the table was made, whether by the cell's keys, by defaults or by the caller."""
    if table.recipe is None:
        return {"overlap": "some"} if overlaps(table) else {}
    recipe, cut = table.recipe, table.recipe.cut
    found: Settings = {"sensors": recipe.sensors, "features": recipe.features, "rate": cut.rate}
    if settings["axes"] is None:
        found["axes"] = recipe.axes
    if settings["window"] is None:
        usual = OPTIONS["window"].default
        found["window"] = (
            usual if to_samples(usual, cut.rate, "window") == cut.length else cut.length
        )
    if settings["overlap"] is None and cut.step < cut.length:
        found["overlap"] = round(1 - cut.step / cut.length, 3)
    return found
