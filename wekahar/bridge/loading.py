"""Opening a Weka model that came from someone else."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import jpype

from wekahar.bridge import admitted, packages, schemes
from wekahar.bridge.instances import as_lambda
from wekahar.bridge.jvm import field, java, java_errors
from wekahar.bridge.trust import Untrusted, check_classifier, check_scheme, not_admitted
from wekahar.errors import WekaError, listing
from wekahar.header import Header

_DAMAGED = "the Weka model is damaged"
_SUPPLIED = 2  # CostSensitiveClassifier's other source is a file.
_CLASS_NAME = re.compile(rb"\x72\x00(.)(?=(\[*L?[a-z]+\.[\w.$;]+))", re.DOTALL)


@cache
def _patterns() -> list[str]:
    names = [*(name for kind in admitted.SCHEMES.values() for name in kind), *admitted.PARTS]
    inner = [f"{name}$*" for name in names if name.startswith("weka.") and not name.endswith("*")]
    return [*names, *inner]


def _classes_named(content: bytes) -> list[str]:
    """For messages only: the classes that a stream seems to hold."""
    names = [name[: size[0]].decode() for size, name in _CLASS_NAME.findall(content)]
    return [re.sub(r"^\[+L|;$", "", name) for name in names]


@contextmanager
def _damage() -> Iterator[None]:
    with java_errors(_DAMAGED):
        try:
            yield
        except AttributeError, TypeError:
            raise WekaError(f"{_DAMAGED}: a part of it is missing.") from None


def read(content: bytes, *, trust: bool) -> tuple[Any, Any]:
    """The classifier and the header in a model file. Without `trust`, only admitted ones."""
    with _damage():
        source = java("java.io.ByteArrayInputStream")(content)
        stream = java("weka.core.SerializationHelper").getObjectInputStream(source)
        if not trust:
            rules = ";".join(["maxarray=500000000", *_patterns(), "!*"])
            stream.setObjectInputFilter(
                java("java.io.ObjectInputFilter").Config.createFilter(rules)
            )
        classifier = _next_object(stream, content)
        if not trust:
            _check_objects(stream)
        header = _next_object(stream, content)
    if not isinstance(classifier, java("weka.classifiers.Classifier")):
        raise WekaError("the Weka model holds no classifier.")
    if not isinstance(header, java("weka.core.Instances")):
        raise WekaError("the Weka model holds no header.")
    return classifier, header


def _next_object(stream: Any, content: bytes) -> Any:
    try:
        return stream.readObject()
    except java("java.lang.ClassNotFoundException") as error:
        name = str(error.getMessage()).strip("'. ").rpartition(" ")[2].strip("'").partition("$")[0]
        general = f"the Weka model needs {name}, which is not installed. {packages.HOW_TO_ADD}"
        raise WekaError(packages.advice(name) or general) from None
    except java("java.io.InvalidClassException") as error:
        if "REJECTED" in str(error):
            for name in _classes_named(content):
                if not any(fnmatchcase(name, pattern) for pattern in _patterns()):
                    raise not_admitted(name) from None
        raise


def _check_objects(stream: Any) -> None:
    """Refuse the admitted schemes whose saved state names a file or holds an expression.

    They could act on it: some models, such as LWL's, train while they predict.
    """
    try:
        table = field(java("java.io.ObjectInputStream").class_, "handles").get(stream)
        objects = field(table.getClass(), "entries").get(table)
    except java("java.lang.RuntimeException"):
        raise WekaError(
            "a model cannot be checked in a JVM that wekahar did not start. Start it with "
            "--add-opens=java.base/java.io=ALL-UNNAMED, or let wekahar start it."
        ) from None
    for name, private, is_safe in _GUARDS:
        kind = java(f"weka.classifiers.{name}").class_
        for each in _instances_of(kind, objects):
            if not is_safe(field(kind, private).get(each)):
                raise Untrusted(f"its {kind.getSimpleName()} names a file or holds an expression.")
    tuner = java("weka.classifiers.meta.CVParameterSelection").class_
    for each in _instances_of(tuner, objects):
        for parameter in field(tuner, "m_CVParams").get(each):
            flag = field(parameter.getClass(), "m_ParamChar").get(parameter)
            check_scheme("classifier", [each.getClassifier().getClass().getName(), f"-{flag}", "1"])


def _only_numbers(cells: Any) -> bool:
    return all(isinstance(cell, float) for row in cells for cell in row)


# A class, one of its fields, and whether that field's value is safe.
_GUARDS: list[tuple[str, str, Callable[[Any], bool]]] = [
    ("meta.Vote", "m_classifiersToLoad", lambda paths: not paths),
    ("meta.CostSensitiveClassifier", "m_MatrixSource", lambda source: source == _SUPPLIED),
    ("meta.CostSensitiveClassifier", "m_CostFile", lambda path: path is None),
    ("CostMatrix", "m_matrix", _only_numbers),
    ("bayes.net.search.SearchAlgorithm", "m_sInitalBIFFile", lambda path: not path),
]


def _instances_of(kind: Any, objects: Any) -> list[Any]:
    """Java does the sifting, since a forest holds millions of objects."""
    method = java("java.lang.Class").class_.getMethod("isInstance", jpype.JObject)
    test = java("java.lang.invoke.MethodHandles").publicLookup().unreflect(method).bindTo(kind)
    found = java("java.util.Arrays").stream(objects).filter(as_lambda("Predicate", test))
    return list(found.toArray())


def checked(content: bytes, header: Header, scheme: str | None, *, trust: bool) -> Any:
    """The classifier in a model file, if it agrees with what the model's card says."""
    classifier, theirs = read(content, trust=trust)
    with _damage():
        _check_header(theirs, header)
        held = _classes(classifier)
    if scheme is not None:
        if not trust:
            check_classifier(scheme)
        name, _, options = scheme.strip().partition(" ")
        if held != _classes(schemes.create("weka.classifiers.Classifier", name, options)):
            raise _mismatch("classifier", [scheme], held)
    return classifier


def _classes(scheme: Any) -> list[str]:
    """The schemes that its options name. Their numbers can change in training, as IBk's -X does."""
    return re.findall(r"\bweka\.[\w.]+\.(\w+)", " ".join(schemes.written(scheme)))


def _check_header(theirs: Any, header: Header) -> None:
    attributes = [theirs.attribute(j) for j in range(theirs.numAttributes())]
    if not attributes or theirs.classIndex() != len(attributes) - 1:
        raise WekaError(f"{_DAMAGED}: its last attribute is not the class.")
    *features, target = attributes
    labels = [str(target.value(i)) for i in range(target.numValues())]
    names = [str(feature.name()) for feature in features]
    if labels != list(header.labels):
        raise _mismatch("labels", list(header.labels), labels)
    if names != list(header.features):
        raise _mismatch("features", list(header.features), names)


def _mismatch(what: str, claimed: list[str], held: list[str]) -> WekaError:
    pairs = enumerate(zip(claimed, held, strict=False))
    first = next((i for i, (a, b) in pairs if a != b), min(len(claimed), len(held)))
    ours, theirs = (listing(names[first:], 4) or "no more" for names in (claimed, held))
    return WekaError(
        f"its card and its Weka model disagree on the {what}: where the card has {ours}, the "
        f"model has {theirs}. The file was changed after training."
    )
