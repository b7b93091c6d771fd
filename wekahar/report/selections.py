"""The tables of selected features."""

from collections.abc import Iterator
from dataclasses import replace
from string import ascii_uppercase

import pandas as pd

from wekahar.errors import listing
from wekahar.options import PROTOCOLS
from wekahar.report.table import Table
from wekahar.report.view import View

MOST_FEATURES = 120
MOST_NAMED = 12


def _codes(choices: pd.DataFrame) -> tuple[dict[str, str], str]:
    """Short names for the columns, S1A and so on as in the paper, and their key."""
    columns = choices.drop_duplicates("column")
    scenarios, selectors = (list(columns[key].unique()) for key in ("scenario", "selector"))
    letters = dict(zip(selectors, ascii_uppercase, strict=False))
    repeated = columns.duplicated(["scenario", "selector"]).any()
    if len(scenarios) < 2 or repeated or len(letters) < len(selectors):
        return {name: name for name in columns["column"]}, ""
    codes = {
        row.column: f"S{scenarios.index(row.scenario) + 1}{letters[row.selector]}"
        for row in columns.itertuples()
    }
    key = [f"S{index}: {name}" for index, name in enumerate(scenarios, 1)]
    key += [f"{letter}: {name}" for name, letter in letters.items()]
    return codes, "; ".join(key) + "."


def _chosen(name: str, title: str, choices: pd.DataFrame) -> Table:
    """Features down, tables and selectors across, with totals."""
    codes, note = _codes(choices)
    folds = choices.groupby("column", sort=False)["folds"].max()
    counts = choices.pivot_table("chosen", ["number", "feature"], "column", "sum", sort=False)
    counts = shown = counts[list(codes)].fillna(0).astype(int)
    marks, last = {0: "·", 1: "Y"}, "Chosen"
    if folds.max() > 1:
        marks, last = {0: "·"}, "Mean chosen"
        note = f"How many of {folds.max()} training folds chose each one. {note}"
    if len(counts) > MOST_FEATURES:
        shown = counts.loc[counts.sum(axis=1).nlargest(MOST_FEATURES).index].sort_index()
        note += f" These are the {len(shown)} most chosen of {len(counts)}; selections.csv has all."
    rows = [
        [f"{number} {feature}".strip(), *(marks.get(n, str(n)) for n in row), str(sum(row))]
        for (number, feature), row in zip(shown.index, shown.to_numpy(), strict=True)
    ]
    rows.append([last, *(f"{size:.0f}" for size in counts.sum() / folds), ""])
    header = ["Feature", *codes.values()]
    if len(codes) > 1:
        header.append("Total")
    rows = [row[: len(header)] for row in rows]
    return Table(name, title, header, rows, note=note.strip(), terminal=False)


def _votes(choices: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """For each scenario, the share of its selections in which most folds chose each feature."""
    votes = choices.assign(yes=choices["chosen"] > choices["folds"] / 2)
    for scenario, own in votes.groupby("scenario", sort=False):
        yield scenario or "All activities", own.groupby(["number", "feature"])["yes"].mean()


def _agreement(name: str, title: str, choices: pd.DataFrame) -> Iterator[Table]:
    """What all selectors chose, and what none did, by number."""
    if choices["selector"].nunique() < 2:
        return
    rows = []
    for scenario, shares in _votes(choices):
        numbers = [shares[shares == share].index.get_level_values("number") for share in (1, 0)]
        rows.append([scenario, *(listing(each, MOST_FEATURES) for each in numbers)])
    note = (
        "A feature counts as chosen if most folds chose it." if choices["folds"].max() > 1 else ""
    )
    header = ["Scenario", "Chosen by all", "Chosen by none"]
    yield Table(name, title, header, rows, 3, note, terminal=False)


def _needed(things: str, choices: pd.DataFrame, protocol: str) -> Table:
    """The short answer: by name, what every selector kept."""
    rows = []
    for scenario, shares in _votes(choices):
        names = shares[shares == 1].index.get_level_values("feature")
        rows.append([scenario, listing(names, MOST_NAMED) or "none in common"])
    how = "in most training folds" if choices["folds"].max() > 1 else f"({protocol})"
    who = "every selector" if choices["selector"].nunique() > 1 else "the selector"
    title = f"{things} that each scenario needs" if len(rows) > 1 else f"{things} needed"
    return Table("needed", title, ["Scenario", f"Chosen by {who} {how}"], rows, 2)


def _paper_choices(view: View) -> pd.DataFrame:
    paper, ours = view.results.paper[view.results.paper["metric"] == "chosen"], view.choices
    same = (view.cells["features"] == "ulster27").all() and (view.cells["axes"] == "xyz").all()
    names = dict(zip(ours["number"], ours["feature"], strict=True)) if same else {}
    count, rows = int(max([*paper["value"], *names], default=0)), []
    for (scenario, selector), own in paper.groupby(["scenario", "selector"], sort=False):
        column, chosen = f"{scenario} {selector}".strip(), set(own["value"])
        rows += [
            (column, scenario, selector, n, names.get(n, ""), int(n in chosen), 1)
            for n in range(1, count + 1)
        ]
    return pd.DataFrame(rows, columns=ours.columns[1:])


def selection_tables(view: View) -> Iterator[Table]:
    things = "Axes" if set(view.choices["feature"]) <= set("xyz") else "Features"
    tables: list[Table] = []
    for protocol in PROTOCOLS:
        own, word = view.choices[view.choices["protocol"] == protocol], view.words[protocol]
        if own.empty:
            continue
        if not tables:
            tables.append(_needed(things, own, word))
        tables.append(_chosen(f"chosen-{protocol}", f"{things} chosen, {word}", own))
        tables += _agreement(f"agreement-{protocol}", f"Where the selectors agree, {word}", own)
    return (replace(table, setting=view.setting) for table in tables)


def paper_selection_tables(view: View) -> Iterator[Table]:
    if len(paper := _paper_choices(view)):
        for table in (
            _chosen("paper-chosen", "Quoted from the paper: features chosen", paper),
            *_agreement("paper-agreement", "Where the paper's selectors agree", paper),
        ):
            yield replace(table, note=f"{table.note} {view.paper_note}".strip())
