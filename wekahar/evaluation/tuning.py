"""Choosing a classifier's options inside a training fold, on people held out of it."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekahar.errors import DataError, OptionError
from wekahar.evaluation.material import Steps
from wekahar.evaluation.splits import Split, by_subject
from wekahar.features.table import FeatureTable
from wekahar.header import Ints
from wekahar.learning import metrics
from wekahar.learning.learners import Learner

INNER_FOLDS = 3
MOST_CANDIDATES = 500
BY_ROW = (
    "{} splits by row inside a fold, so it chooses the setting that best memorises people. "
    "--tune chooses by subject."
)


@dataclass(frozen=True)
class Candidate:
    choice: dict[str, str]
    learner: Learner


def parse(texts: Sequence[str]) -> dict[str, list[str]]:
    """`K=1,11,31` and the like, as each option's values."""
    found = {}
    for text in texts:
        name, _, listed = (part.strip() for part in text.partition("="))
        values = [value.strip() for value in listed.split(",")]
        if not name or not all(values):
            raise OptionError(f"--tune is '{text}'. Give an option and its values: 'K=1,11,31'.")
        if name.lstrip("-") in found:
            raise OptionError(f"--tune names {name} twice. List all its values once.")
        found[name.lstrip("-")] = list(dict.fromkeys(values))
    return found


def candidates(learner: Learner, texts: Sequence[str]) -> list[Candidate]:
    """Every combination, checked. Of those that tie, the first wins."""
    grid = parse(texts)
    if (count := math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
        raise OptionError(f"--tune gives {count:,} combinations. The limit is {MOST_CANDIDATES}.")
    found = []
    for values in itertools.product(*grid.values()):
        choice, changed = dict(zip(grid, values, strict=True)), learner
        for name, value in choice.items():
            changed = changed.with_option(name, value)
        found.append(Candidate(choice, changed))
    return found


def folds(table: FeatureTable, train: Ints, steps: Steps) -> Split:
    """Folds by subject within these rows."""
    rows = train[table.subjects[train] != ""]
    names, people = np.unique(table.subjects[rows], return_inverse=True)
    if len(names) < 2:
        raise DataError(
            f"--tune holds people out of the training rows, and they have {len(names)} named. "
            "Name the subjects with --subject or --pattern, or add more."
        )
    parts = by_subject(table.y[rows], people, min(INNER_FOLDS, len(names)), steps.seed)
    return [(rows[inner], rows[held_out]) for inner, held_out in parts]


def score(true: Ints, predicted: Ints) -> float:
    """Macro-F1, pooled over the inner folds."""
    classes = int(max(true.max(), predicted.max())) + 1
    counts = metrics.tally(metrics.confusion(true, predicted, classes))
    return float(metrics.scores(counts)["macro_f1"])
