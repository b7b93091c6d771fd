"""Who and what a classifier got wrong, and how those windows differ from the ones it got right."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekahar.evaluation.fold import Fold, pooled
from wekahar.features.measures import Measure, columns, measured
from wekahar.features.table import FeatureTable
from wekahar.header import Floats, Ints

WORST_SUBJECTS, WORST_PAIRS, MOST_MISTAKES = 4, 3, 6
ODD = 1.0  # spreads from an activity's middle, past which a value is not typical of it
FAR = 3.0  # and past which it is unlike that activity
BINS = 10
# The fewest windows on which a clue may rest. Among many features, one stands out by chance.
FEWEST_FOR_SIGNALS, FEWEST_FOR_FEATURES = 5, 10


@dataclass(frozen=True)
class Clue:
    """The measure in which some wrong windows are least like their own activity."""

    measure: Measure
    middles: tuple[float, float, float]  # of the wrong windows, the true and the predicted activity
    like_predicted: bool  # else they are like neither


@dataclass(frozen=True)
class Mistake:
    """One activity taken for another, in one subject's windows or, with "", in everyone's.

    `like_true` and `like_predicted` are other people's windows of each activity: those that were
    labelled right, if there are any.
    """

    subject: str
    true: int
    predicted: int
    rows: Ints
    out_of: int
    like_true: Ints
    like_predicted: Ints

    @property
    def support(self) -> int:
        """The windows in the smallest of the three sets that a clue compares."""
        return min(len(self.rows), len(self.like_true), len(self.like_predicted))


@dataclass(frozen=True)
class Outcomes:
    """The windows that were tested, in the table's order."""

    table: FeatureTable
    predicted: Ints

    @classmethod
    def of(cls, folds: Sequence[Fold]) -> Outcomes:
        table, (rows, predicted) = folds[0].table, pooled(folds)
        return cls(table if len(rows) == len(table) else table.take(rows), predicted)

    @cached_property
    def wrong(self) -> Any:
        return self.table.y != self.predicted

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The table's rows, with `bout` numbering each unbroken run of one activity."""
        rows = self.table.rows.reset_index(drop=True)
        rows = rows.assign(true=self.table.y, predicted=self.predicted, wrong=self.wrong)
        names = rows[["subject", "recording", "true"]]
        touching = rows["start"].between(rows["start"].shift(), rows["end"].shift() + 0.5)
        follows = (names == names.shift()).all(axis=1) & touching
        return rows.assign(bout=(~follows).cumsum())

    @cached_property
    def at_edge(self) -> Any:
        """Whether each window is the first or last of its bout. All are, if times are unknown."""
        bout = self.frame["bout"]
        return ((bout != bout.shift()) | (bout != bout.shift(-1))).to_numpy()

    @cached_property
    def measures(self) -> list[Measure]:
        return measured(self.table)

    def pairs(self, rows: Any = slice(None)) -> pd.Series:
        """How often each (true, predicted) mistake was made in these rows, commonest first."""
        some = self.frame.iloc[rows]
        counts = some[some["wrong"]].groupby(["true", "predicted"]).size()
        return counts.sort_values(ascending=False, kind="stable")

    def by(self, *keys: str) -> pd.DataFrame:
        """Windows, errors and rows of each subject or recording, the least accurate first."""
        groups = self.frame.groupby(list(keys), sort=False)
        found = groups["wrong"].agg(windows="size", errors="sum").reset_index()
        found["rows"] = [np.asarray(each.index) for _, each in groups]
        found["accuracy"] = 1 - found["errors"] / found["windows"]
        return found.sort_values("accuracy", kind="stable", ignore_index=True)

    def mistakes(self) -> list[Mistake]:
        """The worst subjects' commonest mistakes, then the commonest that those do not show."""
        chosen: list[tuple[str, int, int]] = []
        if len(self.table.subject_names) > 1:
            for each in self.by("subject").query("errors > 0").head(WORST_SUBJECTS).itertuples():
                chosen.append((each.subject, *self.pairs(each.rows).index[0]))
        shown = {each[1:] for each in chosen}
        chosen += [("", a, b) for a, b in self.pairs().index[:WORST_PAIRS] if (a, b) not in shown]
        return [self._mistake(*each) for each in chosen[:MOST_MISTAKES]]

    def _mistake(self, subject: str, true: int, predicted: int) -> Mistake:
        y, own = self.table.y, self.table.subjects == subject
        if not subject:
            own = np.ones(len(y), bool)
        others = ~own if subject else own

        def examples(code: int) -> Ints:
            rows = np.flatnonzero(others & (y == code))
            right = rows[~self.wrong[rows]]
            return right if len(right) else rows

        rows = np.flatnonzero(own & (y == true) & (self.predicted == predicted))
        out_of = int((own & (y == true)).sum())
        return Mistake(subject, true, predicted, rows, out_of, examples(true), examples(predicted))

    def clue(self, mistake: Mistake) -> Clue | None:
        """The plain measure that best accounts for a mistake, or failing that the feature."""
        found = _best_clue(mistake, self.measures)
        if found is None and self.table.raw:
            return _best_clue(mistake, columns(self.table))
        return found

    def typical(self, rows: Ints) -> int:
        """The one of these rows that lies nearest to their middle, over all measures."""
        scores = np.column_stack([measure.scores[rows] for measure in self.measures])
        distances = np.abs(scores - np.median(scores, axis=0)).sum(axis=1)
        return int(rows[distances.argmin()])

    def longest_run(self, rows: Ints) -> tuple[float, float]:
        """The start and end of the longest run of wrong windows among these."""
        some = self.frame.iloc[rows]
        runs = some[some["wrong"]].groupby([some["bout"], (~some["wrong"]).cumsum()])
        spans = runs.agg(start=("start", "min"), end=("end", "max"))
        longest = spans.iloc[np.argmax((spans["end"] - spans["start"]).to_numpy())]
        return longest["start"], longest["end"]


def _best_clue(mistake: Mistake, measures: list[Measure]) -> Clue | None:
    sets = mistake.rows, mistake.like_true, mistake.like_predicted
    best, most = None, 0.0
    for measure in measures:
        if mistake.support < (FEWEST_FOR_SIGNALS if measure.sensor else FEWEST_FOR_FEATURES):
            continue
        own, true, predicted = map(measure.scores.take, sets)
        middle = np.median(own)
        from_true, from_predicted = (_spreads_from(middle, each) for each in (true, predicted))
        nearer = abs(middle - np.median(predicted)) < abs(middle - np.median(true))
        like = bool(nearer and from_true > ODD and from_predicted < min(from_true, FAR))
        # Being like the wrong activity says more than being far from both.
        if like:
            weight = 1 + from_true - from_predicted
        else:
            weight = 1 - FAR / max(min(from_true, from_predicted), FAR)
        if weight > most:
            a, b, c = (float(np.median(measure.values[rows])) for rows in sets)
            best, most = Clue(measure, (a, b, c), like), weight
    return best


def _spreads_from(value: Any, scores: Floats) -> float:
    low, middle, high = np.percentile(scores, [16, 50, 84])
    # The spread is taken on the value's own side. Scores have a spread of 1 over the whole table.
    side = high - middle if value > middle else middle - low
    return float(abs(value - middle) / (side + 0.02))


def calibration(confidence: Floats, right: Any) -> pd.DataFrame:
    """Windows, mean confidence and accuracy in each tenth of the confidence that has any."""
    frame = pd.DataFrame({"confidence": confidence, "accuracy": right})
    groups = frame.groupby(np.minimum(confidence * BINS, BINS - 1).astype(int))
    return groups.mean().assign(windows=groups.size())
