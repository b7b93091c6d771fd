"""Reading tidy tables for a report: what varies, what did best, and how sure that is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekahar.evaluation import statistics
from wekahar.header import Floats
from wekahar.learning import metrics
from wekahar.studies.tidy import GRID, SCORES, Results
from wekahar.text import natural

PROTOCOLS = ("held-out", "published")
TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "macro_precision": "Macro precision",
    "scenario_accuracy": "Accuracy on the scenario's own windows",
    "first_features": "Features used",
    "rate": "Rate (Hz)",
    "smote": "SMOTE",
    "cv": "Split",
}
_FORMS = {"rate": "{} Hz", "first_features": "{} features"}
_BARE = ("classifier", "selector", "scenario", "features", "window", "axes", "cv")


def title(key: str) -> str:
    return TITLES.get(key, key.replace("_", " ").capitalize())


def short(key: str, value: str) -> str:
    """A setting's value, as a table or a figure shows it."""
    if key == "classifier":
        return value.replace("MultilayerPerceptron", "MLP").replace(" random_state=0", "")
    return value or {"first_features": "all", "overlap": "0", "trim": "0"}.get(key, "")


def describe(cell: Any, keys: list[str]) -> str:
    """A cell in a few words: `SMO, cfs`."""
    words = [
        _FORMS.get(key, "{}" if key in _BARE else f"{title(key)} {{}}").format(
            short(key, cell[key])
        )
        for key in sorted(keys or ["classifier"], key=lambda key: key != "classifier")
        if (key, cell[key]) != ("selector", "none") or len(keys) == 1
    ]
    return ", ".join(words)


@dataclass
class Group:
    """Cells that compete: those of one part and one scenario table. `keys` tell them apart."""

    name: str
    keys: list[str]
    cells: pd.DataFrame
    view: "View"

    def scored(self, protocol: str) -> pd.DataFrame:
        return self.cells[(self.cells["protocol"] == protocol) & (self.cells["status"] == "ok")]

    def best(self, protocol: str = "held-out") -> Any:
        cells = self.scored(protocol)
        return cells.loc[cells[self.view.metric].idxmax()] if len(cells) else None

    def twin(self, cell: Any) -> Any:
        """The same cell under the published protocol."""
        cells = self.scored("published")
        keys = list({*self.keys, "classifier", "features"})
        same = cells[(cells[keys] == cell[keys]).all(axis=1)]
        return same.iloc[0] if len(same) else None

    @cached_property
    def tallies(self) -> tuple[list[str], Floats]:
        """The subjects, and held-out tallies of shape (cells, subjects, 3, classes)."""
        ids = self.scored("held-out").index
        counts = self.view.counts[self.view.counts["cell"].isin(ids)]
        subjects = sorted(counts["subject"].unique(), key=natural)
        labels = pd.Index(pd.concat([counts["activity"], counts["predicted"]]).unique())
        cell, who = (
            ids.get_indexer(counts["cell"]),
            pd.Index(subjects).get_indexer(counts["subject"]),
        )
        true, said = (labels.get_indexer(counts[name]) for name in ("activity", "predicted"))
        tallies, size = (
            np.zeros((len(ids), len(subjects), 3, len(labels))),
            counts["windows"].to_numpy(),
        )
        for row, (label, weight) in enumerate(
            [(true, size * (true == said)), (true, size), (said, size)]
        ):
            np.add.at(tallies, (cell, who, row, label), weight)
        return subjects, tallies

    @cached_property
    def by_subject(self) -> pd.DataFrame:
        """Each held-out cell's score (rows) for each subject that it tested (columns)."""
        subjects, tallies = self.tallies
        scores = metrics.scores(tallies)[self.view.metric]
        tested = tallies[:, :, 1].sum(axis=-1) > 0
        return pd.DataFrame(
            np.where(tested, scores, np.nan), self.scored("held-out").index, subjects
        )

    @cached_property
    def intervals(self) -> pd.DataFrame:
        ids = self.scored("held-out").index
        bounds = np.full((len(ids), 2), np.nan)
        if len(ids):
            tested = self.by_subject.notna().to_numpy()
            for people in np.unique(tested, axis=0):  # A cell resamples only those that it tested.
                same = (tested == people).all(axis=1)
                bounds[same] = statistics.intervals(
                    self.tallies[1][same][:, people], self.view.metric
                )
        return pd.DataFrame(bounds, ids, ["low", "high"])

    def interval(self, cell: Any) -> str:
        low, high = self.intervals.loc[cell.name]
        return "" if np.isnan(low) else f"{low:.3f}–{high:.3f}"

    @cached_property
    def p_values(self) -> pd.Series:
        """Each other held-out cell against the best, paired by subject."""
        best = self.best().name
        others = self.by_subject.drop(index=best)
        found = statistics.paired(self.by_subject.loc[best].to_numpy(), list(others.to_numpy()))
        return pd.Series(found, others.index)


class View:
    """Cells that differ only in their seed are one here, with their mean scores."""

    def __init__(self, results: Results) -> None:
        self.results, self.run = results, results.run
        self.metric: str = results.run["metric"]
        rows = results.results.set_index("cell", drop=False)
        alike = rows.groupby([*(key for key in GRID if key != "seed"), "status"], sort=False)
        first = alike["cell"].transform("first")
        means = alike[list(SCORES)].transform("mean")
        cells = rows.assign(**means, seeds=alike["cell"].transform("size"))
        self.cells = cells[first == rows["cell"]]
        self.counts, self.classes = (
            table.assign(cell=table["cell"].map(first))
            for table in (results.counts, results.classes)
        )
        self.parts = dict(list(self.cells.groupby("part", sort=False)))
        self.groups = [
            Group(
                ": ".join(
                    filter(
                        None,
                        (
                            part * (len(self.parts) > 1),
                            scenario,
                            rest * ("rest" in self.keys(cells)),
                        ),
                    )
                ),
                [key for key in self.keys(cells) if key not in ("scenario", "rest")],
                own,
                self,
            )
            for part, cells in self.parts.items()
            for (scenario, rest), own in cells.groupby(["scenario", "rest"], sort=False)
        ]

    @staticmethod
    def keys(cells: pd.DataFrame) -> list[str]:
        """The settings that vary among cells of one protocol."""
        grid = cells[list(GRID)].copy()
        skipped = cells["status"] == "skipped"  # These lack the defaults that a table fills in.
        grid[skipped] = grid[skipped].mask(grid[skipped] == "")
        grid["folds"] = grid["folds"].where(grid["cv"].isin(["subjects", "windows"]))
        varied = grid.groupby("protocol").nunique().max()
        return [key for key in varied.index if varied[key] > 1 and key not in ("part", "seed")]

    def paper(self, cell: Any, metric: str, activity: str = "") -> float:
        """The paper's figure for a cell, or NaN. A blank setting in the paper's row fits any."""
        for row in self._paper_rows.get((metric, activity.casefold()), ()):
            if all(row[key] in ("", cell[key]) for key in GRID):
                return float(row["value"])
        return np.nan

    @cached_property
    def _paper_rows(self) -> dict[tuple[str, str], list[Any]]:
        rows: dict[tuple[str, str], list[Any]] = {}
        for row in self.results.paper.to_dict("records"):
            rows.setdefault((row["metric"], row["activity"].casefold()), []).append(row)
        return rows

    @property
    def paper_note(self) -> str:
        paper = self.results.paper
        if paper.empty:
            return ""
        verdict = "comparable" if (paper["comparable"] == "yes").all() else "not comparable"
        return f"The paper's figures are from {paper['data'].iloc[0]}, and {verdict} with this run."

    def per_activity(self, cell: Any) -> pd.DataFrame:
        rows = self.classes[self.classes["cell"] == cell.name].drop(columns="cell")
        return rows.groupby("activity", sort=False).mean()

    def confusion(self, cell: Any) -> pd.DataFrame:
        labels, counts = (
            self.per_activity(cell).index,
            self.counts[self.counts["cell"] == cell.name],
        )
        matrix = counts.groupby(["activity", "predicted"])["windows"].sum().unstack(fill_value=0)
        return matrix.reindex(index=labels, columns=labels, fill_value=0)

    def choices(self) -> pd.DataFrame:
        """For each feature and each table and selector: folds that chose it, of how many."""
        keys = [key for key in self.keys(self.cells) if key != "classifier"]
        keys = ["part"] * (len(self.parts) > 1) + keys or ["selector"]
        first = self.cells[self.cells["cell"].isin(self.results.selections["cell"])]
        first = first.drop_duplicates([*keys, "protocol"])
        named = first.assign(column=[describe(cell, keys) for _, cell in first.iterrows()])
        rows = self.results.selections.merge(named.reset_index(drop=True), on="cell")
        by = ["protocol", "column", "scenario", "selector", "number", "feature"]
        return rows.groupby(by, sort=False)["chosen"].agg(chosen="sum", folds="size").reset_index()
