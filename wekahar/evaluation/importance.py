"""Which sensors and groups of features each activity needs, by training again without them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wekahar.evaluation.fold import Fold
from wekahar.evaluation.material import Steps
from wekahar.evaluation.plan import Plan
from wekahar.evaluation.schedule import Resources
from wekahar.evaluation.splits import Split, split
from wekahar.features.table import FeatureTable
from wekahar.header import Ints
from wekahar.learning import metrics
from wekahar.learning.learners import Learner, resolve
from wekahar.learning.regression import some

# These keep a few dozen trainings of each fold to about a minute.
TRAINING_WINDOWS, MOST_COLUMNS, MOST_GROUPS, MOST_FOLDS = 3000, 1500, 20, 5
MOST_VALUES = 100_000_000  # in the narrower tables that are held at once
SLOW_SECONDS = 300  # of all the trainings, past which the default classifier stands in


@dataclass(frozen=True)
class Needs:
    """F1 by activity (rows) with one part (columns) left out, and with that part alone."""

    kind: str  # "sensor" or "group of features"
    without: pd.DataFrame
    alone: pd.DataFrame


@dataclass(frozen=True)
class Importance:
    whole: pd.Series  # F1 by activity with every part, trained in the same way
    needs: list[Needs]
    learner: Learner
    stand_in: bool
    by_subject: bool
    columns: int


def groups_of(table: FeatureTable) -> list[str]:
    """Each column's group: as declared, else by the first word of its name, else in runs."""
    names = table.features
    if table.recipe:
        declared = dict(zip(table.recipe.names(), table.recipe.groups(), strict=True))
        groups = [declared[name][1] for name in names]
        if len(set(groups)) > 1:
            return groups
    if len(names) <= MOST_GROUPS:
        return list(names)
    words = [re.split(r"(?<=.)[\W_\d]", name)[0] for name in names]
    if 1 < len(set(words)) <= MOST_GROUPS:
        return words
    runs = np.array_split(np.array(names, object), MOST_GROUPS // 2)
    return [f"{run[0]} to {run[-1]}" for run in runs for _ in run]


def _parts(table: FeatureTable) -> dict[str, dict[str, tuple[Ints, Ints]]]:
    """For each sensor and each group, the columns without it, and the columns of it alone."""
    uses: dict[str, list[tuple[str, ...]]]
    uses = {"group of features": [(group,) for group in groups_of(table)]}
    if table.recipe and len(table.recipe.sensors) > 1:
        declared = dict(zip(table.recipe.names(), table.recipe.groups(), strict=True))
        uses = {"sensor": [declared[name][0] for name in table.features]} | uses
    found: dict[str, dict[str, tuple[Ints, Ints]]] = defaultdict(dict)
    for kind, used in uses.items():
        for part in dict.fromkeys(name for each in used for name in each):
            without = np.flatnonzero([part not in each for each in used])
            alone = np.flatnonzero([each == (part,) for each in used])
            if len(without) and len(alone):
                found[kind][part] = without, alone
    return found


def _folds(folds: Sequence[Fold]) -> tuple[Split, bool]:
    """A few folds that hold people out wherever they are known, and whether they do."""
    table, parts = folds[0].table, [(fold.train, fold.test) for fold in folds]
    apart = not any(set(table.subjects[a]) & set(table.subjects[b]) for a, b in parts)
    people = 0 if "" in table.subjects else len(table.subject_names)
    if people > 1 and (not apart or len(parts) > MOST_FOLDS):
        return split(table, folds=min(people, MOST_FOLDS), seed=folds[0].steps.seed), True
    return parts, apart


def _thinned(rows: Ints, y: Ints) -> Ints:
    """About TRAINING_WINDOWS of the rows. A rare activity keeps all of its own."""
    codes, counts = np.unique(y[rows], return_counts=True)
    quotas = np.maximum(counts * TRAINING_WINDOWS // len(rows), 50)
    kept = [some(rows[y[rows] == code], quota) for code, quota in zip(codes, quotas, strict=True)]
    return np.sort(np.concatenate(kept))


def importance(folds: Sequence[Fold], resources: Resources) -> Importance:
    """Train plainly: with no altered copies, selection, SMOTE or tuning, and on fewer windows."""
    table, learner = folds[0].table, folds[0].learner
    held_out, by_subject = _folds(folds)
    held_out = [(_thinned(train, table.y), test) for train, test in held_out]
    if len(table.features) > MOST_COLUMNS:
        random = np.random.default_rng(0)  # A regular step would keep the same channels throughout.
        table = table.select(np.sort(random.choice(len(table.features), MOST_COLUMNS, False)))
    parts, width = _parts(table), len(table.features)
    widths = [len(each) for kind in parts.values() for pair in kind.values() for each in pair]
    size, classes = len(held_out[0][0]), len(table.labels)
    seconds = len(held_out) * sum(learner.seconds(size, each, classes) for each in widths)
    stand_in = not learner.can.people and (learner.can.raw_windows or seconds > SLOW_SECONDS)
    if stand_in:
        learner = resolve()
    if learner.can.people:  # Not knowing who is who, it skips setting its confidence.
        table = replace(table, rows=table.rows.assign(subject=""))
    steps = Steps(standardise=folds[0].steps.standardise, seed=folds[0].steps.seed)
    choices = {
        (kind, part, side): columns
        for kind, each in parts.items()
        for part, pair in each.items()
        for side, columns in enumerate(pair)
    }
    whole, *scores = _scores(
        table, [np.arange(width), *choices.values()], held_out, learner, steps, resources
    )
    found = dict(zip(choices, scores, strict=True))
    needs = [
        Needs(kind, *(pd.DataFrame({p: found[kind, p, side] for p in each}) for side in (0, 1)))
        for kind, each in parts.items()
    ]
    return Importance(whole, needs, learner, stand_in, by_subject, width)


def _scores(
    table: FeatureTable,
    choices: list[Ints],
    held_out: Split,
    learner: Learner,
    steps: Steps,
    resources: Resources,
) -> Iterator[pd.Series]:
    """Each activity's F1 from each choice of columns. As many run together as memory allows."""
    true = np.concatenate([table.y[test] for _, test in held_out])
    together = max(1, MOST_VALUES // table.X.size)
    for start in range(0, len(choices), together):
        plan = Plan(resources)
        planned = [
            [plan.fold(narrow, train, test, learner, steps) for train, test in held_out]
            for narrow in map(table.select, choices[start : start + together])
        ]
        plan.run()
        for folds in planned:
            predicted = np.concatenate([fold.predicted for fold in folds])
            counts = metrics.tally(metrics.confusion(true, predicted, len(table.labels)))
            yield pd.Series(metrics.per_class(counts)["f1"], table.labels).iloc[np.unique(true)]
