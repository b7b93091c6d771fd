"""Our results against those of Weka's own command line."""

import re

import numpy as np
import pytest
from support import blobs, last_confusion, weka

import wekahar
from wekahar.bridge import schemes
from wekahar.learning.learners import STUDIED


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("arff") / "table.arff"
    blobs().to_arff(path)
    return path


@pytest.mark.parametrize("classifier", [*STUDIED, "J48 -R", "RandomForest -I 10", "IBk -K 3 -I"])
def test_cross_validation_by_window(exported, classifier):
    name, *options = classifier.split()
    theirs = last_confusion(weka(schemes.full_name(name), "-t", exported, "-x", "10", *options))
    for data in (blobs(), exported):
        assert wekahar.evaluate(data, classifier, cv="windows").confusion.tolist() == theirs
    assert 0 < np.trace(theirs) < 150


@pytest.mark.parametrize("name", ["IBk", "MultilayerPerceptron"])
def test_exported_folds(tmp_path, name):
    pairs = wekahar.export_folds(blobs(), tmp_path, folds=3)
    outputs = [weka(schemes.full_name(name), "-t", train, "-T", test) for train, test in pairs]
    theirs = np.sum([last_confusion(output) for output in outputs], axis=0)
    assert wekahar.evaluate(blobs(), name, folds=3).confusion.tolist() == theirs.tolist()


@pytest.mark.parametrize("name", ["CfsSubsetEval", "ConsistencySubsetEval"])
def test_selectors(tmp_path, study, name):
    table = wekahar.extract(wekahar.read(study))
    table.to_arff(tmp_path / "a.arff")
    search = ("-s", "weka.attributeSelection.BestFirst", "-i", tmp_path / "a.arff")
    output = weka(
        f"weka.attributeSelection.{name}", *search, addon=name if "Cons" in name else None
    )
    theirs = re.search(r"Selected attributes: ([\d,]+)", output)[1]
    ours = wekahar.WekaSelector(name).fit(table.X, table.y).get_support(indices=True) + 1
    assert ",".join(map(str, ours)) == theirs


@pytest.mark.parametrize(
    ("text", "evaluator", "search"),
    [
        ("infogain:3", "InfoGainAttributeEval", "Ranker -N 3"),
        ("relieff -K 3 / Ranker -T 0.02", "ReliefFAttributeEval -K 3", "Ranker -T 0.02"),
        ("cfs:2", "CfsSubsetEval", "GreedyStepwise -R -N 2"),
    ],
)
def test_any_evaluator_and_search(exported, text, evaluator, search):
    search = ("-s", f"weka.attributeSelection.{search}", "-i", exported)
    output = weka(*f"weka.attributeSelection.{evaluator}".split(), *search)
    theirs = re.search(r"Selected attributes: ([\d,]+)", output)[1].split(",")
    ours = wekahar.WekaSelector(text).fit(blobs().X, blobs().y).get_support(indices=True) + 1
    assert sorted(map(int, theirs)) == list(ours) and len(ours) < 6


def test_selection_in_the_fold_is_weka_s_attribute_selected_classifier(exported):
    scheme = "weka.classifiers.meta.AttributeSelectedClassifier"
    theirs = last_confusion(weka(scheme, "-t", exported, "-W", "weka.classifiers.lazy.IBk"))
    assert (
        wekahar.evaluate(exported, "IBk", select="cfs", cv="windows").confusion.tolist() == theirs
    )


def test_smote(exported, tmp_path):
    table, smote, path = blobs(), wekahar.WekaSMOTE(), exported
    for number, options in enumerate(smote.passes(np.bincount(table.y))):
        files = ("-i", path, "-o", path := tmp_path / f"{number}.arff", "-c", "last")
        weka("weka.filters.supervised.instance.SMOTE", *options.split(), *files, addon="SMOTE")
    X, y = smote.fit_resample(table.X, table.y)
    theirs = wekahar.read(path)
    assert len(set(np.bincount(y))) == 1
    assert np.array_equal(y, theirs.y)
    assert np.allclose(X, theirs.X, atol=2e-6, rtol=0)  # Weka writes six decimals.


def test_smote_on_small_classes():
    y = np.repeat(["big", "one", "two"], [9, 1, 2])
    _, levelled = wekahar.WekaSMOTE().fit_resample(np.arange(24.0).reshape(12, 2), y)
    assert list(np.unique(levelled, return_counts=True)[1]) == [9, 1, 9]


def test_the_wisdm_arff(real):
    path = real / "wisdm_v1.1" / "WISDM_ar_v1.1_transformed.arff"
    result = wekahar.evaluate(
        wekahar.read(path, subject="user", ignore="UNIQUE_ID"), "J48", cv="windows"
    )
    assert (np.trace(result.confusion), result.windows) == (4599, 5418)
