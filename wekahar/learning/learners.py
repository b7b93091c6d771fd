"""Classifiers and selectors by name: Weka's, scikit-learn's and the networks."""

import ast
import hashlib
import os
import re
import shlex
import uuid
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils.discovery import all_estimators

from wekahar.bridge import addons, schemes
from wekahar.bridge.estimators import SELECTORS, WekaClassifier
from wekahar.errors import OptionError, unknown
from wekahar.header import Floats, Header, Ints

DEFAULT = "MultiClassClassifier -M 3 -P -W weka.classifiers.functions.Logistic -- -R 10 -C -M 30"
NETWORKS = ("FirstNetwork", "RevisedNetwork", "ConvNetwork")
STUDIED = ("J48", "Logistic", "MultilayerPerceptron", "IBk", "DecisionTable", "NaiveBayes", "SMO")
ALIASES = {"mlp": "MultilayerPerceptron", "knn": "IBk", "default": DEFAULT}
OWN_SELECTORS = ("none", "spread")
_version = cache(metadata.version)


class Unavailable(OptionError):
    """The learner needs an extra or an input that is not there. A grid skips such a cell."""


def require_extra(extra: str, module: str, what: str) -> None:
    if find_spec(module) is None:
        raise Unavailable(
            f"{what} needs the {extra} extra. In wekahar's folder, run: pip install '.[{extra}]'"
        )


@dataclass(frozen=True)
class Learner:
    """A classifier that can be sent to a worker and built there."""

    name: str
    options: str = ""
    family: str = "weka"  # or network, sklearn, object
    fast: bool = False
    estimator: Any = None

    def __str__(self) -> str:
        return f"{self.name} {self.options}".strip()

    @property
    def needs_windows(self) -> bool:
        return self.name == "ConvNetwork"

    def identity(self, seed: int) -> str:
        """What decides its predictions. A caller's own object may change, so it never repeats."""
        if self.family == "object":
            return uuid.uuid4().hex
        named = re.findall(r'(?<=")[^"\\]+|[^\s"\\]+', self.options)
        files = [
            hashlib.sha256(Path(w).read_bytes()).hexdigest() for w in named if os.path.isfile(w)
        ]
        if self.family == "weka":
            return f"weka {self} {files} {self.fast and _version('numba')}"
        return (
            f"{self.family} {self} {files} {seed} {self.family == 'network' and _version('torch')}"
        )

    def build(self, header: Header, seed: int) -> Any:
        if self.family == "weka":
            return WekaClassifier(self.name, self.options, fast=self.fast, header=header)
        if self.family == "network":
            made = getattr(import_module("wekahar.learning.networks"), self.name)()
            made.set_params(**{"random_state": seed} | _parameters(self.options))
            return made
        made = clone(self.estimator)
        unseeded = [
            k for k, v in made.get_params().items() if k.endswith("random_state") and v is None
        ]
        return made.set_params(**dict.fromkeys(unseeded, seed))

    def seconds(self, rows: int, features: int, classes: int) -> float:
        """A rough training time, for starting the longest tasks first."""
        weights = (features + classes) ** 2 / 2
        per_row: float | None = {
            "MultilayerPerceptron": (weights + 400) / 15 if self.fast else 3.5 * (weights + 20),
            "DecisionTable": 0.6 * features**2,
            "SMO": 2 * features * classes**0.5,
            "IBk": features * rows / 2000,
            "Logistic": features * classes * max(1, features * classes / 150) ** 2,
            "J48": 2 * features,
            "NaiveBayes": 0.4 * features,
        }.get(self.name)
        if str(self) == DEFAULT:
            return 0.02 + rows * features * classes * 2.5e-7
        if per_row is None:
            return 5 + rows * features * (1e-5 if self.family == "network" else 3e-6)
        return rows * per_row / 1e6 + (2 if self.options else 0.01)  # Options can cost anything.


def _parameters(options: str) -> dict[str, Any]:
    """`C=10 kernel=linear` as keyword arguments."""
    found = {}
    for word in shlex.split(options):
        name, equals, value = word.partition("=")
        if not equals:
            raise ValueError(f"'{word}' is not written name=value")
        try:
            found[name] = ast.literal_eval(value)
        except (ValueError, SyntaxError):
            found[name] = value
    return found


def resolve(classifier: Any = None, *, fast: bool = False) -> Learner:
    """Check a classifier, given as a name with options or as an estimator, before any training."""
    if fast:
        require_extra("fast", "numba", "--fast")
    if isinstance(classifier, WekaClassifier):
        fast, classifier = fast or classifier.fast, f"{classifier.name} {classifier.options}"
    if classifier is not None and not isinstance(classifier, str):
        if not hasattr(classifier, "__sklearn_tags__") or not is_classifier(classifier):
            raise OptionError(f"{classifier!r} is neither a name nor a scikit-learn classifier.")
        return Learner(type(classifier).__name__, family="object", estimator=classifier)
    name, _, options = (DEFAULT if classifier is None else classifier).strip().partition(" ")
    name, _, options = f"{ALIASES.get(name.casefold(), name)} {options}".strip().partition(" ")
    short = schemes.full_name(name).rpartition(".")[2]
    if schemes.bundled().get(short) == schemes.full_name(name):
        name = short
    if name in schemes.bundled() or name.startswith("weka."):
        WekaClassifier(name, options).scheme()
        return Learner(name, options.strip(), fast=fast and name == "MultilayerPerceptron")
    try:
        return _python_learner(name, options.strip())
    except (ValueError, TypeError) as error:
        if isinstance(error, OptionError):
            raise
        raise OptionError(f"{name} refuses '{options}': {error}") from None


def _python_learner(name: str, options: str) -> Learner:
    if name in NETWORKS:
        require_extra("deep", "torch", name)
        learner = Learner(name, options, "network")
        if options:
            learner.build(Header((), ()), 1)
        return learner
    known = dict(all_estimators("classifier"))
    short = name.rpartition(".")[2] if name.startswith("sklearn.") else name
    if short not in known:
        raise unknown("classifier", name, dict.fromkeys([*STUDIED, *schemes.bundled(), *known]))
    estimator = known[short](**_parameters(options))
    estimator._validate_params()
    return Learner(short, options, "sklearn", estimator=estimator)


def resolve_selector(select: str | None) -> str:
    """Check a selector's name, and fetch its add-on if it needs one."""
    names = {name.casefold(): key for key, name in SELECTORS.items()}
    key = (select or "none").casefold()
    key = names.get(key, key)
    if key not in (*SELECTORS, *OWN_SELECTORS):
        raise unknown("selector", select, [*SELECTORS, *OWN_SELECTORS])
    if SELECTORS.get(key) in addons.ADDONS:
        addons.require(SELECTORS[key])
    return key


def spread(X: Floats) -> Ints:
    """The columns that do not have over 85% of their values in one of 20 equal bands.

    The bands run from −1 to 1 in a table that keeps to that range, else over each column's own.
    """
    bounds = (-1, 1) if np.nanmax(np.abs(X)) <= 1 else None
    columns = [column[~np.isnan(column)] for column in X.T]
    return np.flatnonzero([np.histogram(c, 20, bounds)[0].max() <= 0.85 * len(c) for c in columns])
