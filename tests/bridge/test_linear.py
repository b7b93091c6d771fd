import numpy as np
import pytest
from scipy.special import softmax
from support import table_of, weka

from wekahar.bridge import linear


@pytest.mark.parametrize(("classes", "features"), [(2, 5), (18, 300)])
def test_weka_s_command_line_gives_the_arrays_probabilities(tmp_path, classes, features):
    random = np.random.default_rng(classes)
    scales = 10.0 ** random.integers(-4, 5, features)
    X = (random.normal(size=(60, features)) + 3) * scales
    X[:, 1], X[:, 2] = 0, 7
    X[0] *= 300  # Its exponentials overflow.
    weights = (random.normal(size=(features, classes)) / scales[:, None]).astype(np.float32)
    means = X[1:].mean(axis=0)
    bias = -means @ weights
    X[random.random(X.shape) < 0.1] = np.nan
    table = table_of(X, np.arange(60) % classes)
    table.to_arff(tmp_path / "a.arff")
    (model := tmp_path / "a.model").write_bytes(linear.to_weka(table.header, weights, bias, means))

    load = ("weka.classifiers.functions.Logistic", "-l", model, "-T", tmp_path / "a.arff")
    listing = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 12"
    lines = [line for line in weka(*load, "-classifications", listing).split() if line.count(",")]
    theirs = np.array([line.replace("*", "").split(",")[4:] for line in lines[1:]], float)
    ours = softmax(np.where(np.isnan(X), means, X) @ weights + bias, axis=1)
    assert np.allclose(theirs, ours, atol=1e-9, rtol=0)
    assert len(set(ours.argmax(axis=1))) > classes / 2
    printed = weka(*load)
    assert "Coefficients" in printed and f"f{features - 1} " in printed
