"""Each command and its Python call, on a small data set and a large one."""

import os
from functools import partial

import wekahar
from benchmarks.tools import WEKAHAR, best, command, real, say
from wekahar.studies.run import report


def _calls(data, scratch):
    """Each command's words, and the call that does the same."""
    model, page, results = scratch / "model", scratch / "page.html", scratch / "results"
    table, labels, other = scratch / "out.arff", scratch / "out.csv", scratch / "other.model"
    person = wekahar.read(data).subjects[0]
    return {
        "inspect": ([data], lambda: str(wekahar.inspect(data))),
        "inspect --html": ([page, data], lambda: wekahar.inspect(data).to_html(page)),
        "arff": ([data, "-o", table], lambda: wekahar.extract(wekahar.read(data)).to_arff(table)),
        "evaluate": ([data, "--no-cache"], lambda: str(wekahar.evaluate(data, cache=False))),
        "evaluate --html": (
            [page, data, "--no-cache"],
            lambda: wekahar.explain(wekahar.evaluate(data, cache=False), page),
        ),
        "evaluate --classifier J48": (
            [data, "--no-cache"],
            lambda: str(wekahar.evaluate(data, "J48", cache=False)),
        ),
        "train": ([data, "-o", model], lambda: wekahar.train(data).save(model)),
        "predict": (
            [model, data, "-o", labels],
            lambda: wekahar.predict(model, data).to_csv(labels),
        ),
        "adapt": (
            [model, data, "--only-subjects", person, "-o", scratch / "own"],
            lambda: wekahar.adapt(model, data, only_subjects=person).save(scratch / "own"),
        ),
        "export": (
            [model, data, "-o", other],
            lambda: wekahar.export_model(model, data=data, path=other),
        ),
        "run exp1 --classifier J48": (
            ["--data", data, "--out", results, "--no-cache"],
            lambda: wekahar.run("exp1", data, classifier="J48", out=results, cache=False),
        ),
        "report": ([results], partial(report, results)),
    }


def each(scratch):
    say(f"--help: {min(command(*WEKAHAR, '--help')[0] for _ in range(3)):.2f} s")
    large = real("har70plus") if "WEKAHAR_TEST_DATA" in os.environ else "demo-full"
    for data in ("demo-phone", large):
        say(os.path.basename(data))
        for name, (words, call) in _calls(data, scratch).items():
            shell, peak, _ = command(*WEKAHAR, *name.split(), *words)
            inside, _ = best(call, 2 if data == "demo-phone" else 1)
            say(f"  {name}: command {shell:.1f} s, {peak:.0f} MB; Python call {inside:.2f} s")
