"""Classifiers by name: our own, Weka's and scikit-learn's. Each declares what it can do."""

import ast
import hashlib
import os
import re
import shlex
import uuid
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sklearn.base import clone, is_classifier
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.discovery import all_estimators

from wekahar.bridge import options as weka_options
from wekahar.bridge import schemes
from wekahar.bridge.estimators import WekaClassifier
from wekahar.errors import OptionError, unknown
from wekahar.header import Header
from wekahar.learning import costs
from wekahar.learning.default import DefaultClassifier

DEFAULT = "default"
STUDIED = ("J48", "Logistic", "MultilayerPerceptron", "IBk", "DecisionTable", "NaiveBayes", "SMO")
_version = cache(metadata.version)


@dataclass(frozen=True)
class Abilities:
    probabilities: bool = False  # Its label is always the likeliest of its probabilities.
    threads: bool = False  # It uses every core itself, and so needs no worker.
    raw_windows: bool = False  # It learns from windows, and not from features.
    nominal: bool = False  # It takes nominal features as they are.
    people: bool = False  # It learns from who each row is, and knows what is unfamiliar.
    saved: bool = False  # A model file can hold it.
    cached: bool = True


NETWORKS = {
    "FirstNetwork": Abilities(probabilities=True),
    "RevisedNetwork": Abilities(probabilities=True),
    "ConvNetwork": Abilities(probabilities=True, raw_windows=True),
}
OWN = (DEFAULT, *NETWORKS)


class Unavailable(OptionError):
    """The learner needs an extra or an input that is not there. A grid skips such a cell."""


def require_extra(extra: str, module: str, what: str) -> None:
    if find_spec(module) is None:
        raise Unavailable(
            f"{what} needs the {extra} extra. In wekahar's folder, run: pip install '.[{extra}]'"
        )


@dataclass(frozen=True)
class Learner:
    """An untrained scikit-learn classifier, which can be sent to a worker and trained there."""

    name: str
    options: str
    estimator: Any
    can: Abilities
    cost: costs.Cost = costs.general
    needs: str | None = None  # an extra library, whose version decides its results too
    fast: bool = False

    def __str__(self) -> str:
        return f"{self.name} {self.options}".strip()

    def seconds(self, rows: int, features: int, classes: int) -> float:
        """A rough training time, for starting the longest tasks first."""
        return self.cost(rows, features, classes)

    def identity(self, seed: int) -> str:
        """What decides its predictions. A caller's own object may change, so it never repeats."""
        if not self.can.cached:
            return uuid.uuid4().hex
        words = re.findall(r'(?<=")[^"\\]+|[^\s"\\]+', self.options)
        files = [
            hashlib.sha256(Path(w).read_bytes()).hexdigest() for w in words if os.path.isfile(w)
        ]
        return f"{self} {files} {self._seeds(seed)} {self.needs and _version(self.needs)}"

    def _seeds(self, seed: int) -> dict[str, int]:
        settings = self.estimator.get_params()
        return {k: seed for k, v in settings.items() if k.endswith("random_state") and v is None}

    def build(self, header: Header, seed: int) -> Any:
        return clone(self.estimator).set_params(**self._seeds(seed))

    def with_option(self, name: str, value: str) -> Learner:
        """The same learner, with one of its options set."""
        setting = f"{name}={shlex.quote(value)}"
        estimator = _configured(self.name, clone(self.estimator), setting)
        return replace(self, options=f"{self.options} {setting}".strip(), estimator=estimator)

    def full_options(self) -> str:
        """Its name with every option, the defaults included."""
        settings = self.estimator.get_params(deep=False)
        return " ".join([self.name, *(f"{key}={value!r}" for key, value in settings.items())])

    def own_tuner(self) -> str | None:
        """The name of a part of it that chooses options on folds by row."""
        last = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
        by_row = type(last).__name__ in ("LogisticRegressionCV", "RidgeClassifierCV")
        if isinstance(last, BaseSearchCV) and hasattr(last.cv, "get_metadata_routing"):
            by_row = not last.cv.get_metadata_routing().consumes("split", ["groups"])
        return type(last).__name__ if by_row else None


class WekaLearner(Learner):
    def build(self, header: Header, seed: int) -> Any:
        return clone(self.estimator).set_params(header=header)

    def with_option(self, name: str, value: str) -> Learner:
        return resolve(weka_options.with_option(str(self), name, value), fast=self.fast)

    def full_options(self) -> str:
        return weka_options.full(str(self))

    def own_tuner(self) -> str | None:
        return weka_options.own_tuner(str(self))


def resolve(classifier: Any = None, *, fast: bool = False) -> Learner:
    """Check a classifier, given as a name with options or as an estimator, before any training."""
    if fast:
        require_extra("fast", "numba", "--fast")
    if isinstance(classifier, WekaClassifier):
        fast, classifier = fast or classifier.fast, f"{classifier.name} {classifier.options}"
    if isinstance(classifier, DefaultClassifier):
        settings = classifier.get_params()
        classifier = f"{DEFAULT} ridge={settings['ridge']} steps={settings['steps']}"
    if classifier is not None and not isinstance(classifier, str):
        if not hasattr(classifier, "__sklearn_tags__") or not is_classifier(classifier):
            raise OptionError(f"{classifier!r} is neither a name nor a scikit-learn classifier.")
        return Learner(type(classifier).__name__, "", classifier, Abilities(cached=False))
    name, _, options = (DEFAULT if classifier is None else classifier).strip().partition(" ")
    options = options.strip()
    if name.casefold() == DEFAULT:
        estimator = _configured(DEFAULT, DefaultClassifier(copy=False), options)
        can = Abilities(probabilities=True, threads=True, people=True, saved=True)
        return Learner(DEFAULT, options, estimator, can, costs.default)
    if name in NETWORKS:
        require_extra("deep", "torch", name)
        network = getattr(import_module("wekahar.learning.networks"), name)(random_state=None)
        estimator = _configured(name, network, options)
        return Learner(name, options, estimator, NETWORKS[name], costs.network, "torch")
    if full_name := schemes.classifier_name(name):
        return _weka(schemes.short_name(full_name), options, fast)
    return _scikit_learn(name, options)


def _weka(name: str, options: str, fast: bool) -> Learner:
    estimator = WekaClassifier(name, options, fast=fast)
    estimator.scheme()
    fast = fast and name in costs.COMPILED
    can = Abilities(probabilities=True, nominal=True, saved=True)
    cost = costs.weka(name, options, fast)
    return WekaLearner(name, options, estimator, can, cost, "numba" if fast else None, fast)


def _scikit_learn(name: str, options: str) -> Learner:
    known = dict(all_estimators("classifier"))
    short = name.rpartition(".")[2] if name.startswith("sklearn.") else name
    if short not in known:
        names = dict.fromkeys([DEFAULT, *STUDIED, *schemes.bundled(), *NETWORKS, *known])
        raise unknown("classifier", name, names)
    try:
        estimator = known[short]()
    except TypeError:
        raise OptionError(f"{short} needs another estimator in it. Build it in Python.") from None
    return Learner(short, options, _configured(short, estimator, options), Abilities())


def _configured(name: str, estimator: Any, options: str) -> Any:
    """The estimator, with options such as `C=10 kernel=linear` set and checked."""
    try:
        for word in shlex.split(options):
            key, equals, text = word.partition("=")
            if not equals:
                raise ValueError(f"'{word}' is not written name=value")
            estimator.set_params(**{key: _value(text)})
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except (ValueError, TypeError) as error:
        raise OptionError(f"{name} refuses '{options}': {error}") from None
    return estimator


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError:
        return text
