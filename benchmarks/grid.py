"""The built-in studies: exp3 against a serial script, and the others against exp3."""

import json
import sys
from pathlib import Path

import wekahar
from benchmarks.tools import WEKAHAR, check, command, say
from wekahar.studies.experiment import built_in


def against_a_script(scratch, data="demo"):
    wekahar.setup()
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
                - expected[cell["scenario"]]["{protocol} {selector} {classifier}".format(**cell)]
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


def studies(scratch):
    """Each built-in study on its default data, against exp3, and exp3 run again."""
    wekahar.setup()

    def seconds(name, *flags):
        return command(*WEKAHAR, "run", name, "--out", scratch / name, *flags)[0]

    first, again = seconds("exp3", "--no-cache"), seconds("exp3")
    say(f"exp3: {first:.1f} s, and once finished {again:.2f} s, {first / again:.0f}x")
    for name in built_in():
        if name != "exp3":
            taken = seconds(name, "--no-cache")
            say(f"{name}: {taken:.1f} s, {taken / first:.1f} times exp3")
