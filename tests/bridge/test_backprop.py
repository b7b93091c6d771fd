import numpy as np
import pytest
from scipy.special import expit

backprop = pytest.importorskip("wekahar.bridge.backprop")


def test_the_sigmoid_is_scipy_s_until_weka_s_saturates():
    totals = np.random.default_rng(0).uniform(-45, 45, 2000)
    found = [backprop._sigmoid(total) for total in totals]
    np.testing.assert_allclose(found, expit(totals), rtol=2e-14)
    ends = [backprop._sigmoid(total) for total in (-np.inf, -1e300, -45.1, 45.1, 1e300, np.inf)]
    assert ends == [0, 0, 0, 1, 1, 1]
    assert np.isnan(backprop._sigmoid(np.nan))


def by_matrices(features, labels, hidden, output, rates, momentum):
    hidden_change = output_change = 0
    for rate in rates:
        for row, label in zip(features, labels, strict=True):
            inputs = np.append(1, row)
            values = np.append(1, expit(hidden @ inputs))
            answers = expit(output @ values)
            errors = rate * (np.eye(len(output))[label] - answers) * answers * (1 - answers)
            blame = (errors @ output * values * (1 - values))[1:]
            output_change = np.outer(errors, values) + momentum * output_change
            hidden_change = np.outer(blame, inputs) + momentum * hidden_change
            hidden, output = hidden + hidden_change, output + output_change
    return hidden, output


@pytest.mark.parametrize("units", [1, 3, 4, 5, 9])
@pytest.mark.parametrize("classes", [2, 4, 5, 11])
def test_layers_of_any_size_learn_as_matrices_do(units, classes):
    random = np.random.default_rng(units * classes)
    rows = random.uniform(-1, 1, (20, 6)), random.integers(classes, size=20)
    weights = random.uniform(-1, 1, (units, 7)), random.uniform(-1, 1, (classes, units + 1))
    found = backprop.descend(*rows, *weights, rates=np.array([0.3, 0.1]), momentum=0.2)
    for ours, expected in zip(found, by_matrices(*rows, *weights, [0.3, 0.1], 0.2), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-13)
