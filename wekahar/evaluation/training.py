"""Training one model on every window."""

from typing import Any, Unpack

from wekahar.data import Data, read
from wekahar.errors import DataError, OptionError, WekaError
from wekahar.evaluation.cache import versions
from wekahar.evaluation.evaluate import steps_for
from wekahar.evaluation.plan import Plan
from wekahar.evaluation.schedule import Resources
from wekahar.evaluation.splits import check_classes
from wekahar.features.table import FeatureTable
from wekahar.learning.learners import resolve
from wekahar.models.model import Card, Model
from wekahar.options import (
    Extracting,
    Grouping,
    PathLike,
    Preparing,
    Reading,
    Training,
    given,
    public,
    settled,
)
from wekahar.tabling import tabled


@public
def train(data: PathLike | Data, classifier: Any = None, **options: Unpack[Training]) -> Model:
    """Train a Weka classifier on every window. Recordings first get `motion` features."""
    learner, found = (
        resolve(classifier, fast=bool(options.get("fast"))),
        read(data, **given(Reading, options)),
    )
    if learner.family != "weka":
        raise OptionError(f"{learner.name} is not Weka's, and a model file holds a Weka model.")
    if isinstance(found, FeatureTable) and found.recipe is None and found.raw is None:
        raise DataError(
            f"{found.origin.name} is a table of ready features, so a model of it could not label "
            "a recording. Train on the raw recordings."
        )
    ready = isinstance(found, FeatureTable) and found.recipe
    table = tabled(
        found,
        {
            "features": None if ready else "motion",
            **given(Extracting, options),
            **given(Grouping, options),
        },
    )
    check_classes(table)
    assert table.recipe
    steps = steps_for(table, learner, **settled(Preparing, options))
    plan = Plan(Resources(cache=False))
    fold = plan.model(table, learner, steps)
    plan.run()
    card = Card(
        rate=table.recipe.cut.rate,
        gravity=table.origin.gravity,
        window=table.recipe.cut.length,
        step=table.recipe.cut.step,
        features=table.recipe.features,
        axes=table.recipe.axes,
        selected=[table.features[column] for column in fold.columns],
        labels=list(table.labels),
        classifier=str(learner),
        training={
            "data": table.origin.name,
            "windows": len(table),
            "subjects": table.subject_names,
            "fast": learner.fast,
            **vars(steps),
        },
        simulated=table.origin.simulated,
        versions=versions(),
    )
    model = Model(card, fold.fitted.result["model"].tobytes(), table.origin.paths)
    try:
        model.classifier()
    except WekaError:
        raise OptionError(
            f"a model of {learner.name} holds Java classes that are not safe to load, so it cannot "
            "be saved. Choose another classifier."
        ) from None
    return model
