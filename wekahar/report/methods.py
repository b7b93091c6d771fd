"""A paragraph of methods to paste into a thesis, from what the run recorded."""

import pandas as pd

from wekahar.evaluation.statistics import RESAMPLES
from wekahar.report.view import View
from wekahar.report.words import joined, length, shares_samples, split, title
from wekahar.signals.windows import to_samples

_WORKS = {
    "Weka": "Frank, E., Hall, M. A. and Witten, I. H. (2016). The WEKA Workbench. Online appendix "
    "for Data Mining: Practical Machine Learning Tools and Techniques, 4th edition.",
    "scikit-learn": "Pedregosa, F. et al. (2011). Scikit-learn: Machine Learning in Python. "
    "Journal of Machine Learning Research 12, 2825–2830.",
    "SMOTE": "Chawla, N. V. et al. (2002). Synthetic Minority Over-sampling Technique. "
    "Journal of Artificial Intelligence Research 16, 321–357.",
    "cfs": "Hall, M. A. (1998). Correlation-based Feature Subset Selection for Machine Learning. "
    "University of Waikato.",
    "consistency": "Liu, H. and Setiono, R. (1996). A probabilistic approach to feature selection: "
    "a filter solution. 13th International Conference on Machine Learning, 319–327.",
}
_RESTS = {
    "negative": "the other activities as one negative class",
    "drop": "the other activities left out",
    "binary": "its activities as one class against the rest",
}


def _values(cells: pd.DataFrame, key: str) -> list[str]:
    """A key's values that stand for something being done."""
    column = cells[key].unique() if key in cells else []
    return [value for value in column if value not in ("", "0", "no", "none")]


def _data(view: View, cells: pd.DataFrame) -> list[str]:
    data = view.run["data"]
    people = "simulated subjects" if data["simulated"] else "subjects"
    said = [
        f"We used {data['name']}: {data['subjects']} {people} and {len(data['activities'])} "
        f"activities ({joined(data['activities'])})."
    ]
    if not _values(cells, "features"):
        return [*said, "Its features were ready made."]
    sensors = f" of {joined(_values(cells, 'sensors'), 'or')}" if _values(cells, "sensors") else ""
    overlaps = [f"{100 * float(each or 0):g}%" for each in cells["overlap"]]
    windows = joined(map(length, _values(cells, "window")), "or")
    cutting = (
        f"Signals{sensors} at {joined(_values(cells, 'rate'), 'or')} Hz were cut into windows of "
        f"{windows} with {joined(overlaps, 'or')} overlap"
    )
    if trims := _values(cells, "trim"):
        cutting += f", after trimming {joined(map(length, trims), 'or')} from each end of a segment"
    features = (
        f"Each window gave the {joined(_values(cells, 'features'), 'or')} features of the axes "
        f"{joined(_values(cells, 'axes'), 'or')}"
    )
    if firsts := _values(cells, "first_features"):
        features += f", of which we kept the first {joined(firsts, 'or')}"
    return [*said, f"{cutting}.", f"{features}."]


def _steps(cells: pd.DataFrame) -> list[str]:
    said = []
    if _values(cells, "clean"):
        said.append("Incomplete and repeated rows were dropped.")
    if scenarios := _values(cells, "scenario"):
        rests = joined((_RESTS.get(rest, rest) for rest in _values(cells, "rest")), "or")
        said.append(f"Each scenario ({joined(scenarios)}) had its own table, with {rests}.")
    steps = {
        "augment": "augmented with altered copies of their windows",
        "smote": "levelled with SMOTE",
        "selector": f"reduced to the features chosen by {joined(_values(cells, 'selector'), 'or')}",
        "standardise": "standardised",
        "tune": f"used to tune {joined(_values(cells, 'tune'), 'or')}, on folds by subject",
    }
    done = [
        text if cells[key].isin(_values(cells, key)).all() else f"in some cells {text}"
        for key, text in steps.items()
        if _values(cells, key)
    ]
    if done:
        said.append(f"Training rows were {joined(done)}.")
    return said


def _compiled(view: View, cells: pd.DataFrame) -> bool:
    """Whether --fast had anything to speed up. Results of format 1 list no schemes."""
    schemes = [view.run["schemes"].get(name, name) for name in cells["classifier"]]
    names = {scheme.partition(" ")[0] for scheme in schemes}
    return bool(view.run["fast"] and names & {"MultilayerPerceptron", "mlp"})


def _continuous(view: View, cells: pd.DataFrame) -> list[str]:
    """What the cells that were scored on every second did."""
    smooth = str(view.run["settings"].get("smooth", "")).strip()
    if not smooth:
        how = "after learnt smoothing"
    elif smooth.casefold() == "none":
        how = "with no smoothing"
    else:
        how = f"after averaging probabilities over {smooth}"
    said = [
        f"Continuous cells were scored on every labelled second of the held-out recordings, {how}."
    ]
    trims = [to_samples(cell.trim or 0, float(cell.rate), "trim") for cell in cells.itertuples()]
    if not all(trims):
        which = "Those that were not trimmed" if any(trims) else "They"
        said.append(f"{which} also trained on windows that cross a change of label.")
    return said


def _testing(view: View, cells: pd.DataFrame) -> list[str]:
    names = ["wekahar's default model" if n == "default" else n for n in cells["classifier"]]
    said = [f"We trained {joined(names)}, with default options unless given."]
    if _compiled(view, cells):
        said.append("MultilayerPerceptron's epochs ran in wekahar's compiled loop.")
    for protocol, rows in cells.groupby("protocol"):
        how = joined(map(split, rows.to_dict("records")), "or")
        if protocol == "held-out":
            said.append(
                f"Held-out scores are from {how}, with every step fitted on training folds."
            )
        else:
            shared = ", so overlapping windows share samples" if shares_samples(rows).any() else ""
            said.append(f'Scores marked "{view.words[protocol]}" are from {how}{shared}.')
    if len(view.continuous):
        said += _continuous(view, cells.loc[view.continuous.index])
    seeds = joined(view.results.results["seed"])
    said.append(f"{title(view.metric)} is pooled over the folds, with seed {seeds}.")
    if any(group.intervals["low"].notna().any() for group in view.groups):
        said.append(
            f"95% intervals are from {RESAMPLES:,} bootstrap resamples of the subjects, widened "
            "for their small number."
        )
    if any(len(group.scored("held-out")) > 1 for group in view.groups):
        said.append(
            "Cells were compared with the best by Wilcoxon's signed-rank test, paired by subject "
            "and adjusted by Benjamini–Yekutieli."
        )
    return said


def paragraph(view: View) -> str:
    cells, versions = view.cells[view.cells["status"] == "ok"], view.run["versions"]
    if cells.empty:
        return "No cell finished."
    tools = ("wekahar", "Weka", "Java", "scikit-learn", "Python")
    software = joined(f"{name} {versions[name]}" for name in tools if name in versions)
    said = [*_data(view, cells), *_steps(cells), *_testing(view, cells)]
    return " ".join([*said, f"The software was {software}."])


def citations(view: View) -> list[str]:
    cells = view.cells[view.cells["status"] == "ok"]
    used = ["Weka", "scikit-learn", *_values(cells, "selector")]
    if _values(cells, "smote"):
        used.append("SMOTE")
    works = [_WORKS[name] for name in used if name in _WORKS]
    return list(filter(None, [view.run["data"]["citation"], view.run["paper"], *works]))
