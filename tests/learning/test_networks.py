"""The contract that all three networks keep, on small made-up data."""

import pickle
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

pytest.importorskip("torch")

import torch

from wekahar.learning.networks import ConvNetwork, FirstNetwork, RevisedNetwork

every_network = pytest.mark.parametrize("network", [FirstNetwork, RevisedNetwork, ConvNetwork])


def examples(network: Any, n: int = 129, seed: int = 0) -> tuple[NDArray[Any], NDArray[Any]]:
    """Make noisy waves whose frequency gives the label, far from zero and from unit scale."""
    rng = np.random.default_rng(seed)
    y = np.resize([1, 4, 9], n)
    waves = np.sin(y[:, None, None] * np.arange(32) / 4) + rng.normal(0, 0.2, (n, 2, 32))
    X = 5000 + 300 * waves
    return (X if network is ConvNetwork else X.reshape(n, -1)), y


@every_network
def test_learns_labels_with_gaps_in_their_codes(network: Any) -> None:
    model = network(epochs=20).fit(*examples(network))
    X, y = examples(network, seed=1)

    assert model.classes_.tolist() == [1, 4, 9]
    assert model.score(X, y) > 0.95
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert len(model.loss_curve_) == 20
    assert model.loss_curve_[-1] < model.loss_curve_[0]


@every_network
def test_the_seed_decides_the_model(network: Any) -> None:
    X, y = examples(network)
    model = network(epochs=2, random_state=1)
    first = model.fit(X, y).predict_proba(X)

    assert np.array_equal(clone(model).fit(X, y).predict_proba(X), first)
    assert not np.array_equal(model.set_params(random_state=2).fit(X, y).predict_proba(X), first)


@every_network
def test_leaves_torch_as_it_was(network: Any) -> None:
    X, y = examples(network)
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    network(epochs=1).fit(X, y).predict(X)

    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


@every_network
def test_a_prediction_does_not_depend_on_other_windows(network: Any) -> None:
    X, y = examples(network)
    model = network(epochs=2).fit(X, y)

    np.testing.assert_allclose(model.predict_proba(X[:1]), model.predict_proba(X)[:1], atol=1e-5)


@every_network
def test_survives_pickling_with_named_labels(network: Any) -> None:
    X, y = examples(network)
    model = network(epochs=2).fit(X, np.where(y == 1, "sitting", "walking"))

    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


@every_network
@pytest.mark.parametrize("constant", [0.0, 9.81])
def test_a_constant_input_is_not_magnified(network: Any, constant: float) -> None:
    X, y = examples(network)
    X[:, 0] = constant
    model = network(epochs=2).fit(X, y)

    np.testing.assert_allclose(model.predict_proba(X + 1e-6), model.predict_proba(X), atol=1e-4)


@pytest.mark.parametrize("shape", [(2, 1, 8), (65, 3, 9), (10, 9, 204)])
def test_convolution_takes_any_channels_and_length(shape: tuple[int, int, int]) -> None:
    X = np.random.default_rng(0).normal(size=shape)
    probabilities = ConvNetwork(epochs=2).fit(X, np.arange(len(X)) % 2).predict_proba(X)

    assert probabilities.shape == (len(X), 2)
    assert np.isfinite(probabilities).all()


@every_network
def test_refuses_misuse(network: Any) -> None:
    X, y = examples(network)
    with pytest.raises(NotFittedError):
        network().predict(X)
    with pytest.raises(ValueError, match="needs X of shape"):
        network().fit(X[..., None], y)
    with pytest.raises(ValueError, match="epochs must be at least 1"):
        network(epochs=0).fit(X, y)


@pytest.mark.slow
@pytest.mark.parametrize("network", [FirstNetwork, RevisedNetwork])
def test_scikit_learn_s_checks(network: Any) -> None:
    """They pass only tables, so ConvNetwork, which shares this code but takes windows, has none."""
    results = check_estimator(network(epochs=15), on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
