"""exp3 under both protocols, against a serial script."""

import json
import sys
from pathlib import Path

import wekahar
from benchmarks.tools import WEKAHAR, check, command, say
from wekahar.studies.experiment import BUILT_IN

SCENARIOS = ["Self-care", "Cardio"]  # the first two of six


def against_a_script(scratch):
    wekahar.setup()
    experiment = (BUILT_IN / "exp3.toml").read_text().replace('"each"', json.dumps(SCENARIOS))
    (scratch / "exp3.toml").write_text(experiment)
    for data in ("demo", "demo-full"):
        table, files = (
            wekahar.extract(wekahar.read(data)),
            [scratch / f"{name}.arff" for name in SCENARIOS],
        )
        for path in files:
            wekahar.scenario_table(table, path.stem).to_arff(path)
        theirs, _, output = command(
            sys.executable, Path(__file__).with_name("weka_script.py"), *files
        )
        expected = dict(zip(SCENARIOS, json.loads(output), strict=True))
        say(f"{data}: the script, given the ARFF, takes {theirs:.1f} s")
        for flags in ([], ["--fast"]):
            run = ["run", scratch / "exp3.toml", "--data", data, "--out", scratch / "out"]
            ours, _, output = command(*WEKAHAR, *run, "--no-cache", "--json", *flags)
            moves = [
                abs(
                    round(cell["accuracy"] * len(table))
                    - expected[cell["scenario"]][
                        "{protocol} {selector} {classifier}".format(**cell)
                    ]
                )
                for cell in json.loads(output)
            ]
            check(len(moves) == 40 and max(moves) <= 0.005 * len(table) * len(flags), moves)
            agreement = f"within {max(moves):.0f} windows" if max(moves) else "identical"
            name = " ".join(["wekahar run", *flags])
            say(f"  {name}: {ours:.1f} s, {theirs / ours:.2f}x, {agreement}")
