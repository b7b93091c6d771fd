"""Each command and its Python call."""

import wekahar
from benchmarks.tools import WEKAHAR, best, command, say


def each(scratch):
    say(f"--help: {min(command(*WEKAHAR, '--help')[0] for _ in range(3)):.2f} s")
    out, model = scratch / "out.arff", scratch / "model"
    for data in ("demo", "demo-full"):
        calls = {
            "inspect": ([data], lambda data: str(wekahar.inspect(data))),
            "arff": (
                [data, "-o", out],
                lambda data: wekahar.extract(wekahar.read(data)).to_arff(out),
            ),
            "evaluate": (
                [data, "--classifier", "J48", "--no-cache"],
                lambda data: wekahar.evaluate(data, "J48", cache=False),
            ),
            "train": ([data, "-o", model], lambda data: wekahar.train(data).save(model)),
            "predict": (
                [model, data, "-o", out],
                lambda data: wekahar.predict(model, data).to_csv(out),
            ),
        }
        for name, (words, call) in calls.items():
            shell, peak, _ = command(*WEKAHAR, name, *words)
            inside, _ = best(lambda call=call, data=data: call(data), 2)
            say(f"{name} {data}: command {shell:.1f} s, {peak:.0f} MB; Python call {inside:.2f} s")
