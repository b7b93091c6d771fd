from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import blobs, table_of

import wekahar
from wekahar.errors import WekaharError


def memorable():
    """A person's windows are near twins, so one neighbour wins by row, and many by person."""
    random = np.random.default_rng(3)
    who, y = np.repeat(np.arange(60), 6), np.tile([0, 0, 0, 1, 1, 1], 60)
    X = y[:, None] + random.normal(size=(60, 2, 2))[who, y] + random.normal(0, 0.01, (360, 2))
    return table_of(X, y, [f"s{n}" for n in who])


@pytest.mark.slow
@pytest.mark.parametrize(("name", "key"), [("IBk", "K"), ("KNeighborsClassifier", "n_neighbors")])
def test_the_choice_is_by_subject_and_is_recorded(name, key):
    result = wekahar.evaluate(memorable(), name, tune=f"{key}=1,61", folds=2)
    fixed = wekahar.evaluate(
        memorable(), "IBk -K 61" if key == "K" else f"{name} {key}=61", folds=2
    )
    assert result.to_dict()["tuned"] == [{key: "61"}] * 2
    assert result.predictions.equals(fixed.predictions)
    assert f"{key}=61; {key}=61" in str(result)


def test_no_test_subject_reaches_the_tuning(monkeypatch):
    """Every inner score, and not only the winner, is the same whatever the test subject holds."""
    from wekahar.evaluation import tuning

    table, scores, score = blobs(300), [], tuning.score
    monkeypatch.setattr(tuning, "score", lambda *a: scores.append(score(*a)) or scores[-1])
    own = table.subjects == "s3"
    changed = replace(table, X=np.where(own[:, None], 0, table.X), y=np.where(own, 0, table.y))
    for who in ("s3", "s4"):
        for data in (table, changed):
            wekahar.evaluate(data, "IBk", tune="K=1,5,9", test_subjects=who, standardise=True)
    seen = np.reshape(scores, (4, 3)).tolist()
    assert seen[0] == seen[1]
    assert seen[2] != seen[3]


@pytest.mark.slow
def test_a_model_keeps_its_choice(study):
    model = wekahar.train(study, "IBk", tune=["K=40,3"])
    assert (model.card.classifier, model.card.training["tuned"]) == ("IBk -K 3", {"K": "3"})


@pytest.mark.parametrize("cv", [None, 4, GroupKFold(3)])
def test_a_grid_search_gets_the_subjects_as_groups(cv):
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 61]}, cv=cv)
    table = memorable()
    table = table.take(np.random.default_rng(0).permutation(360))
    found, expected = (
        wekahar.evaluate(table, make_pipeline(StandardScaler(), each), cv="split", jobs=None)
        for each in (search, KNeighborsClassifier(61))
    )
    assert found.predictions.equals(expected.predictions)


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(("cv", "said"), [(KFold(2), True), (GroupKFold(2), False), (2, False)])
def test_a_search_that_is_told_to_split_by_row_is_called_out(caplog, cv, said):
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=cv)
    wekahar.evaluate(blobs(), make_pipeline(StandardScaler(), search), cv="split")
    assert ("GridSearchCV splits by row" in caplog.text) == said


def test_scikit_learn_s_own_tuner_is_called_out(caplog):
    wekahar.evaluate(blobs(), "RidgeClassifierCV", cv="split")
    assert "RidgeClassifierCV splits by row" in caplog.text


def test_weka_s_own_tuner_is_called_out(caplog):
    wekahar.evaluate(blobs(), "CVParameterSelection -W ZeroR", cv="split")
    assert "CVParameterSelection splits by row" in caplog.text


@pytest.mark.parametrize(
    ("classifier", "tune", "cause"),
    [
        ("IBk", "K", "Give an option and its values"),
        ("IBk", "Q=1,2", "Q"),
        ("IBk", ["K=1", "K=2"], "twice"),
        ("SVC", "C=1,-1", "'C' parameter"),
        ("SVC", [f"{key}={','.join('123456789')}" for key in ("C", "gamma", "tol")], "limit"),
    ],
)
def test_bad_tuning_is_refused_before_any_training(fresh_cache, classifier, tune, cause):
    with pytest.raises(WekaharError, match=cause):
        wekahar.evaluate(blobs(), classifier, tune=tune)
    assert not list(fresh_cache.glob("*.npz"))
