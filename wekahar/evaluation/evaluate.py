"""Scoring one classifier on one table, and exporting the same folds for the Explorer."""

from pathlib import Path
from typing import Any, Unpack

from wekahar.data import Data
from wekahar.errors import notice
from wekahar.evaluation.plan import Plan, Steps
from wekahar.evaluation.result import Evaluation, predictions
from wekahar.evaluation.schedule import Resources
from wekahar.evaluation.splits import split
from wekahar.features.table import FeatureTable
from wekahar.files import staged
from wekahar.learning.learners import DEFAULT, Learner, resolve, resolve_selector
from wekahar.options import (
    Evaluating,
    Names,
    PathLike,
    Preparing,
    Running,
    Splitting,
    public,
    settled,
)
from wekahar.tabling import tabled


def steps_for(
    table: FeatureTable,
    learner: Learner,
    *,
    select: str | None,
    smote: bool,
    augment: bool | None,
    seed: int,
    standardise: bool = False,
) -> Steps:
    """Unless told otherwise, only the default classifier on `motion` trains on altered copies."""
    if augment is None:
        motion = table.recipe is not None and table.recipe.features == "motion"
        augment = motion and table.raw is not None and str(learner) == DEFAULT
    return Steps(augment, smote, resolve_selector(select), standardise, seed)


@public
def evaluate(
    data: PathLike | Data, classifier: Any = None, **options: Unpack[Evaluating]
) -> Evaluation:
    """Cross-validate a classifier: a name with options, or a scikit-learn estimator.

    Every step is fitted inside the fold. `cv` sets only the split: "subjects", "loso", "split" or
    "windows". Anything but a FeatureTable is first read and extracted with the defaults.
    """
    values = settled(Evaluating, options)
    plan = Plan(Resources(**settled(Running, options)))
    learner, cv = resolve(classifier, fast=values["fast"]), values["cv"]
    table = tabled(data, options)
    parts = split(table, **settled(Splitting, options))
    steps = steps_for(table, learner, **settled(Preparing, options))
    planned = [plan.fold(table, train, test, learner, steps) for train, test in parts]
    plan.run()
    if cv == "windows":
        how = f"{len(parts)} folds by window: the same people train and test, which flatters"
    elif len(parts) == 1:
        how = f"tested on {len(table.take(parts[0][1]).subject_names)} held-out subjects"
    else:
        how = f"{len(parts)} folds by subject"
    name = "The default classifier" if str(learner) == DEFAULT else str(learner)
    chosen = [] if steps.selector == "none" else planned
    return Evaluation(
        f"{name}{' (--fast)' * learner.fast} on {table.origin.name}, {how}.",
        table.origin.simulated,
        predictions(planned),
        [[table.features[column] for column in fold.columns] for fold in chosen],
    )


def export_folds(
    table: FeatureTable,
    folder: PathLike,
    *,
    cv: str = "subjects",
    folds: int | None = None,
    test_subjects: Names = None,
    seed: int = 1,
) -> list[tuple[Path, Path]]:
    """Write the train and test ARFF of each fold that `evaluate` would use, under one header."""
    parts = split(table, cv, folds=folds, test_subjects=test_subjects, seed=seed)
    pairs = []
    with staged(folder, table.origin.paths) as stage:
        for number, part in enumerate(parts, 1):
            train, test = (Path(folder, f"fold{number}-{side}.arff") for side in ("train", "test"))
            for path, rows in zip((train, test), part, strict=True):
                table.take(rows).write_arff(
                    stage / path.name, folder, f"Fold {number} of {len(parts)}."
                )
            pairs.append((train, test))
    if Path(folder, f"fold{len(parts) + 1}-test.arff").exists():
        notice(f"in {folder}, the files past fold {len(parts)} are from another export.")
    return pairs
