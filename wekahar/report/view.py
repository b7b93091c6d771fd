"""Reading tidy tables for a report: what varies, what did best, and how sure that is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekahar.evaluation import statistics
from wekahar.header import Floats
from wekahar.learning import metrics
from wekahar.options import PROTOCOLS
from wekahar.report.results import COLUMNS, SCORES, Results
from wekahar.report.words import describe, joined, setting
from wekahar.text import natural


@dataclass
class Group:
    """Cells that compete: those of one part and one scenario table. `keys` tell them apart."""

    name: str
    keys: list[str]
    cells: pd.DataFrame
    view: View

    def scored(self, protocol: str) -> pd.DataFrame:
        return self._scored[protocol]

    @cached_property
    def _scored(self) -> dict[str, pd.DataFrame]:
        finished = self.cells[self.cells["status"] == "ok"]
        return {protocol: finished[finished["protocol"] == protocol] for protocol in PROTOCOLS}

    def best(self, protocol: str = "held-out") -> Any:
        cells = self.scored(protocol)
        return cells.loc[cells[self.view.metric].idxmax()] if len(cells) else None

    def named(self, text: str) -> str:
        return f"{self.name}: {text}" if self.name else text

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
        cell = ids.get_indexer(counts["cell"])
        who = pd.Index(subjects).get_indexer(counts["subject"])
        true, said = (labels.get_indexer(counts[name]) for name in ("activity", "predicted"))
        tallies, size = np.zeros((len(ids), len(subjects), 3, len(labels))), counts["windows"]
        right = size.where(true == said, 0)
        for row, (label, weight) in enumerate([(true, right), (true, size), (said, size)]):
            np.add.at(tallies, (cell, who, row, label), weight.to_numpy())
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
        self.grid: list[str] = results.run["grid"]
        rows = results.results.set_index("cell", drop=False)
        alike = rows.groupby([*(key for key in self.grid if key != "seed"), "status"], sort=False)
        first = alike["cell"].transform("first")
        means = alike[list(SCORES)].transform("mean")
        cells = rows.assign(**means, seeds=alike["cell"].transform("size"))
        self.cells = cells[first == rows["cell"]]
        self.counts, self.classes = (
            table[list(COLUMNS[name])].assign(cell=table["cell"].map(first))
            for name, table in (("counts", results.counts), ("classes", results.classes))
        )
        seconds = results.continuous[list(COLUMNS["continuous"])]
        self.continuous = seconds.assign(cell=seconds["cell"].map(first)).groupby("cell").mean()
        self.parts = dict(list(self.cells.groupby("part", sort=False)))
        self.groups = [group for part in self.parts for group in self._groups(part)]
        self.setting = setting(self.cells)

    def _groups(self, part: str) -> list[Group]:
        keys, groups = self.keys(self.parts[part]), []
        for (scenario, rest), cells in self.parts[part].groupby(["scenario", "rest"], sort=False):
            names = [part if len(self.parts) > 1 else "", scenario, rest if "rest" in keys else ""]
            own = [key for key in keys if key not in ("scenario", "rest")]
            groups.append(Group(": ".join(filter(None, names)), own, cells, self))
        return groups

    def keys(self, cells: pd.DataFrame) -> list[str]:
        """The settings that vary among cells of one protocol."""
        grid = cells[self.grid].copy()
        skipped = cells["status"] == "skipped"  # These lack the defaults that a table fills in.
        grid[skipped] = grid[skipped].mask(grid[skipped] == "")
        grid["folds"] = grid["folds"].where(grid["cv"].isin(["subjects", "windows"]))
        varied = grid.groupby("protocol").nunique().max()
        return [key for key in varied.index if varied[key] > 1 and key not in ("part", "seed")]

    @cached_property
    def words(self) -> dict[str, str]:
        """What to call each protocol. "Published" would read as the paper's own figures."""
        splits = set(self.cells.loc[self.cells["protocol"] == "published", "cv"])
        published = "by window" if splits == {"windows"} else "paper's method"
        return {"held-out": "held-out", "published": published}

    @cached_property
    def comparable(self) -> bool:
        """Whether the paper's figures come from this run's data and settings."""
        return bool((self.results.paper["comparable"] == "yes").all())

    def paper(self, cell: Any, metric: str, activity: str = "") -> float:
        """The paper's figure to set beside a cell, or NaN. A blank setting in its row fits any."""
        for row in self._paper_rows.get((metric, activity.casefold()), ()):
            if all(row[key] in ("", cell[key]) for key in self.grid):
                return float(row["value"])
        return np.nan

    @cached_property
    def _paper_rows(self) -> dict[tuple[str, str], list[Any]]:
        rows: dict[tuple[str, str], list[Any]] = {}
        for row in self.results.paper.to_dict("records") if self.comparable else ():
            rows.setdefault((row["metric"], row["activity"].casefold()), []).append(row)
        return rows

    @property
    def paper_note(self) -> str:
        paper = self.results.paper
        if paper.empty:
            return ""
        source = joined(paper["data"])
        if self.comparable:
            return f"The paper's figures are from {source}, as this run is."
        ours = "simulated data" if self.run["data"]["simulated"] else "other data or settings"
        return f"The paper's own figures differ: they are from {source}, and ours from {ours}."

    def per_activity(self, cell: Any) -> pd.DataFrame:
        rows = self.classes[self.classes["cell"] == cell.name].drop(columns="cell")
        return rows.groupby("activity", sort=False).mean()

    def confusion(self, cell: Any) -> pd.DataFrame:
        labels = self.per_activity(cell).index
        counts = self.counts[self.counts["cell"] == cell.name]
        matrix = counts.groupby(["activity", "predicted"])["windows"].sum().unstack(fill_value=0)
        return matrix.reindex(index=labels, columns=labels, fill_value=0)

    @cached_property
    def choices(self) -> pd.DataFrame:
        """For each feature and each table and selector: folds that chose it, of how many."""
        selections = self.results.selections[list(COLUMNS["selections"])]
        keys = [key for key in self.keys(self.cells) if key not in ("classifier", "tune")]
        if len(self.parts) > 1:
            keys.insert(0, "part")
        first = self.cells[self.cells["cell"].isin(selections["cell"])]
        first = first.drop_duplicates([*keys, "protocol"]).reset_index(drop=True)
        names = [describe(cell, keys or ["selector"]) for cell in first.to_dict("records")]
        named = first[["cell", "protocol", "scenario", "selector"]].assign(column=names)
        by = ["protocol", "column", "scenario", "selector", "number", "feature"]
        rows = selections.merge(named, on="cell").groupby(by, sort=False)["chosen"]
        return rows.agg(chosen="sum", folds="size").reset_index()
