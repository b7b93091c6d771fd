"""The one loop that runs every experiment."""

import platform
import time
from collections import Counter
from typing import Any

import pandas as pd

from wekahar.bridge import selectors
from wekahar.data import Data
from wekahar.errors import notice
from wekahar.evaluation import cache
from wekahar.evaluation.estimates import roughly
from wekahar.evaluation.evaluate import check_decoding
from wekahar.evaluation.plan import Plan
from wekahar.evaluation.schedule import Resources
from wekahar.keywords import given, settled
from wekahar.learning.steps import OWN_SELECTORS
from wekahar.options import Decoding, Running
from wekahar.report.results import FORMAT
from wekahar.signals.recordings import SIMULATED
from wekahar.studies import paper, tidy
from wekahar.studies.builder import Builder
from wekahar.studies.experiment import Experiment

LONG_SECONDS = 10


class Engine:
    """Making one checks and plans every cell. `run` then trains them."""

    def __init__(self, experiment: Experiment, data: Data, whole: bool) -> None:
        """`whole` is false for data from the caller, which may be any part of a data set."""
        self.started, self.experiment, self.data = time.perf_counter(), experiment, data
        self.paper = paper.figures(experiment, data.origin.dataset if whole else "")
        self.plan = Plan(Resources(**settled(Running, experiment.settings)))
        builder = Builder(experiment, data, self.plan)
        self.cells, self.activities = builder.cells(), builder.activities
        skipped = [cell.skipped for cell in self.cells if cell.skipped]
        if len(skipped) == len(self.cells):
            raise skipped[0]
        for reason, count in Counter(map(str, skipped)).items():
            notice(f"skipping {count} of {len(self.cells)} cells: {reason}")
        self.decoding = given(Decoding, experiment.settings)
        folds = [cell.folds[0] for cell in self.cells if cell.folds]
        for fold in [each for each in folds if each.steps.continuous] or folds[:1]:
            check_decoding(fold.table, fold.learner, fold.steps, self.decoding)

    def run(self) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """The facts of the run, and its tidy tables. If a cell fails, the rest still finish."""
        self._announce()
        self.plan.run()
        tables, origin = tidy.tabulate(self.cells, self.decoding), self.data.origin
        name = (
            f"{origin.name}: for real data, pass --data FOLDER" if origin.simulated else origin.name
        )
        fast = "yes" if self.experiment["fast"] else "no"
        tables |= {"results": tables["results"].assign(fast=fast, data=name), "paper": self.paper}
        return self._facts() | {"rows": {name: len(each) for name, each in tables.items()}}, tables

    def _facts(self) -> dict[str, Any]:
        experiment, origin = self.experiment, self.data.origin
        subjects = {name for cell in self.cells if cell.table for name in cell.table.subject_names}
        return {
            "format": FORMAT,
            "experiment": experiment.name,
            "title": experiment["title"] or experiment.name,
            "paper": experiment["paper"] or "",
            "metric": experiment["metric"],
            "seed": self.cells[0].settings["seed"],
            "fast": experiment["fast"],
            "grid": tidy.GRID,
            "schemes": self._schemes(),
            "data": {
                "name": origin.name,
                "simulated": SIMULATED if origin.simulated else False,
                "citation": origin.citation,
                "subjects": len(subjects),
                "activities": self.activities,
            },
            "versions": cache.versions() | {"Python": platform.python_version()},
            "seconds": round(time.perf_counter() - self.started, 1),
        }

    def _schemes(self) -> dict[str, str]:
        """Each classifier and selector with all its options, defaults included."""
        cells = [cell for cell in self.cells if cell.learner]
        learners = {cell.settings["classifier"]: cell.learner for cell in cells}
        found = {name: learner.full_options() for name, learner in learners.items() if learner}
        for select in dict.fromkeys(cell.settings["select"] for cell in cells):
            if select not in OWN_SELECTORS:
                found[select] = selectors.full(select)
        return found

    def _announce(self) -> None:
        tasks, seconds = self.plan.estimate()
        if seconds > LONG_SECONDS:
            cells = [cell for cell in self.cells if cell.folds]
            folds, protocols = sum(len(cell.folds) for cell in cells), self.experiment["protocol"]
            notice(
                f"the plan: cells {len(cells):,} ({' and '.join(protocols)}), folds {folds:,}, "
                f"tasks left {tasks:,}; about {roughly(seconds)}."
            )
