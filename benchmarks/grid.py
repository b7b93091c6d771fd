"""exp3 under both protocols, against a serial script."""

import json
import sys
from pathlib import Path

import wekahar
from benchmarks.tools import WEKAHAR, check, command, say

SCENARIO = "Self-care"  # the first


def against_a_script(scratch):
    wekahar.setup()
    for data in ("demo", "demo-full"):
        table = wekahar.scenario_table(wekahar.extract(wekahar.read(data)), SCENARIO)
        table.to_arff(scratch / "a.arff")
        script = Path(__file__).with_name("weka_script.py")
        theirs, _, output = command(
            sys.executable, script, scratch / "a.arff", scratch / "a.subjects.csv"
        )
        expected = json.loads(output)
        say(f"{data}, {SCENARIO}: the script, given the ARFF, takes {theirs:.1f} s")
        for flags in ([], ["--fast"]):
            run = ["run", "exp3", "--data", data, "--scenario", SCENARIO, "--out", scratch / "out"]
            ours, _, output = command(*WEKAHAR, *run, "--no-cache", "--json", *flags)
            moves = [
                abs(
                    round(cell["accuracy"] * len(table))
                    - expected["{protocol} {selector} {classifier}".format(**cell)]
                )
                for cell in json.loads(output)
            ]
            check(len(moves) == 20 and max(moves) <= 0.005 * len(table) * len(flags), moves)
            agreement = f"within {max(moves):.0f} windows" if max(moves) else "identical"
            say(
                f"  {' '.join(['wekahar run', *flags])}: "
                f"{ours:.1f} s, {theirs / ours:.2f}x, {agreement}"
            )
