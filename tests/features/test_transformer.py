import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import validate_data

import wekahar
from wekahar.features.transformer import WindowFeatures


@pytest.fixture(scope="module")
def table(study):
    return wekahar.extract(wekahar.read(study), features="motion", window="2s")


def test_it_gives_what_extract_gives(table):
    windows = table.over_windows(lambda block: block["acc"])
    step = WindowFeatures(rate=25).set_output(transform="pandas")
    for X in (windows, {"acc": windows}):
        frame = step.fit_transform(X)
        assert tuple(frame.columns) == table.features and np.array_equal(frame, table.X)


def test_it_serves_in_a_pipeline(table):
    steps = make_pipeline(WindowFeatures(rate=25), StandardScaler(), LogisticRegression())
    windows = table.over_windows(lambda block: block["acc"])
    scores = cross_val_score(steps, windows, table.y, groups=table.subjects, cv=GroupKFold(2))
    assert scores.min() > 0.95


@pytest.mark.parametrize(
    ("options", "shape", "message"),
    [
        ({"rate": None}, (4, 3, 50), "rate=50"),
        ({}, (4, 50, 3), "swapaxes"),
        ({}, (4, 150), r"\(windows, 3, samples\)"),
        ({"sensors": "acc,gyr"}, (4, 6, 50), "Did you mean gyro"),
        ({}, (4, 3, 60), "fitted on 60"),
    ],
)
def test_wrong_input_is_explained(options, shape, message):
    with pytest.raises(ValueError, match=message):
        WindowFeatures(**{"rate": 50} | options).fit(np.ones(shape)).transform(np.ones((4, 3, 50)))


class OnRows(WindowFeatures):
    """scikit-learn's checks make only rows, so here each row is repeated into a window."""

    def fit(self, X, y=None):
        return super().fit(np.tile(validate_data(self, X)[:, None], (1, 3, 2)))

    def transform(self, X):
        return super().transform(np.tile(validate_data(self, X, reset=False)[:, None], (1, 3, 2)))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        tags.input_tags.three_d_array = tags.input_tags.dict = False
        return tags


@parametrize_with_checks([OnRows("ulster27", rate=50)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
