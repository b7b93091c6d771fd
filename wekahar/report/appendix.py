"""The tables behind the scores: by activity, against the best cell, as tuned, and the paper's."""

from collections.abc import Iterator

from wekahar.options import PROTOCOLS
from wekahar.report.table import Table, number
from wekahar.report.view import View
from wekahar.report.words import describe, setting, short, title
from wekahar.text import slug


def activity_tables(view: View) -> Iterator[Table]:
    """The classification report of each group's best cell."""
    header = ["Best cell", "Activity", "Precision", "Recall", "F-score", "Windows"]
    for protocol in PROTOCOLS:
        rows = []
        for group in view.groups:
            if (best := group.best(protocol)) is not None:
                name = group.named(describe(best, group.keys))
                for activity, row in view.per_activity(best).iterrows():
                    scores = [number(row[key]) for key in ("precision", "recall", "f1")]
                    rows.append([name, activity, *scores, number(row["windows"], 0)])
        if rows:
            name = f"Classification report, {view.words[protocol]}"
            yield Table(f"report-{protocol}", name, header, rows, 2, setting=view.setting)


def comparison_tables(view: View) -> Iterator[Table]:
    for group in view.groups:
        cells = group.scored("held-out").sort_values(view.metric, ascending=False, kind="stable")
        if cells.empty:
            continue
        best, rows = cells[view.metric].max(), []
        for index, cell in cells.iterrows():
            row = [describe(cell, group.keys), number(cell[view.metric]), group.interval(cell)]
            if index in group.p_values:
                p = group.p_values[index]
                row += [number(best - cell[view.metric]), "under 0.001" if p < 1e-3 else number(p)]
            else:
                row += ["best", ""]
            rows.append(row)
        yield Table(
            "comparison" + (f"-{slug(group.name)}" if group.name else ""),
            "Held-out cells against the best" + (f": {group.name}" if group.name else ""),
            ["Cell", title(view.metric), "95% interval", "Behind by", "Adjusted p"],
            rows,
            note="Intervals resample subjects. p is from Wilcoxon's test on scores paired by "
            "subject, adjusted by Benjamini–Yekutieli.",
            setting=setting(cells),
            best=frozenset({(0, 1)}),
        )


def second_tables(view: View) -> Iterator[Table]:
    """The scores of the cells that labelled whole recordings, as `predict` would."""
    if view.continuous.empty:
        return
    cells = view.cells.loc[view.continuous.index]
    keys, rows = view.keys(cells) or ["classifier"], []
    if cells["part"].nunique() > 1:
        keys.insert(0, "part")
    for index, found in view.continuous.iterrows():
        scores = [number(found[key]) for key in ("macro_f1", "accuracy")]
        counts = [number(found[key], 0) for key in ("seconds", "bouts", "true_bouts")]
        rows.append([*(short(key, cells.loc[index, key]) for key in keys), *scores, *counts])
    yield Table(
        "every-second",
        "Every labelled second",
        [*map(title, keys), "Macro F1", "Accuracy", "Seconds", "Bouts", "True bouts"],
        rows,
        len(keys),
        "Held-out subjects' recordings, labelled as predict would. Unknown counts as wrong.",
        setting=setting(cells),
        best=frozenset({(int(view.continuous["macro_f1"].argmax()), len(keys))}),
    )


def tuning_tables(view: View) -> Iterator[Table]:
    """What each cell's training folds chose."""
    folds, cells = view.results.folds, view.results.results.set_index("cell")
    keys, rows = view.keys(view.cells), []
    if (view.cells["seeds"] > 1).any():
        keys = [*(keys or ["classifier"]), "seed"]
    for index, own in folds[folds["tuned"] != ""].groupby("cell"):
        choices = "; ".join(f"{text} ({n})" for text, n in own["tuned"].value_counts().items())
        cell = cells.loc[index]
        rows.append([describe(cell, keys), view.words[cell["protocol"]], choices])
    if rows:
        header = ["Cell", "Protocol", "Choice (folds)"]
        yield Table("tuned", "Options chosen in the folds", header, rows, 3, setting=view.setting)


def paper_tables(view: View) -> Iterator[Table]:
    """The paper's figures as it gives them, whether or not a cell of this run matches."""
    paper = view.results.paper[view.results.paper["metric"] != "chosen"]
    for name, rows in paper.groupby("table", sort=False):
        what = rows["activity"].where(rows["activity"] != "", rows["metric"].map(title))
        keys = [key for key in view.grid if rows[key].nunique() > 1]
        across = keys.pop() if keys and (len(keys) > 1 or what.nunique() > 1) else None
        stubs = rows[keys].assign(Measure=what) if what.nunique() > 1 or not keys else rows[keys]
        columns = (
            [short(across, each) for each in rows[across]] if across else ["Value"] * len(rows)
        )
        cells: dict[tuple[str, ...], dict[str, str]] = {}
        for stub, column, value in zip(stubs.to_numpy(), columns, rows["value"], strict=True):
            cells.setdefault(tuple(stub), {})[column] = f"{value:.4f}".removesuffix("0")
        header = list(dict.fromkeys(columns))
        measure = f", {what.iloc[0].lower()}" if what.nunique() == 1 else ""
        yield Table(
            f"paper-{slug(name)}",
            f"Quoted from the paper: {name}{measure}",
            [*map(title, stubs.columns), *header],
            [[*stub, *(row.get(column, "") for column in header)] for stub, row in cells.items()],
            stubs.shape[1],
            view.paper_note,
        )
