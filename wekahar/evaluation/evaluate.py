"""Scoring one classifier on one table."""

from typing import Any, Unpack

import numpy as np

from wekahar.errors import OptionError, listing
from wekahar.evaluation import gain
from wekahar.evaluation.material import Steps
from wekahar.evaluation.plan import Plan, arranged
from wekahar.evaluation.result import Evaluation, predictions
from wekahar.evaluation.schedule import Resources
from wekahar.evaluation.seconds import every_second
from wekahar.evaluation.splits import Split, split
from wekahar.evaluation.training import notice_other_features
from wekahar.features.table import FeatureTable
from wekahar.keywords import given, public, settled
from wekahar.learning.learners import DEFAULT, Learner
from wekahar.learning.presets import preset
from wekahar.models import decoder
from wekahar.models.adaptation import needs_default
from wekahar.options import Decoding, Running, Scoring, Splitting
from wekahar.tabling import tabled


@public
def evaluate(data: Any, classifier: Any = None, **options: Unpack[Scoring]) -> Evaluation:
    """Cross-validate the model that `train` would build under the same options.

    `data` is anything that `read` takes, or a table from `extract`. `classifier` is a name with
    options, or a scikit-learn estimator. Every step is fitted inside the fold. The result's
    `accuracy` and `macro_f1` run from 0 to 1. Its `confusion` counts windows, with a row for each
    true label and a column for each predicted one.

    >>> import wekahar
    >>> result = wekahar.evaluate("demo", "NaiveBayes", only_activities="walking,jogging")
    >>> result.confusion.shape
    (2, 2)
    """
    plan = Plan(Resources(**settled(Running, options)))
    chosen = preset(classifier, fast=bool(options.get("fast")))
    learner, splitting = chosen.learner, settled(Splitting, options)
    table, steps = arranged(tabled(data, options, chosen.features), chosen, options)
    notice_other_features(data, chosen, options)
    parts = split(table, **splitting)
    check_decoding(table, learner, steps, options)
    span = _adapting(table, learner, options)
    folds = [plan.fold(table, *part, learner, steps, keep_model=bool(span)) for part in parts]
    plan.run()
    seconds = every_second(folds, given(Decoding, options)) if steps.continuous else None
    gained = gain.measure(folds, span) if span else None
    # Each fold was tuned on people whom the others test, so `explain` must train as was asked.
    for fold in folds:
        fold.learner = learner
    order = np.argsort(np.concatenate([fold.test for fold in folds]))
    selecting = [] if steps.selector == "none" else folds
    return Evaluation(
        f"{_name(learner)} on {table.origin.name}, {_how(table, parts, splitting['cv'])}. "
        f"{described(table, steps)}.",
        table.origin.simulated,
        predictions(folds),
        np.concatenate([fold.shares for fold in folds])[order],
        [[table.features[column] for column in fold.columns] for fold in selecting],
        [fold.tuned for fold in folds if fold.tuned],
        seconds,
        gained,
        folds,
        plan.resources,
    )


def check_decoding(table: FeatureTable, learner: Learner, steps: Steps, options: Decoding) -> None:
    """Refuse, before any training, options that could not change the score of every second."""
    asked = given(Decoding, options)
    if asked and not steps.continuous:
        flags = listing("--" + name.replace("_", "-") for name in asked)
        raise OptionError(
            f"{flags} can change only the score of every second, which needs labels that change "
            "inside unbroken recordings, and a split by subject."
        )
    if asked.get("unknown") and not learner.can.people:
        raise needs_default("--unknown", str(learner))
    if table.recipe:
        decoder.checked(asked, table.recipe.cut.step / table.recipe.cut.rate)


def _adapting(table: FeatureTable, learner: Learner, options: Scoring) -> float | None:
    if (text := options.get("adapt")) is None:
        return None
    if not learner.can.people:
        raise needs_default("--adapt", str(learner))
    if options.get("cv") == "windows":
        raise OptionError("--adapt measures a gain for new people, so it needs a split by subject.")
    return gain.span(table, text)


def _name(learner: Learner) -> str:
    if learner.name == DEFAULT:
        return f"wekahar's own default model {learner.options}".strip()
    return f"{learner} (--fast)" if learner.fast else str(learner)


def _how(table: FeatureTable, parts: Split, cv: str) -> str:
    if cv == "windows":
        shared = "people"
        if overlaps(table):
            shared = "people, and through overlapping windows the very same samples,"
        return f"{len(parts)} folds by window: the same {shared} train and test, which flatters"
    if len(parts) == 1:
        return f"tested on {len(set(table.subjects[parts[0][1]]))} held-out subjects"
    return f"{len(parts)} folds by subject"


def overlaps(table: FeatureTable) -> bool:
    """A ready table shows it by its rows' times, and UCI HAR by carrying its windows."""
    if table.recipe:
        return table.recipe.cut.step < table.recipe.cut.length
    rows, before = table.rows, table.rows.shift()
    inside = (rows["start"] > before["start"]) & (rows["start"] < before["end"] - 0.01)
    return table.raw is not None or bool(
        (inside & (rows["recording"] == before["recording"])).any()
    )


def described(table: FeatureTable, steps: Steps) -> str:
    """The features, windows and training rows, in one sentence."""
    added = "with augmentation" if steps.augment else "no augmentation"
    if steps.borders:
        added += "; border windows train too"
    if table.recipe is None:
        return f"Features: the table's own {len(table.features):,}; {added}"
    recipe, cut = table.recipe, table.recipe.cut
    axes = "" if recipe.axes == "xyz" else f" ({recipe.axes})"
    overlap = f"{1 - cut.step / cut.length:.0%}" if cut.step < cut.length else "no"
    return (
        f"Features: {recipe.features} of {listing(recipe.sensors)}{axes}; "
        f"{cut.length / cut.rate:.3g} s windows at {cut.rate:g} Hz, {overlap} overlap; {added}"
    )
