"""Weka's schemes by name and option string, and saving them."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import jpype

from wekahar.bridge import admitted, packages
from wekahar.bridge.instances import weka_class
from wekahar.bridge.jvm import java, java_errors
from wekahar.bridge.words import split
from wekahar.errors import OptionError

ALIASES = {"mlp": "MultilayerPerceptron", "knn": "IBk"}


def _classifiers(classes: Iterable[str]) -> dict[str, str]:
    found = [name for name in classes if name.startswith("weka.classifiers.")]
    return {name.rpartition(".")[2]: name for name in found if packages.is_scheme(name)}


@cache
def bundled() -> dict[str, str]:
    """The full name of each classifier in Weka's jar, by its short name."""
    return _classifiers(packages.bundled_classes())


def classifier_name(name: str) -> str | None:
    """The class of a Weka classifier, such as `j48`, or None for another name. Starts no JVM.

    Packages' classifiers count too. Where scikit-learn has the same name, as with MLPClassifier,
    the short name is scikit-learn's.
    """
    name = ALIASES.get(name.casefold(), name)
    if not name or name in admitted.SCIKIT_LEARN.split():
        return None
    found = packages.matching(name, bundled().values())
    if not found:
        others = [*packages.offered(), *packages.added_classes()]
        found = packages.matching(name, _classifiers(others).values())
    if found:
        return found[0]
    return name if name.startswith("weka.") or name in packages.added_classes() else None


def full_name(name: str) -> str:
    """`j48` as `weka.classifiers.trees.J48`. Other names are left to Weka."""
    return classifier_name(name) or name


def short_name(name: str) -> str:
    """`weka.classifiers.trees.J48` as `J48`, where that means the same."""
    short = name.rpartition(".")[2]
    return short if classifier_name(short) == name else name


def create(kind: str, name: str, options: str = "", loader: Any = None) -> Any:
    """A configured Java object of the class `kind`. Weka refuses options that it does not know."""
    scheme = f"{name} {options}".strip()
    try:
        with java_errors(f"Weka refuses '{scheme}'", OptionError):
            words = jpype.JString[:](split(options))
            utils = weka_class("weka.core.Utils", loader)
            return utils.forName(weka_class(kind, loader), full_name(name), words)
    except OptionError as error:
        if advice := packages.advice(scheme):
            raise OptionError(advice) from None
        if str(error).endswith(f": {name}"):
            raise OptionError(f"Weka has no class {name}. {packages.HOW_TO_ADD}") from None
        raise


def written(scheme: Any) -> list[str]:
    """A Java scheme's class, and every option that it has."""
    options = scheme.getOptions() if hasattr(scheme, "getOptions") else []
    return [str(scheme.getClass().getName()), *(str(word) for word in options if word)]


def serialise(classifier: Any, header: Any) -> bytes:
    """The model file that the Explorer and Weka's `-l` load."""
    with java_errors("Weka cannot save the model"):
        sink = java("java.io.ByteArrayOutputStream")()
        java("weka.core.SerializationHelper").writeAll(sink, jpype.JObject[:]([classifier, header]))
        return bytes(sink.toByteArray())
