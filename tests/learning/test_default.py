import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import blobs, python, table_of

import wekahar
from wekahar.errors import WekaharError
from wekahar.learning import regression
from wekahar.learning.default import DefaultClassifier
from wekahar.learning.linear import softmax
from wekahar.learning.metrics import calibration_error


@parametrize_with_checks([DefaultClassifier()])
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def test_its_core_is_scikit_learn_s_ridge_regression(monkeypatch):
    monkeypatch.setattr(regression, "DISCRIMINANT", 0)
    table, ridge = blobs(600, 20, 4), 2.0
    rows = regression.Rows(table.X, table.y, np.zeros(600, int), np.arange(600))
    ours = regression.fit(rows, ridge, steps=200)
    scores, penalty = ours.scores(table.X), ridge * 20 / regression.WIDE + 1 / 600
    theirs = LogisticRegression(alpha=penalty * 600, tol=1e-9).fit(scores.astype(float), table.y)
    assert softmax(ours.logits(scores)) == pytest.approx(theirs.predict_proba(scores), abs=3e-3)


def people_with_habits(seed=0, people=30, width=60):
    """Each person does each class in a way of their own, which a model can memorise."""
    random = np.random.default_rng(seed)
    who, y = np.repeat(np.arange(people), 120), np.tile(np.arange(4), 30 * people)
    classes, habits = random.normal(0, 0.3, (4, width)), random.normal(size=(people, 4, width))
    return table_of(
        classes[y] + habits[who, y] + random.normal(0, 0.3, (len(y), width)), y, who.astype(str)
    )


def test_confidence_is_set_on_new_people():
    table = people_with_habits(people=60)
    train, test = table.take(slice(0, 3600)), table.take(slice(3600, None))

    def gap(**groups):
        shares = DefaultClassifier().fit(train.X, train.y, **groups).predict_proba(test.X)
        return shares.max(axis=1).mean() - np.mean(shares.argmax(axis=1) == test.y)

    assert gap() > 0.12
    assert abs(gap(groups=train.subjects)) < 0.06


def test_calibration_error_by_hand():
    confidence, right = np.array([0.9, 0.9, 0.5, 0.5]), np.array([True, False, True, True])
    assert calibration_error(confidence, right) == pytest.approx((0.4 + 0.5) / 2)


def test_units_offsets_holes_and_constants_change_nothing():
    table = blobs(300)
    holed = table.X.copy()
    holed[::7, 0] = np.nan
    odd = np.column_stack([holed * 1e9 + 1e13, np.full(300, 0.1), np.full(300, np.nan)])
    plain, scaled = (DefaultClassifier().fit(X, table.y).predict_proba(X) for X in (holed, odd))
    assert scaled == pytest.approx(plain, abs=0.01)


def test_fitting_leaves_the_caller_s_array_alone():
    X = (table := blobs()).X.astype(np.float32)
    DefaultClassifier().fit(X, table.y)
    assert (table.X.astype(np.float32) == X).all()


@pytest.mark.slow
def test_results_are_the_same_for_any_jobs(study):
    first, second = (wekahar.evaluate(study, jobs=jobs, cache=False) for jobs in (1, 3))
    assert (first.probabilities == second.probabilities).all()
    assert first.probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.slow
def test_it_is_scored_trained_and_applied_with_no_jvm(study, tmp_path):
    code = f"""
import jpype, wekahar
wekahar.evaluate({str(study)!r}, cache=False)
wekahar.train({str(study)!r}).save("m")
print(len(wekahar.predict("m", {str(study)!r}).windows), jpype.isJVMStarted())
"""
    assert python(code, cwd=tmp_path).split() == ["108", "False"]


def test_its_options_are_checked():
    with pytest.raises(WekaharError, match="'ridge' parameter"):
        wekahar.evaluate(blobs(), "default ridge=-1")
