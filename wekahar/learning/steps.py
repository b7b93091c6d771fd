"""What is fitted inside a fold, as a worker does it: arrays in, arrays out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import make_column_transformer
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.model_selection._search import BaseSearchCV
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from wekahar.bridge import selectors
from wekahar.bridge.estimators import WekaSelector, WekaSMOTE
from wekahar.errors import DataError, listing
from wekahar.header import Floats, Header, Ints
from wekahar.learning.learners import Learner
from wekahar.learning.regression import Rows

Arrays = dict[str, NDArray[Any]]
OWN_SELECTORS = ("none", "spread")


def resolve_selector(select: str | None) -> str:
    """Check a selector, spell it one way, and fetch its add-on if it needs one."""
    text = (select or "none").strip()
    return text.casefold() if text.casefold() in OWN_SELECTORS else selectors.normalise(text)


def spread(X: Floats) -> Ints:
    """The columns that do not have over 85% of their values in one of 20 equal bands.

    The bands run from −1 to 1 in a table that keeps to that range, else over each column's own.
    """
    bounds = (-1, 1) if np.nanmax(np.abs(X)) <= 1 else None
    columns = [column[~np.isnan(column)] for column in X.T]
    return np.flatnonzero([np.histogram(c, 20, bounds)[0].max() <= 0.85 * len(c) for c in columns])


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
    return {"columns": columns, "X": X[given:].copy(), "y": y[given:]}


def fit_predict(
    learner: Learner,
    header: Header,
    rows: Rows,
    test: Floats,
    standardise: bool,
    seed: int,
    keep_model: bool,
) -> Arrays:
    """Train, and give the test rows' labels and probabilities. Their true labels never come here.

    A learner that has no probabilities gives NaN for them.
    """
    found: Arrays = {}
    X = rows.X
    if standardise and not learner.can.raw_windows:
        found["offsets"], found["divisors"] = _standardising(header, X)
        X, test = ((each - found["offsets"]) / found["divisors"] for each in (X, test))
    if header.nominal and not learner.can.nominal:
        nominal = [j for j, name in enumerate(header.features) if name in header.nominal]
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        coding = make_column_transformer((encoder, nominal), remainder="passthrough")
        X, test = coding.fit_transform(X), coding.transform(test)
    model = learner.build(header, seed)
    try:
        _fit(learner, model, X, rows, seed)
        if len(test):
            found |= _predict(learner, model, test, len(header.labels))
    except ValueError as error:
        if "NaN" in str(error):
            raise _cannot_take_missing(learner, header, rows.X) from None
        raise
    if keep_model and learner.can.people:
        found |= vars(model.linear_) | {"classes": model.classes_}
    elif keep_model:
        found["weka"] = np.frombuffer(model.to_bytes(), np.uint8)
    return found | {"losses": np.array(getattr(model, "loss_curve_", ()), float)}


def _standardising(header: Header, X: Floats) -> tuple[Floats, Floats]:
    """What to take from each column, and to divide it by. A nominal one stays as it is."""
    numeric = np.array([name not in header.nominal for name in header.features], bool)
    offsets, divisors = np.zeros(len(numeric)), np.ones(len(numeric))
    if numeric.any():
        scaler = StandardScaler().fit(X[:, numeric])
        offsets[numeric], divisors[numeric] = scaler.mean_, scaler.scale_
    return offsets, divisors


def _fit(learner: Learner, model: Any, X: Floats, rows: Rows, seed: int) -> None:
    if learner.can.people:
        model.fit(X, rows.y, groups=rows.people, sources=rows.sources)
        return
    search = model.steps[-1][1] if hasattr(model, "steps") else model
    people = np.unique(rows.people[rows.people >= 0])
    if isinstance(search, BaseSearchCV) and len(people) > 1:
        search.cv = _by_person(search.cv, rows, len(people), seed)
    model.fit(X, rows.y)


def _by_person(cv: Any, rows: Rows, people: int, seed: int) -> Any:
    """A search's folds, with the people as groups. SMOTE's rows blend people, and stay out."""
    if cv is None or isinstance(cv, int):
        cv = StratifiedGroupKFold(min(cv or 5, people), shuffle=True, random_state=seed)
    if not hasattr(cv, "split"):
        return cv
    real = np.flatnonzero(rows.people >= 0)
    return [(real[a], real[b]) for a, b in cv.split(real, rows.y[real], rows.people[real])]


def _predict(learner: Learner, model: Any, test: Floats, classes: int) -> Arrays:
    shares = np.full((len(test), classes), np.nan)
    if hasattr(model, "predict_proba"):
        shares[:] = 0
        shares[:, model.classes_] = model.predict_proba(test)
    predicted = shares.argmax(axis=1) if learner.can.probabilities else model.predict(test)
    return {"predicted": predicted.astype(np.int32), "shares": shares}


def _cannot_take_missing(learner: Learner, header: Header, X: Floats) -> DataError:
    holed = [
        name for name, column in zip(header.features, X.T, strict=True) if np.isnan(column).any()
    ]
    where = f"the column {listing(holed, 5)} has some" if holed else "the test rows have some"
    return DataError(
        f"{learner.name} cannot take missing values, and {where}. Pass --ignore for such a "
        "column, or choose a classifier that can, such as J48 or the default."
    )
