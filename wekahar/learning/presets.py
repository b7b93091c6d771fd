"""A preset: features, classifier and training rows under one name."""

from dataclasses import dataclass, replace
from typing import Any

from wekahar.features.extract import DEFAULT_FEATURES
from wekahar.learning.learners import DEFAULT, Learner, resolve


@dataclass(frozen=True)
class Preset:
    """What a classifier gets where the options do not say."""

    learner: Learner
    features: str = DEFAULT_FEATURES
    augment: bool = False  # whenever its own features are in the table
    borders: bool = False  # whether it also trains on windows that cross a change of label


PRESETS: dict[str, dict[str, Any]] = {
    DEFAULT: {"features": "motion", "augment": True, "borders": True},
}


def preset(classifier: Any = None, *, fast: bool = False) -> Preset:
    """A classifier's preset. Changing one of its options, as in `default ridge=0.1`, keeps it."""
    plain = Preset(resolve(classifier, fast=fast))
    return replace(plain, **PRESETS.get(plain.learner.name, {}))
