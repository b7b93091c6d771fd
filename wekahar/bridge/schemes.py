"""Weka's schemes by name and option string, and saving them safely."""

import zipfile
from functools import cache
from pathlib import PurePosixPath
from typing import Any

import jpype

from wekahar.bridge.jvm import jars, java, java_errors
from wekahar.errors import OptionError, WekaError

# The denied classes would load another file or stream, out of this filter's sight.
_ALLOWED = (
    "maxarray=500000000;"
    "!weka.classifiers.misc.SerializedClassifier;!weka.classifiers.misc.InputMappedClassifier;"
    "!weka.core.SerializedObject;!weka.core.scripting.**;!weka.core.converters.**;"
    "weka.classifiers.**;weka.core.**;weka.filters.**;weka.attributeSelection.**;"
    "weka.estimators.**;weka.clusterers.**;no.uib.cipr.matrix.*;"
    "java.lang.Object;java.lang.String;java.lang.Number;java.lang.Integer;java.lang.Long;"
    "java.lang.Double;java.lang.Float;java.lang.Boolean;java.lang.Enum;java.lang.StringBuffer;"
    "java.util.ArrayList;java.util.LinkedList;java.util.Vector;java.util.Hashtable;"
    "java.util.HashMap;java.util.HashSet;java.util.Map$Entry;java.util.BitSet;java.util.Random;"
    "java.util.LinkedHashMap;java.util.LinkedHashSet;java.util.TreeMap;java.util.TreeSet;"
    "java.util.concurrent.atomic.AtomicInteger;!*"
)


@cache
def bundled() -> dict[str, str]:
    """The full name of each classifier in Weka's jar, by its short name. Needs no JVM."""
    with zipfile.ZipFile(next(jar for jar in jars() if jar.name == "weka.jar")) as jar:
        paths = [PurePosixPath(n) for n in jar.namelist() if n.startswith("weka/classifiers/")]
    families = ("bayes", "functions", "lazy", "meta", "misc", "rules", "trees")
    return {
        path.stem: ".".join([*path.parts[:3], path.stem])
        for path in paths
        if len(path.parts) == 4 and path.parts[2] in families
        if path.suffix == ".class" and "$" not in path.stem
    }


def full_name(name: str) -> str:
    """`j48` as `weka.classifiers.trees.J48`. Other names are left to Weka."""
    return {short.casefold(): full for short, full in bundled().items()}.get(name.casefold(), name)


def create(kind: str, name: str, options: str = "") -> Any:
    """A configured Java object of the class `kind`. Weka refuses options that it does not know."""
    scheme = f"{name} {options}".strip()
    with java_errors(f"Weka refuses '{scheme}'", OptionError):
        utils = java("weka.core.Utils")
        return utils.forName(java(kind), full_name(name), utils.splitOptions(options))


def serialise(classifier: Any, header: Any) -> bytes:
    """The model file that the Explorer and Weka's `-l` load."""
    with java_errors("Weka cannot save the model"):
        sink = java("java.io.ByteArrayOutputStream")()
        java("weka.core.SerializationHelper").writeAll(sink, jpype.JObject[:]([classifier, header]))
        return bytes(sink.toByteArray())


def deserialise(content: bytes) -> Any:
    """The classifier in a model file, if it holds only classes on the allow-list."""
    with java_errors("the Weka model is damaged, or holds a class that is not allowed"):
        source = java("java.io.ByteArrayInputStream")(content)
        stream = java("weka.core.SerializationHelper").getObjectInputStream(source)
        stream.setObjectInputFilter(java("java.io.ObjectInputFilter").Config.createFilter(_ALLOWED))
        classifier = stream.readObject()
    if not isinstance(classifier, java("weka.classifiers.Classifier")):
        raise WekaError("the Weka model holds no classifier.")
    return classifier
