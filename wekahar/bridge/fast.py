"""Train Weka's MultilayerPerceptron with a compiled loop in place of its own epochs.

Weka still checks, shuffles, encodes and scales the data and draws the starting weights, and
the result is an ordinary Weka model.
"""

from typing import Any

import numpy as np

from wekahar.bridge.jvm import field
lazy from wekahar.bridge import backprop

_PERCEPTRON = "weka.classifiers.functions.MultilayerPerceptron"


def reproduces(classifier: Any) -> bool:
    """Say whether a Java classifier is a MultilayerPerceptron with options that `train` follows.

    That is any with one hidden layer, and without -V, -G, -A, -resume or -I. Unscaled
    features (-I) magnify rounding errors, so that the two models can part within a few epochs.
    """
    if classifier.getClass().getName() != _PERCEPTRON:
        return False
    layers = str(classifier.getHiddenLayers())
    return (
        "," not in layers
        and layers != "0"
        and classifier.getValidationSetSize() == 0
        and classifier.getNormalizeAttributes()
        and classifier.getAutoBuild()
        and not classifier.getGUI()
        and not classifier.getResume()
    )


def train(classifier: Any, instances: Any) -> None:
    """Build a classifier that `reproduces` accepts, as its `buildClassifier(instances)` would.

    Weka itself takes over where there is nothing to learn from, where the class is numeric,
    where rows differ in weight, and where training diverges.
    """
    # Weka starts afresh only when it holds no rows.
    field(classifier.getClass(), "m_instances").set(classifier, None)
    classifier.initializeClassifier(instances)
    prepared = field(classifier.getClass(), "m_instances").get(classifier)
    if (
        prepared is None
        or prepared.isEmpty()
        or not prepared.classAttribute().isNominal()
        or not prepared.allInstanceWeightsIdentical()
    ):
        classifier.buildClassifier(instances)
        return

    columns = [
        np.array(prepared.attributeToDoubleArray(i)) for i in range(prepared.numAttributes())
    ]
    labels = columns.pop(prepared.classIndex()).astype(np.intp)
    features = np.column_stack(columns)
    features[np.isnan(features)] = 0.0
    # Weka lists the output nodes first. A node's array has its bias first and spare room last.
    nodes = field(classifier.getClass(), "m_neuralNodes").get(classifier)
    start = [np.array(node.getWeights())[: 1 + node.getNumInputs()] for node in nodes]
    epochs = np.arange(1, classifier.getTrainingTime() + 1)
    slowing = epochs if classifier.getDecay() else np.ones(len(epochs))

    hidden, output = backprop.descend(
        features,
        labels,
        np.array(start[prepared.numClasses() :]),
        np.array(start[: prepared.numClasses()]),
        rates=float(classifier.getLearningRate() * prepared.firstInstance().weight()) / slowing,
        momentum=float(classifier.getMomentum()),
    )
    if not (np.isfinite(hidden).all() and np.isfinite(output).all()):
        classifier.buildClassifier(instances)
        return
    for node, weights in zip(nodes, [*output, *hidden], strict=True):
        node.getWeights()[: len(weights)] = np.ascontiguousarray(weights)
    classifier.done()
