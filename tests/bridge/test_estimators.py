import pickle

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from support import blobs

from wekahar import WekaClassifier, WekaSelector
from wekahar.bridge import fast
from wekahar.errors import OptionError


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
def test_the_fast_loop_gives_weka_s_network(options, compiled):
    table = blobs()
    table.X[3, 2] = np.nan
    models = [
        WekaClassifier("MultilayerPerceptron", f"-N 30 {options}", fast=f) for f in (False, True)
    ]
    assert fast.reproduces(models[1].scheme()) == compiled
    theirs, ours = (model.fit(table.X, table.y).predict_proba(table.X) for model in models)
    assert np.allclose(ours, theirs, atol=1e-9, rtol=0)
    assert np.array_equal(pickle.loads(pickle.dumps(models[1])).predict_proba(table.X), ours)
