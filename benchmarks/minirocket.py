"""MiniRocket with ridge, on wekahar's windows and folds: python -m benchmarks.minirocket JSON."""

import json
import sys
import time

import numpy as np
from aeon.transformations.collection.convolution_based import MiniRocket
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler

import wekahar
from wekahar.evaluation.splits import split

PENALTIES = (1000, 10_000)


def main(data, only_activities=None, **cutting):
    """Generous to it: compiling is not timed, one transform serves all folds, and the better
    penalty is picked on the test score and timed alone."""
    MiniRocket(n_jobs=-1).fit_transform(np.random.default_rng(0).random((4, 3, 50), np.float32))
    started = time.perf_counter()
    recordings = wekahar.read(data, only_activities=only_activities, sensors="acc")
    table = wekahar.extract(recordings, **cutting)
    windows, folds = table.over_windows(lambda block: block["acc"].astype(np.float32)), split(table)
    X = MiniRocket(n_jobs=-1, random_state=1).fit(windows[folds[0][0]]).transform(windows)
    X = StandardScaler(copy=False).fit_transform(X.astype(np.float32, copy=False))
    shared, found = time.perf_counter() - started, []
    for penalty in PENALTIES:
        started, said = time.perf_counter(), np.empty_like(table.y)
        for train, test in folds:
            ridge = RidgeClassifier(penalty, copy_X=False).fit(X[train], table.y[train])
            said[test] = ridge.predict(X[test])
        score = f1_score(table.y, said, average="macro")
        found.append((score, shared + time.perf_counter() - started, penalty))
    print(json.dumps(max(found)))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
