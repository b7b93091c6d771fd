"""Arrays to Weka's Instances and back, without a Python call for each row."""

import io
from functools import cache
from typing import Any

import jpype
import numpy as np

from wekahar.bridge.jvm import collect_garbage, java, java_errors
from wekahar.errors import DataError
from wekahar.header import Floats, Header, Ints


def weka_class(name: str, loader: Any = None) -> Any:
    """A class of the bundled Weka, or of the Weka 3.6 that `loader` holds."""
    return jpype.JClass(name, loader=loader) if loader else java(name)


def to_instances(header: Header, X: Floats, y: Ints | None, loader: Any = None) -> Any:
    """Java Instances with the class last. With no `y`, the class is missing."""
    collect_garbage()
    attribute = weka_class("weka.core.Attribute", loader)

    def vector(items: Any) -> Any:
        made = weka_class("weka.core.FastVector", loader)()
        for item in items:
            made.addElement(item)
        return made

    attributes = vector(
        attribute(name, vector(values)) if values else attribute(name)
        for name, values in header.attributes()
    )
    data = weka_class("weka.core.Instances", loader)("wekahar", attributes, len(X))
    data.setClassIndex(len(header.features))
    if len(X):
        rows = np.column_stack([X, np.full(len(X), np.nan) if y is None else y])
        make, add = _handles(loader)
        stream = java("java.util.Arrays").stream(jpype.JArray.of(np.ascontiguousarray(rows, float)))
        stream.map(make).forEachOrdered(as_lambda("Consumer", add.bindTo(data)))
    return data


def as_lambda(interface: str, handle: Any) -> Any:
    proxies = java("java.lang.invoke.MethodHandleProxies")
    return proxies.asInterfaceInstance(java(f"java.util.function.{interface}"), handle)


@cache
def _handles(loader: Any) -> tuple[Any, Any]:
    """Java's own `values -> new Instance(1, values)`, and a handle on `Instances::add`."""
    handles = java("java.lang.invoke.MethodHandles")
    lookup = handles.publicLookup()
    instance = weka_class("weka.core.Instance", loader).class_
    dense = instance if loader else java("weka.core.DenseInstance").class_
    constructor = dense.getConstructor(java("java.lang.Double").TYPE, jpype.JDouble[:])
    make = handles.insertArguments(lookup.unreflectConstructor(constructor), 0, jpype.JDouble(1))
    add = weka_class("weka.core.Instances", loader).class_.getMethod("add", instance)
    return as_lambda("Function", make), lookup.unreflect(add)


def to_array(data: Any) -> Floats:
    """Every value of Java Instances, the class included."""
    columns = [np.array(data.attributeToDoubleArray(j)) for j in range(data.numAttributes())]
    return np.column_stack(columns)


def cross_validation(y: Ints, classes: int, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """The rows of each training and test fold, in the order that the Explorer uses."""
    header = Header(("row",), tuple(map(str, range(classes))))
    data = to_instances(header, np.arange(len(y), dtype=float)[:, None], y)
    random = java("java.util.Random")(seed)
    data.randomize(random)
    data.stratify(folds)

    def rows(part: Any) -> Ints:
        return np.array(part.attributeToDoubleArray(0)).astype(np.int64)

    return [
        (rows(data.trainCV(folds, i, random)), rows(data.testCV(folds, i))) for i in range(folds)
    ]


class ArffFile:
    """An ARFF file as Weka reads it."""

    def __init__(self, text: io.TextIOBase, name: str) -> None:
        with java_errors(f"Weka cannot read {name}", DataError):
            content = java("java.io.StringReader")(text.read())
            self._data = java("weka.core.Instances")(content)
        count = self._data.numAttributes()
        self.names = [str(self._data.attribute(j).name()) for j in range(count)]
        weights = {self._data.get(i).weight() for i in range(self._data.numInstances())}
        if weights - {1.0}:
            raise DataError(
                f"{name} gives its rows weights, which wekahar cannot use. Remove them."
            )

    def kind(self, column: int) -> str:
        """numeric, nominal, string, date or relational."""
        return str(java("weka.core.Attribute").typeToString(self._data.attribute(column)))

    def column(self, column: int) -> tuple[Floats, tuple[str, ...] | None]:
        """A column's numbers, and the text that they index unless it is numeric."""
        attribute = self._data.attribute(column)
        values = tuple(str(attribute.value(i)) for i in range(attribute.numValues()))
        numbers = np.array(self._data.attributeToDoubleArray(column))
        return numbers, None if attribute.isNumeric() else values
