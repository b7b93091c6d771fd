import pickle

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from support import blobs

from wekahar import WekaClassifier, WekaSelector, WekaSMOTE, evaluate
from wekahar.errors import OptionError
from wekahar.evaluation import schedule


def test_a_pipeline_searches_and_pickles():
    table = blobs()
    y = np.array(table.labels)[table.y]
    pipeline = make_pipeline(WekaSelector("cfs"), WekaClassifier("IBk"))
    search = GridSearchCV(pipeline, {"wekaclassifier__options": ["-K 1", "-K 5"]}, cv=3).fit(
        table.X, y
    )
    assert search.best_score_ > 0.7
    assert np.array_equal(
        pickle.loads(pickle.dumps(search)).predict(table.X), search.predict(table.X)
    )


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("J48", "-nonsense", "nonsense"),
        ("weka.No", "", "weka.No"),
        ("LinearRegression", "", "label"),
    ],
)
def test_bad_schemes(name, options, cause):
    with pytest.raises(OptionError, match=cause):
        WekaClassifier(name, options).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    ("options", "compiled"),
    [("", True), ("-L 0.1 -M 0.5 -H 3 -S 4 -D", True), ("-H 3,3", False), ("-V 20", False)],
)
def test_the_fast_loop_gives_weka_s_network(options, compiled, monkeypatch):
    backprop = pytest.importorskip("wekahar.bridge.backprop")
    table = blobs()
    table.X[3, 2] = np.nan

    def fit(fast):
        model = WekaClassifier("MultilayerPerceptron", f"-N 30 {options}", fast=fast)
        return model.fit(table.X, table.y)

    theirs, ours = fit(False).predict_proba(table.X), fit(True).predict_proba(table.X)
    assert np.allclose(ours, theirs, atol=1e-9, rtol=0)
    assert np.array_equal(pickle.loads(pickle.dumps(fit(True))).predict_proba(table.X), ours)
    # With a loop that forgets all, every class is as likely as another, unless Weka did the work.
    monkeypatch.setattr(backprop, "descend", forgetful)
    assert np.allclose(fit(True).predict_proba(table.X), 1 / 3) == compiled


def forgetful(features, labels, hidden, output, **_):
    return hidden * 0, output * 0


def test_fast_reaches_the_loop_from_evaluate(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("wekahar.bridge.backprop"), "descend", forgetful)
    monkeypatch.setattr(schedule, "INLINE_SECONDS", np.inf)
    slow, fast = (evaluate(blobs(), "mlp -N 30", fast=f, cache=False) for f in (False, True))
    assert fast.accuracy < 0.5 < slow.accuracy


@pytest.mark.parametrize(
    "estimator",
    [
        WekaClassifier(),
        WekaClassifier("Logistic"),
        WekaSelector(),
        WekaSelector("infogain:2"),
        WekaSMOTE(),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_s_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
