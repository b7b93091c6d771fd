"""The tables of scores, in the shapes that the papers use."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from wekahar.report.table import Table, number
from wekahar.report.view import PROTOCOLS, View, describe, short, title
from wekahar.studies.tidy import GRID
from wekahar.text import slug

Body = tuple[list[str], list[list[str]], int, str]  # a Table's header, rows, stubs and note
MOST_ACROSS = 8
_MEASURES = ("macro_precision", "balanced_accuracy", "macro_f1", "accuracy")


def _score(cell: Any, metric: str, digits: int = 3) -> str:
    lost = "*" if cell["lost_classes"] else ""
    return number(cell[metric], digits) + lost if cell["status"] == "ok" else str(cell["status"])


def _note(view: View, cells: pd.DataFrame, with_paper: bool) -> str:
    notes = []
    for protocol, rows in cells[cells["status"] == "ok"].groupby("protocol"):
        first = rows.iloc[0]
        how = {
            "subjects": f"{first['folds']} folds by subject",
            "loso": "each subject left out in turn",
            "split": "one split by subject",
            "windows": f"{first['folds']} folds by window",
        }[first["cv"]]
        stepped = (rows["smote"] == "yes").any() or (rows["selector"] != "none").any()
        how += ", after selection or SMOTE on all rows" * int(
            first["fit_on"] == "table" and stepped
        )
        how += ", with windows across borders" * int(first["borders"] == "ignore")
        notes += [f"{protocol.capitalize()}: {how}."] if rows["cv"].nunique() == 1 else []
    notes += ["Scores over several seeds are their mean."] * int((cells["seeds"] > 1).any())
    notes += ["* A class is lost."] * int((cells["lost_classes"] != "").any())
    return " ".join(filter(None, [*notes, view.paper_note * with_paper]))


def _stubs(keys: list[str], cell: Any) -> list[str]:
    return [short(key, cell[key]) for key in keys]


def _alike(cells: pd.DataFrame, keys: list[str]) -> Iterator[pd.DataFrame]:
    return (rows for _, rows in cells.groupby(keys, sort=False))


def _wide(view: View, cells: pd.DataFrame, keys: list[str], metric: str) -> Body:
    """A column for each classifier, and a row for each protocol and for the paper."""
    down, across = [key for key in keys if key != "classifier"], cells["classifier"].unique()
    rows, baseline = [], metric == "accuracy"
    for alike in _alike(cells, down):
        start = _stubs(down, alike.iloc[0])
        for same in _alike(alike, ["protocol"]):
            by_name = {cell["classifier"]: cell for cell in same.to_dict("records")}
            scores = [_score(by_name[name], metric) if name in by_name else "" for name in across]
            majority = [number(same["majority_baseline"].max())] * baseline
            rows.append([*start, same["protocol"].iloc[0], *scores, *majority])
        printed = [
            view.paper(by_name[name], metric) if name in by_name else np.nan for name in across
        ]
        if not np.isnan(printed).all():
            rows.append([*start, "paper", *map(number, printed), *[""] * baseline])
    names = [
        short("classifier", name)
        .replace("DecisionTable", "Decision Table")
        .replace("NaiveBayes", "Naive Bayes")
        for name in across
    ]
    header = [*map(title, down), "Protocol", *names, *["Majority"] * baseline]
    return header, rows, len(down) + 1, _note(view, cells, any("paper" in row for row in rows))


def _tall(view: View, cells: pd.DataFrame, keys: list[str], metric: str) -> Body:
    """A row for each cell, and a column for each protocol and for the paper."""
    intervals = {
        cell.name: group.interval(cell)
        for group in view.groups
        for _, cell in group.scored("held-out").iterrows()
    }
    rows = []
    for alike in _alike(cells, keys):
        row = dict.fromkeys(["Held-out", "95% interval", "Published", "Paper", "Majority"], "")
        for index, cell in alike.iterrows():
            row[cell["protocol"].capitalize()] = _score(cell, metric, 4)
            row["Paper"] = number(view.paper(cell, metric), 4)
            if cell["protocol"] == "held-out" and metric == view.metric:
                row["95% interval"] = intervals.get(index, "")
        row["Majority"] = number(alike["majority_baseline"].iloc[0]) * (metric == "accuracy")
        rows.append((_stubs(keys, cell), row))
    used = [name for name in rows[0][1] if any(row[name] for _, row in rows)]
    body = [[*stubs, *(row[name] for name in used)] for stubs, row in rows]
    return [*map(title, keys), *used], body, len(keys), _note(view, cells, "Paper" in used)


def _measures(view: View, cells: pd.DataFrame, keys: list[str]) -> Body:
    rows = []
    for alike in _alike(cells, keys):
        for cell in alike.to_dict("records"):
            rows.append(
                [*_stubs(keys, cell), cell["protocol"], *(_score(cell, m) for m in _MEASURES)]
            )
        printed = [view.paper(cell, metric) for metric in _MEASURES]
        if np.isfinite(printed).sum() > 1:
            rows.append([*_stubs(keys, cell), "paper", *map(number, printed)])
    header = [*map(title, keys), "Protocol", "Precision", "Recall", "F-score", "Accuracy"]
    note = "Precision, recall and F-score are means over the activities. "
    return header, rows, len(keys) + 1, note + view.paper_note * any("paper" in r for r in rows)


def _recalls(view: View, cells: pd.DataFrame, keys: list[str]) -> Body:
    columns, printed = {}, {}
    for _, cell in cells.iterrows():
        name, recall = describe(cell, keys), view.per_activity(cell)["recall"]
        columns[name] = recall
        printed[name] = cell
    frame, header = pd.DataFrame(columns), ["Activity"]
    rows = [[name] for name in [*frame.index, "Overall"]]
    for name, cell in printed.items():
        ours = [*frame[name], cell["balanced_accuracy"]]
        theirs = [
            *(view.paper(cell, "recall", a) for a in frame.index),
            view.paper(cell, "balanced_accuracy"),
        ]
        beside = cell["protocol"] == "published" and not np.isnan(theirs).all()
        header += [name, *[f"{name} paper"] * beside]
        for row, mine, other in zip(rows, ours, theirs, strict=True):
            row += [number(mine), *[number(other)] * beside]
    note = "Overall is the mean of the recalls. " + view.paper_note * (len(header) > len(cells) + 1)
    return header, rows, 1, note


def score_tables(view: View) -> Iterator[Table]:
    for part, cells in view.parts.items():
        keys = view.keys(cells) or ["classifier"]
        end, tag = (f": {part}", f"-{slug(part)}") if len(view.parts) > 1 else ("", "")
        wide = (
            len(keys) > 1 and "classifier" in keys and cells["classifier"].nunique() < MOST_ACROSS
        )
        scenarios = cells["scenario_accuracy"].notna().any()
        for metric in [view.metric, *["scenario_accuracy"] * int(scenarios)]:
            body = (_wide if wide else _tall)(view, cells, keys, metric)
            yield Table(
                slug(metric) + tag, title(metric) + end, *body, terminal=metric == view.metric
            )
        if scenarios:
            continue
        few = len(cells) <= 2 * MOST_ACROSS
        yield Table(
            f"measures{tag}",
            f"Precision, recall and F-score{end}",
            *_measures(view, cells, keys),
            terminal=few,
        )
        for protocol in PROTOCOLS:
            own = cells[(cells["protocol"] == protocol) & (cells["status"] == "ok")]
            if 0 < len(own) <= MOST_ACROSS:
                name = f"Recall by activity, {protocol}{end}"
                yield Table(f"recall-{protocol}{tag}", name, *_recalls(view, own, keys))


def activity_tables(view: View) -> Iterator[Table]:
    """The classification report of each group's best cell."""
    for protocol in PROTOCOLS:
        rows = []
        for group in view.groups:
            if (best := group.best(protocol)) is not None:
                name = ": ".join(filter(None, (group.name, describe(best, group.keys))))
                for activity, row in view.per_activity(best).iterrows():
                    scores = [number(row[key]) for key in ("precision", "recall", "f1")]
                    rows.append([name, activity, *scores, number(row["windows"], 0)])
        header = ["Best cell", "Activity", "Precision", "Recall", "F-score", "Windows"]
        if rows:
            name = f"Classification report, {protocol}"
            yield Table(f"report-{protocol}", name, header, rows, 2, terminal=False)


def comparison_tables(view: View) -> Iterator[Table]:
    for group in view.groups:
        cells, rows = group.scored("held-out"), []
        if cells.empty:
            continue
        best = cells[view.metric].max()
        for index, cell in cells.sort_values(
            view.metric, ascending=False, kind="stable"
        ).iterrows():
            against = ["best", ""]
            if index in group.p_values:
                p = group.p_values[index]
                against = [
                    number(best - cell[view.metric]),
                    "under 0.001" if p < 1e-3 else number(p),
                ]
            rows.append(
                [
                    describe(cell, group.keys),
                    number(cell[view.metric]),
                    group.interval(cell),
                    *against,
                ]
            )
        yield Table(
            "comparison" + (f"-{slug(group.name)}" if group.name else ""),
            "Held-out cells against the best" + (f": {group.name}" if group.name else ""),
            ["Cell", title(view.metric), "95% interval", "Behind by", "Adjusted p"],
            rows,
            note="Intervals resample subjects. p is from Wilcoxon's test on scores paired by "
            "subject, adjusted by Benjamini–Yekutieli.",
            terminal=False,
        )


def paper_tables(view: View) -> Iterator[Table]:
    """The paper's figures as it gives them, whether or not a cell of this run matches."""
    paper = view.results.paper[view.results.paper["metric"] != "chosen"]
    for name, rows in paper.groupby("table", sort=False):
        what = rows["activity"].where(rows["activity"] != "", rows["metric"].map(title))
        keys = [key for key in GRID if rows[key].nunique() > 1]
        across = keys[-1:] if len(keys) > 1 or what.nunique() > 1 else []
        down = [key for key in keys if key not in across]
        stubs = rows[down].assign(**({"Measure": what} if what.nunique() > 1 or not down else {}))
        columns = (
            [short(across[0], value) for value in rows[across[0]]]
            if across
            else ["Value"] * len(rows)
        )
        cells: dict[tuple[str, ...], dict[str, str]] = {}
        for stub, column, value in zip(stubs.to_numpy(), columns, rows["value"], strict=True):
            cells.setdefault(tuple(stub), {})[column] = f"{value:.4f}".removesuffix("0")
        header = list(dict.fromkeys(columns))
        yield Table(
            f"paper-{slug(name)}",
            f"As published: {name}" + (f", {what.iloc[0].lower()}" if what.nunique() == 1 else ""),
            [*map(title, stubs.columns), *header],
            [[*stub, *(row.get(column, "") for column in header)] for stub, row in cells.items()],
            stubs.shape[1],
            view.paper_note,
            terminal=False,
        )
