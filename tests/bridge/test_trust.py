"""A received file is only data. Each route sets a Java property or writes in tmp_path."""

import json
import pickle
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import jpype
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.discovery import all_estimators
from support import blobs

import wekahar
from wekahar import WekaClassifier, WekaharError
from wekahar.bridge import admitted, loading, options, schemes, selectors, trust
from wekahar.bridge.instances import to_instances
from wekahar.bridge.jvm import java
from wekahar.bridge.trust import Untrusted
from wekahar.bridge.words import join

TABLE = blobs(40, 3, 2)
X = np.abs(TABLE.X) + TABLE.y[:, None]
MARK = "wekahar.test.marker"
SET = f"java('java.lang.System','String setProperty(String,String)','{MARK}','set')"
SUBSET = join(["SubsetByExpression", "-F", "-E", f"not('x' is {SET})"])
ACTING = join(["FilteredClassifier", "-F", SUBSET])


@pytest.fixture
def marked():
    """Whether the marker was set since the last look."""
    java("java.lang.System").clearProperty(MARK)
    return lambda: java("java.lang.System").clearProperty(MARK) is not None


def trained(text):
    name, _, rest = text.partition(" ")
    return WekaClassifier(name, rest, header=TABLE.header).fit(X, TABLE.y)


def saved(scheme):
    return schemes.serialise(scheme, to_instances(TABLE.header, np.empty((0, 0)), None))


def ordinary():
    """A classifier around every admitted scheme."""
    kinds = admitted.SCHEMES
    numeric = "GaussianProcesses|LinearRegression|SMOreg|AdditiveRegression|M5"
    special = {
        "CostSensitiveClassifier": '-cost-matrix "[0 1; 2.5 0]" -W J48',
        "CVParameterSelection": '-P "K 1 3 2" -X 2 -W IBk',
        "MultiClassClassifierUpdateable": "-W NaiveBayesUpdateable",
        "MultilayerPerceptron": "-N 5",
        "RandomForest": "-I 3 -O -store-out-of-bag-predictions",
        "Stacking": "-B J48 -B IBk -M weka.classifiers.functions.Logistic",
        "Vote": '-B J48 -B "IBk -K 3"',
    }
    for name in kinds["classifier"]:
        if re.search(numeric, name):
            yield f"ClassificationViaRegression -W {name}"
        else:
            yield f"{name} {special.get(name.rpartition('.')[2], '')}".strip()
    for name in kinds["filter"]:
        if not name.endswith(("MakeIndicator", "ClassOrder")):  # They would change the class.
            yield f"FilteredClassifier -F {name}"
    for name in kinds["evaluator"]:
        search = "GreedyStepwise" if "Subset" in name else "Ranker"
        yield f"AttributeSelectedClassifier -E {name} -S {search}"
    yield from (f"SMO -M -K {name}" for name in kinds["kernel"])
    yield from (f"IBk -A {name}" for name in kinds["neighbour search"])
    yield from (f'IBk -X -K 5 -A "LinearNNSearch -A {name}"' for name in kinds["distance"])
    yield from (f"BayesNet -Q {name}" for name in kinds["network search"])
    yield from ("NaiveBayes -K", "NaiveBayes -D", "DecisionTable -I -X 2", "knn -W 9")
    yield "AttributeSelectedClassifier -W RandomForest -- -I 2 -S 5"
    yield "MultiClassClassifier -M 3 -P -W weka.classifiers.functions.Logistic -- -R 10 -C -M 30"


@pytest.mark.slow
def test_every_ordinary_scheme_is_admitted_as_text_and_as_a_trained_model():
    for text in ordinary():
        trust.check_classifier(text)
        trust.check_classifier(options.full(text))
        content = trained(text).to_bytes()
        opened = WekaClassifier.from_bytes(content, TABLE.header, scheme=text)
        assert np.array_equal(opened.predict_proba(X), trained(text).predict_proba(X)), text


def test_the_list_knows_every_property_that_takes_a_scheme_or_a_file():
    """So that a new Weka, or a new entry, cannot bring in an option that nobody has read about."""
    read_about = {  # beyond one property for each entry in HEIRS and NESTED
        "ClassConditionalProbabilities": 2,  # set by programs only
        "CostSensitiveClassifier": 2,
        "CVParameterSelection": 1,
        "PartitionedMultiFilter": 1,  # its ranges
        "RandomForest": 1,  # always RandomTree
        "Vote": 1,
    }
    for name in (name for kind in admitted.SCHEMES.values() for name in kind):
        short = name.rpartition(".")[2]
        about = java("java.beans.Introspector").getBeanInfo(java(name))
        kinds = [
            each.getPropertyType().getSimpleName()
            for each in about.getPropertyDescriptors()
            if each.getReadMethod() and each.getWriteMethod()
        ]
        found = [kind for kind in kinds if not re.match("[a-z]|String|SelectedTag|Instances", kind)]
        known = len(admitted.NESTED.get(short, ())) + (short in admitted.HEIRS)
        assert len(found) == known + read_about.get(short, 0), (name, found)


@pytest.mark.parametrize(
    "text",
    [
        ACTING,
        "FilteredClassifier -F AddExpression",
        "FilteredClassifier -F thExpression",  # Weka takes any end of a name.
        "FilteredClassifier -F SMO",
        "FilteredClassifier -F NumericTransform",
        'FilteredClassifier -F "StringToWordVector -dictionary x"',
        'FilteredClassifier -F "MultiFilter -F Normalize -F \\"KernelFilter\\""',
        "FilteredClassifier\t-F\x1fAddCluster",
        "FilteredClassifier -S -- -F AddExpression",
        "Bagging -W FilteredClassifier -S -- -- -F AddExpression",
        "Bagging -W J48 -W FilteredClassifier -- -F AddExpression",
        "Bagging -W AdaBoostM1 -- -W FilteredClassifier -- -F MathExpression",
        "IterativeClassifierOptimizer -- -W InputMappedClassifier",
        "RandomizableFilteredClassifier -- -A FilteredNeighbourSearch",
        'knn -A "LinearNNSearch -A FilteredDistance"',
        "SMO -K PrecomputedKernelMatrixKernel",
        "SMO -calibrator SerializedClassifier",
        'Stacking -M "Vote -P x"',
        'AttributeSelectedClassifier -E "WrapperSubsetEval -B Vote -- -P x"',
        'CVParameterSelection -P "P 1 2 2" -W Vote',
        "BayesNet -B x",
        "BayesNet -Q HillClimber -- -X x",
        "BayesNet -Q FromFile",
        "BayesNet -Q K2 -- -E MultiNomialBMAEstimator",
        "CostSensitiveClassifier",
        'CostSensitiveClassifier -cost-matrix "[0 1; 1 0]" -C x',
        'CostSensitiveClassifier -cost-matrix "[0 a1; 1 0]"',
        "mlp -G",
        "weka.classifiers.misc.SerializedClassifier",
        "weka.Run",
        "ADTree",
        "SelfTrainingClassifier",
        "os.system",
        "Bagging" + " -W Bagging --" * 2000,
    ],
    ids=lambda text: text[:60],
)
def test_text_that_is_refused(text):
    with pytest.raises(Untrusted, match="--trust"):
        trust.check_classifier(text)


def test_python_learners_and_selectors():
    for text in ("SVC C=10 tol=1e-3", "sklearn.svm.SVC", "ConvNetwork"):
        trust.check_classifier(text, own=["ConvNetwork"])
    assert len(set(admitted.SCIKIT_LEARN.split()) - set(dict(all_estimators("classifier")))) <= 1
    with pytest.raises(Untrusted, match="Did you mean RandomForest"):
        trust.check_classifier("RandomForrest")
    for text in ("none", "spread", "consistency", "infogain:5", selectors.full("wrapper -B J48")):
        trust.check_selector(text)
    for text in ("ClassifierSubsetEval -H x", "cfs / GeneticSearch", "wrapper -B Vote -- -P x"):
        with pytest.raises(Untrusted):
            trust.check_selector(text)


def test_one_s_own_estimator_needs_no_trust(marked):
    model = trained(ACTING)
    assert marked()
    assert pickle.loads(pickle.dumps(model)).predict(X).tolist() == model.predict(X).tolist()
    assert clone(model).fit(X, TABLE.y).score(X, TABLE.y) > 0.5


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Vote", "-P x"),
        ("CostSensitiveClassifier", '-cost-matrix "[0 a1; 1 0]"'),
        ("CostSensitiveClassifier", ""),
        ("CostSensitiveClassifier", "-C x"),
        ("BayesNet", "-Q local.HillClimber -- -X x"),
        ("CVParameterSelection", '-P "P 1 2 2" -W Vote'),
    ],
)
def test_admitted_classes_in_a_state_that_acts(name, text):
    """LWL trains its classifier as it predicts."""
    holder = trained("LWL").model_.jobject
    holder.setClassifier(schemes.create("weka.classifiers.Classifier", name, text))
    with pytest.raises(Untrusted):
        loading.read(saved(holder), trust=False)
    assert name in str(loading.read(saved(holder), trust=True)[0].getClassifier().getClass())


def test_a_class_in_the_header_s_place_is_checked_too():
    content = schemes.serialise(trained("J48").model_.jobject, java("java.net.URI")("a:b"))
    with pytest.raises(Untrusted, match="java.net.URI"):
        loading.read(content, trust=False)
    with pytest.raises(WekaharError, match="no header"):
        loading.read(
            schemes.serialise(trained("J48").model_.jobject, jpype.JString("")), trust=False
        )


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize(
    ("header", "scheme", "cause"),
    [
        ({"labels": ("c1", "c0")}, "Bagging -W J48", "labels: where the card has c1, c0"),
        ({"labels": ("c0", "c1", "c2")}, "Bagging -W J48", "labels: where the card has c2"),
        ({"features": ("f0", "f2", "f1")}, "Bagging -W J48", "features: where the card has f2"),
        ({}, "J48", "classifier"),
        ({}, "Bagging -W IBk", "classifier"),
    ],
)
def test_a_card_that_disagrees_with_its_model(header, scheme, cause, trusted):
    content, header = trained("Bagging -W J48").to_bytes(), replace(TABLE.header, **header)
    with pytest.raises(WekaharError, match=f"disagree on the {cause}"):
        WekaClassifier.from_bytes(content, header, scheme=scheme, trust=trusted)


@pytest.mark.parametrize("trusted", [False, True])
def test_a_missing_package_is_not_called_damage(trusted):
    content = trained("ZeroR").to_bytes().replace(b"rules.ZeroR", b"rules.NullR")
    with pytest.raises(WekaharError, match="rules.NullR, which is not installed.*wekahar setup"):
        WekaClassifier.from_bytes(content, TABLE.header, trust=trusted)


def test_any_damage_to_a_model_is_our_error():
    content, random = trained("Vote -B J48 -B SMO").to_bytes(), np.random.default_rng(1)
    refused = 0
    for at in random.integers(len(content), size=150):
        try:
            WekaClassifier.from_bytes(content[:at] + b"p" + content[at + 1 :], TABLE.header)
        except WekaharError:
            refused += 1
    assert refused > 30


@pytest.mark.slow
@pytest.mark.parametrize("claim", [ACTING, "J48"], ids=["honest", "disguised"])
def test_a_received_model_does_not_act(study, tmp_path, marked, claim):
    wekahar.train(study, ACTING).save(tmp_path / "own")
    with (
        zipfile.ZipFile(tmp_path / "own") as old,
        zipfile.ZipFile(path := tmp_path / "m", "w") as new,
    ):
        for name in old.namelist():
            content = old.read(name)
            if name == "recipe.json":
                content = json.dumps(json.loads(content) | {"classifier": claim})
            new.writestr(name, content)
    marked()
    for call in (
        lambda: wekahar.load_model(path),
        lambda: wekahar.predict(path, study),
        lambda: wekahar.export_model(path, tmp_path / "out.model"),
    ):
        with pytest.raises(WekaharError, match="--trust"):
            call()
    assert not marked() and not (tmp_path / "out.model").exists()
    wekahar.predict(tmp_path / "own", study, trust=True)
    assert marked()


@pytest.mark.slow
@pytest.mark.parametrize("key", ["classifier", "select", "tune", "dictionary"])
def test_a_received_experiment_does_not_act(study, tmp_path, key):
    """The marker is a file, since the folds may run in other processes."""
    marker = Path(tmp_path, "marker")
    writing = join(
        ["weka.filters.unsupervised.attribute.StringToWordVector", "-dictionary", str(marker)]
    )
    settings = {
        "classifier": {"classifier": ACTING},
        "dictionary": {"classifier": ["J48", join(["FilteredClassifier", "-F", writing])]},
        "select": {
            "classifier": "J48",
            "select": join(["wrapper", "-B", "FilteredClassifier", "--", "-F", writing]),
        },
        "tune": {"classifier": "FilteredClassifier", "tune": f"F=AllFilter,{writing}"},
    }[key]
    lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items()]
    (path := tmp_path / "received.toml").write_text("\n".join(["folds = 2", *lines]))
    with pytest.raises(WekaharError, match="--trust"):
        wekahar.run(path, study)
    assert not marker.exists()
    if key == "dictionary":
        wekahar.run(path, study, trust=True, cache=False)
        assert marker.exists()
