"""Training one model on every window, by the same steps as a fold."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from wekahar.bridge.trust import Untrusted
from wekahar.errors import DataError, OptionError, notice
from wekahar.evaluation.cache import versions
from wekahar.evaluation.fold import Fold
from wekahar.evaluation.plan import Plan, arranged
from wekahar.evaluation.schedule import Resources
from wekahar.evaluation.splits import check_classes
from wekahar.features.table import FeatureTable
from wekahar.keywords import public, settled
from wekahar.learning.learners import DEFAULT
from wekahar.learning.presets import Preset, preset
from wekahar.models import smoothing, suiting
from wekahar.models.card import Card
from wekahar.models.model import Model
from wekahar.models.stretches import Stretches
from wekahar.options import Featuring, Running, Training
from wekahar.signals import fingerprints
from wekahar.signals.segments import recording_rates
from wekahar.tabling import tabled
from wekahar.text import natural

_OF_THE_FOLD = ("predicted", "shares", "losses")


def model_of(fold: Fold) -> Model:
    """The model that a finished fold trained. It has arrays only if the fold kept them."""
    table, recipe = fold.table, fold.table.recipe
    bout_seconds = rarity = None
    assert recipe
    subjects = sorted(set(table.subjects[fold.train]) - {""}, key=natural)
    if fold.steps.continuous and table.recordings:
        trained = table.recordings.only(subjects=subjects or None)
        durations = Stretches(trained).durations()
        bout_seconds = smoothing.learn(durations, table.labels)
        rarity = smoothing.rarity(durations, table.labels)
    card = Card(
        rate=recipe.cut.rate,
        gravity=table.origin.gravity,
        window=recipe.cut.length,
        step=recipe.cut.step,
        features=recipe.features,
        axes=recipe.axes,
        selected=[table.features[column] for column in fold.columns],
        labels=list(table.labels),
        classifier=str(fold.learner),
        training={
            "data": table.origin.name,
            "windows": len(fold.train),
            "subjects": subjects,
            "fast": fold.learner.fast,
            **vars(fold.steps),
            "tune": list(fold.steps.tune),
            "tuned": fold.tuned,
        },
        simulated=table.origin.simulated,
        versions=versions(),
        sensors=list(recipe.sensors),
        own_values=recipe.fingerprint(),
        bout_seconds=bout_seconds,
        rarity=rarity,
    )
    arrays = {k: v for k, v in fold.fitted.result.items() if k not in _OF_THE_FOLD}
    return Model(card, recipe, arrays, table.origin.paths, trusted=True)


def _slowest_rate(table: FeatureTable) -> float:
    """In Hz, of the recordings that gave a window."""
    assert table.recordings
    names = set(table.rows["recording"])
    used = (segment for segment in table.recordings.segments if segment.recording in names)
    return min(recording_rates(used).values())


def notice_other_features(data: Any, chosen: Preset, options: Featuring) -> None:
    """A table keeps its features, so the default model may get another set that nobody chose."""
    recipe = data.recipe if isinstance(data, FeatureTable) else None
    if recipe is None or recipe.functions or options.get("features"):
        return
    if chosen.learner.name == DEFAULT and chosen.features not in recipe.set_names:
        notice(
            f"the default model is made for {chosen.features}, and this table has "
            f"{recipe.features}. Pass features='{chosen.features}', or name a classifier."
        )


@public
def train(data: Any, classifier: Any = None, **options: Unpack[Training]) -> Model:
    """Train the model that `evaluate` scores under the same options, on every window.

    `data` is anything that `read` takes, or a table from `extract`. `classifier` is one of Weka's,
    or by default wekahar's own.

    >>> import wekahar
    >>> wekahar.train("demo", only_subjects="p001,p007").card.features
    'motion'
    """
    chosen = preset(classifier, fast=bool(options.get("fast")))
    if not chosen.learner.can.saved:
        raise OptionError(
            f"{chosen.learner.name} is not Weka's. A model file holds the default model or Weka's."
        )
    plan = Plan(Resources(**settled(Running, options)))
    table = tabled(data, options, chosen.features)
    if table.recipe is None:
        raise DataError(
            f"{table.origin.name} is a table of ready features, so a model of it could not label "
            "a recording. Train on the raw recordings."
        )
    notice_other_features(data, chosen, options)
    table, steps = arranged(table, chosen, options)
    check_classes(table)
    rows = np.arange(len(table))
    fold = plan.fold(table, rows, rows[:0], chosen.learner, steps, keep_model=True)
    plan.run()
    model = model_of(fold)
    if table.recordings:
        changes = {
            "fingerprints": fingerprints.of_subjects(table.recordings),
            "positions": suiting.positions(table.recordings),
            "training": model.card.training | {"slowest_rate": _slowest_rate(table)},
        }
        model = replace(model, card=model.card.model_copy(update=changes))
    if model.linear is None:
        try:
            replace(model, trusted=False).weka()
        except Untrusted:
            notice(f"{chosen.learner} is outside the safe list, so its model file needs --trust.")
    return model
