"""MultilayerPerceptron with --fast, against Weka's own."""

import os

import numpy as np

import wekahar
from benchmarks.tools import best, check, real, say
from wekahar.evaluation.splits import split
from wekahar.studies import engine, experiment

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
    """Over every exp3 fold on WISDM 2019. Weka's other `exp` shows its own drift."""

    def run(**settings):
        settings |= {"data": real("wisdm-dataset"), "window": "10s", "classifier": NAME}
        outcome = engine.execute(experiment.load("exp3", settings))
        return {
            each.cell: (
                np.concatenate([fold.fitted.result["predicted"] for fold in each.folds]),
                accuracy,
            )
            for each, accuracy in zip(
                outcome.cells, outcome.results.results["accuracy"], strict=True
            )
        }

    def compare(name, other):
        same = np.concatenate([weka[cell][0] == labels for cell, (labels, _) in other.items()])
        moved = max(abs(weka[cell][1] - accuracy) for cell, (_, accuracy) in other.items())
        say(f"{name}: {same.mean():.3%} of labels agree; a cell moves by up to {moved:.4f}")

    weka = run()
    compare("--fast, all folds", run(fast=True))
    compare("--fast, held-out folds", run(fast=True, protocol="held-out"))
    os.environ["JAVA_TOOL_OPTIONS"] = "-XX:+UnlockDiagnosticVMOptions -XX:-UseLibmIntrinsic"
    compare("Weka's other exp, held-out folds", run(no_cache=True, protocol="held-out"))
    del os.environ["JAVA_TOOL_OPTIONS"]
