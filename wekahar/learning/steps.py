"""What a worker does with a fold: arrays in, arrays out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from wekahar.bridge.estimators import WekaSelector, WekaSMOTE
from wekahar.header import Floats, Header, Ints
from wekahar.learning.learners import Learner, spread

Arrays = dict[str, NDArray[Any]]


def prepare(header: Header, X: Floats, y: Ints, selector: str, smote: bool, seed: int) -> Arrays:
    """SMOTE, then selection, on training rows: the synthetic rows, and the chosen columns."""
    given = len(y)
    if smote:
        X, y = WekaSMOTE(seed=seed, header=header).fit_resample(X, y)
    if selector == "none":
        columns = np.arange(X.shape[1])
    elif selector == "spread":
        columns = spread(X)
    else:
        columns = WekaSelector(selector, header=header).fit(X, y).get_support(indices=True)
    return {"columns": columns, "X": X[given:], "y": y[given:]}


def fit_predict(
    learner: Learner, header: Header, X: Floats, y: Ints, test: Floats, standardise: bool, seed: int
) -> Arrays:
    """Train, and label the test rows. Their true labels never come here."""
    nominal = [j for j, name in enumerate(header.features) if name in header.nominal]
    if X.ndim == 2 and standardise:
        numeric = np.setdiff1d(np.arange(X.shape[1]), nominal)
        scaler, X, test = StandardScaler(), X.copy(), test.copy()
        X[:, numeric] = scaler.fit_transform(X[:, numeric])
        test[:, numeric] = scaler.transform(test[:, numeric])
    if nominal and learner.family != "weka":
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        coding = make_column_transformer((encoder, nominal), remainder="passthrough")
        X, test = coding.fit_transform(X), coding.transform(test)
    model = learner.build(header, seed).fit(X, y)
    if learner.family in ("weka", "network"):
        distribution = model.predict_proba(test)
        predicted, confidence = (
            model.classes_[distribution.argmax(axis=1)],
            distribution.max(axis=1),
        )
    else:
        predicted, confidence = model.predict(test), np.full(len(test), np.nan)
        if hasattr(model, "predict_proba"):
            confidence = model.predict_proba(test).max(axis=1)
    losses = np.array(getattr(model, "loss_curve_", ()), float)
    return {"predicted": predicted.astype(np.int32), "confidence": confidence, "losses": losses}


def fit_save(learner: Learner, header: Header, X: Floats, y: Ints) -> Arrays:
    """Train a Weka model, and return its file."""
    return {"model": np.frombuffer(learner.build(header, 1).fit(X, y).to_bytes(), np.uint8)}
