"""All of exp3 under both protocols, against a serial script."""

import json
import sys
from pathlib import Path

import wekahar
from benchmarks.tools import WEKAHAR, check, command, say


def against_a_script(scratch):
    wekahar.setup()
    for data in ("demo", "demo-full"):
        table = wekahar.extract(wekahar.read(data))
        paths = {name: scratch / f"{name}.arff" for name in table.origin.scenarios}
        for name, path in paths.items():
            wekahar.scenario_table(table, name).to_arff(path)
        script = Path(__file__).with_name("weka_script.py")
        theirs, _, output = command(sys.executable, script, *paths.values())
        expected = dict(zip(paths, json.loads(output), strict=True))
        say(f"{data}, {len(paths)} scenarios: the script, given the ARFF, takes {theirs:.1f} s")
        for flags in ([], ["--fast"]):
            run = ["run", "exp3", "--data", data, "--out", scratch / "out", "--no-cache", "--json"]
            ours, _, output = command(*WEKAHAR, *run, *flags)
            moves = [
                abs(
                    round(cell["accuracy"] * len(table))
                    - expected[cell["scenario"]][
                        "{protocol} {selector} {classifier}".format(**cell)
                    ]
                )
                for cell in json.loads(output)
            ]
            check(len(moves) == 20 * len(paths), "the number of cells")
            agreement = f"within {max(moves):.0f} windows" if max(moves) else "identical"
            say(
                f"  {' '.join(['wekahar run', *flags])}: "
                f"{ours:.1f} s, {theirs / ours:.2f}x, {agreement}"
            )
            check(max(moves) <= 0.005 * len(table) * len(flags), moves)
