"""The tables of selected features."""

from collections.abc import Iterator
from dataclasses import replace
from string import ascii_uppercase

import pandas as pd

from wekahar.report.table import Table
from wekahar.report.view import View

MOST_FEATURES = 120


def _codes(choices: pd.DataFrame) -> tuple[dict[str, str], str]:
    """Short names for the columns, S1A and so on as in the paper, and their key."""
    columns = choices.drop_duplicates("column")
    scenarios, selectors = (list(columns[key].unique()) for key in ("scenario", "selector"))
    if len(scenarios) < 2 or columns.duplicated(["scenario", "selector"]).any():
        return {name: name for name in columns["column"]}, ""
    letters = dict(zip(selectors, ascii_uppercase, strict=False))
    codes = {
        row.column: f"S{scenarios.index(row.scenario) + 1}{letters[row.selector]}"
        for row in columns.itertuples()
    }
    key = [f"S{index}: {name}" for index, name in enumerate(scenarios, 1)]
    key += [f"{letter}: {name}" for name, letter in letters.items()]
    return codes, "; ".join(key) + "."


def _chosen(name: str, title: str, choices: pd.DataFrame) -> Table:
    """Features down, tables and selectors across, with totals."""
    codes, key = _codes(choices)
    folds, once = choices.groupby("column", sort=False)["folds"].max(), choices["folds"].max() == 1
    counts = choices.pivot_table("chosen", ["number", "feature"], "column", "sum", sort=False)
    counts = counts[list(codes)].fillna(0).astype(int)
    rows = [
        [
            f"{number} {feature}".strip(),
            *("·" if not n else "Y" if once else str(n) for n in row),
            str(sum(row)),
        ]
        for (number, feature), row in zip(counts.index, counts.to_numpy(), strict=True)
    ]
    sizes = [f"{size:.0f}" for size in counts.sum() / folds]
    rows = [
        *rows[: len(rows) * (len(rows) <= MOST_FEATURES)],
        ["Chosen" if once else "Mean chosen", *sizes, ""],
    ]
    note = key if once else f"How many of {folds.max()} training folds chose each feature. {key}"
    header = ["Feature", *codes.values(), *["Total"] * (len(codes) > 1 and len(rows) > 1)]
    return Table(name, title, header, [row[: len(header)] for row in rows], note=note)


def _agreement(name: str, title: str, choices: pd.DataFrame) -> Iterator[Table]:
    """What all selectors chose, and what none did. With folds, a choice is that of most folds."""
    if choices["selector"].nunique() < 2 or choices["number"].max() > MOST_FEATURES:
        return
    votes = choices.assign(yes=choices["chosen"] > choices["folds"] / 2)
    rows = []
    for scenario, own in votes.groupby("scenario", sort=False):
        shares = own.groupby("number")["yes"].mean()
        lists = [", ".join(map(str, shares.index[shares == share])) for share in (1, 0)]
        rows.append([scenario or "All activities", *lists])
    note = "A feature counts as chosen if most folds chose it." * int(choices["folds"].max() > 1)
    yield Table(name, title, ["Scenario", "Chosen by both", "Chosen by neither"], rows, 3, note)


def _paper_choices(view: View, ours: pd.DataFrame) -> pd.DataFrame:
    paper = view.results.paper[view.results.paper["metric"] == "chosen"]
    same = (view.cells["features"] == "ulster27").all() and (view.cells["axes"] == "xyz").all()
    names = dict(zip(ours["number"], ours["feature"], strict=True)) if same else {}
    count = int(max([*paper["value"], *names], default=0))
    rows = [
        (
            f"{scenario} {selector}".strip(),
            scenario,
            selector,
            n,
            names.get(n, ""),
            int(n in own["value"].array),
            1,
        )
        for (scenario, selector), own in paper.groupby(["scenario", "selector"], sort=False)
        for n in range(1, count + 1)
    ]
    return pd.DataFrame(rows, columns=ours.columns[1:])


def selection_tables(view: View) -> Iterator[Table]:
    choices = view.choices()
    for protocol in ("published", "held-out"):
        own = choices[choices["protocol"] == protocol]
        if len(own):
            things = "Axes" if set(own["feature"]) <= set("xyz") else "Features"
            yield _chosen(f"chosen-{protocol}", f"{things} chosen, {protocol}", own)
            yield from _agreement(
                f"agreement-{protocol}", f"Where the selectors agree, {protocol}", own
            )
    if len(paper := _paper_choices(view, choices)):
        for table in (
            _chosen("paper-chosen", "As published: features chosen", paper),
            *_agreement("paper-agreement", "From the published choices: where they agree", paper),
        ):
            yield replace(table, note=f"{table.note} {view.paper_note}".strip(), terminal=False)
