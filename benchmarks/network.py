"""MultilayerPerceptron with --fast, against Weka's own."""

import os

import numpy as np

import wekahar
from benchmarks.tools import best, check, real, say
from wekahar.evaluation.splits import split

NAME = "MultilayerPerceptron"


def speed(scratch):
    """On one core: a training fold of each scenario and selector, so every shape of exp3."""
    for data in ("demo", "demo-full"):
        whole, times, same = wekahar.extract(wekahar.read(data)), [], []
        wekahar.WekaClassifier(NAME, fast=True).fit(whole.X[:300], whole.y[:300])  # compiles
        for scenario in whole.origin.scenarios:
            for selector in ("consistency", "cfs"):
                table = wekahar.scenario_table(whole, scenario)
                X = wekahar.WekaSelector(selector).fit_transform(table.X, table.y)
                train, test = split(table, "windows")[0]
                (theirs, weka), (ours, fast) = (
                    best(lambda model=model, rows=X[train], y=table.y[train]: model.fit(rows, y), 1)
                    for model in (wekahar.WekaClassifier(NAME, fast=flag) for flag in (False, True))
                )
                times.append((theirs, ours, X.shape[1]))
                same += list(weka.predict(X[test]) == fast.predict(X[test]))
        theirs, ours, widths = np.array(times).T
        check(np.mean(same) >= 0.99, np.mean(same))
        say(
            f"{data}, {widths.min():.0f} to {widths.max():.0f} features: "
            f"Weka {theirs.sum():.1f} s, "
            f"--fast {ours.sum():.2f} s, {theirs.sum() / ours.sum():.1f}x (each "
            f"{(theirs / ours).min():.1f}x to {(theirs / ours).max():.1f}x); "
            f"{np.mean(same):.2%} agree"
        )


def agreement(scratch):
    """Over exp3's held-out folds on WISDM 2019. Weka's other `exp` shows its own drift."""

    def run(**options):
        options |= {"window": "10s", "classifier": NAME, "protocol": "held-out"}
        return wekahar.run("exp3", real("wisdm-dataset"), **options)

    def compare(name, other):
        theirs, ours = (study.predictions["predicted"].astype(str) for study in (weka, other))
        same, moved = theirs == ours, (weka.results["accuracy"] - other.results["accuracy"]).abs()
        say(f"{name}: {same.mean():.3%} of labels agree; a cell moves by up to {moved.max():.4f}")

    weka = run()
    compare("--fast", run(fast=True))
    os.environ["JAVA_TOOL_OPTIONS"] = "-XX:+UnlockDiagnosticVMOptions -XX:-UseLibmIntrinsic"
    compare("Weka's other exp", run(cache=False))
    del os.environ["JAVA_TOOL_OPTIONS"]
