"""The feature sets that we ship, and the meaning of `--features`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from wekahar.errors import OptionError, unknown
from wekahar.features import motion, own, ulster, wisdm
from wekahar.features.columns import FeatureSet, each_sensor

Part = str | Callable[..., Any]
Features = Part | Sequence[Part]

FEATURE_SETS = {
    each.name: each
    for each in (
        FeatureSet("ulster27", each_sensor(ulster.ulster27, ulster.GROUPS)),
        FeatureSet("wisdm112", each_sensor(wisdm.wisdm112, wisdm.GROUPS)),
        FeatureSet("motion", motion.describe),
    )
}


def parts(features: Features) -> list[Part]:
    """Each set's name, FILE.py:NAME or function, from text with commas, a list, or both."""
    if callable(features):
        return [features]
    if isinstance(features, str):
        if is_code_part(features) and Path(own.split(features)[0]).is_file():
            return [features]  # The path may hold a comma.
        return [part.strip() for part in features.split(",") if part.strip()]
    if isinstance(features, list | tuple):
        return [part for each in features for part in parts(each)]
    raise OptionError(f"--features is {features!r}. Give names, FILE.py:NAME or functions.")


def is_code_part(part: Part) -> bool:
    return callable(part) or ".py:" in part.lower()


def is_code(features: Features) -> bool:
    """Whether this names any Python code. Nothing is run."""
    return any(map(is_code_part, parts(features)))


def set_names(features: Features) -> tuple[str, ...]:
    """The plain name of each set, checked. Nothing is run."""
    names = tuple(map(_name, parts(features)))
    if not names:
        raise unknown("feature set", features, FEATURE_SETS)
    for name in names:
        if names.count(name) > 1:
            raise OptionError(f"--features names {name} twice. Each set needs a name of its own.")
    return names


def _name(part: Part) -> str:
    if is_code_part(part):
        name = own.name_of(part)
        if name in FEATURE_SETS:
            raise OptionError(f"{name} is one of wekahar's feature sets. Rename your function.")
        return name
    assert isinstance(part, str)
    if part.lower().endswith(".py"):
        raise OptionError(f"--features {part} names no function. Give {part}:NAME.")
    if part not in FEATURE_SETS:
        raise unknown("feature set", part, [*FEATURE_SETS, "FILE.py:NAME"])
    return part


def own_sets(features: Features) -> tuple[FeatureSet, ...]:
    """The sets among these that are the user's own. This runs each FILE.py."""
    return tuple(own.feature_set(part) for part in parts(features) if is_code_part(part))
