"""What the data is, and the answer, in a few sentences."""

import pandas as pd

from wekahar.errors import listing
from wekahar.evaluation.statistics import FEWEST_PEOPLE
from wekahar.report.view import Group, View
from wekahar.report.words import capital, describe, joined, shares_samples, title


def about(view: View) -> str:
    data, cells = view.run["data"], view.cells[view.cells["status"] == "ok"]
    facts = [f"{data['subjects']} subjects", f"{len(data['activities'])} activities"]
    sizes = cells.loc[(cells["fit_on"] == "fold") | (cells["smote"] == "no"), "windows"].unique()
    if len(sizes) == 1 and "1" not in set(cells["folds"]):  # Then each window was tested once.
        facts.append(f"{sizes[0]:,} windows")
    if cells["rate"].nunique() == 1 and cells["rate"].iloc[0]:
        facts.append(f"{cells['rate'].iloc[0]} Hz")
    return f"Data: {data['name']}; {', '.join(facts)}."


def _answer(group: Group) -> str:
    view, metric, best = group.view, group.view.metric, group.best()
    if best is None:
        if (best := group.best("published")) is None:
            return group.named("no cell finished.")
        return group.named(
            f"{describe(best, group.keys)} scores {best[metric]:.3f} ({view.words['published']}). "
            "No held-out cell ran, so nothing here speaks for new subjects."
        )
    text = f"{describe(best, group.keys)} scores {best[metric]:.3f}"
    if interval := group.interval(best):
        text += f" (95% interval {interval})"
    if best["seeds"] > 1:
        text += f", as a mean over {best['seeds']} seeds"
    if best["rest"] != "drop" and pd.notna(own := best["scenario_accuracy"]):
        text += f", and {own:.3f} on its own windows"
    others = [f"majority baseline {best['majority_baseline']:.3f}"]
    if metric != "accuracy":
        others = [f"accuracy {best['accuracy']:.3f} ({others[0]})"]
    if (twin := group.twin(best)) is not None:
        word = view.words["published"].replace("by", "split by")
        others.append(f"{word} {twin[metric]:.3f}")
    text += f". {capital('; '.join(others))}."
    if best.name in view.continuous.index:
        found = view.continuous.loc[best.name]
        text += (
            f" Over every labelled second, as predict would label it, its macro F1 is "
            f"{found['macro_f1']:.3f}, with {found['bouts']:,.0f} bouts for "
            f"{found['true_bouts']:,.0f} true ones."
        )
    return group.named(text)


def lead(view: View) -> str:
    whom = " for new subjects" if (view.cells["protocol"] == "held-out").any() else ""
    return f"The best {title(view.metric).lower().replace('f1', 'F1')}{whom} ({view.setting}):"


def answers(view: View) -> list[str]:
    return [_answer(group) for group in view.groups]


def _gap(view: View) -> str:
    """How far the published protocol is from the held-out one, on the best cells."""
    bests = [(group, best) for group in view.groups if (best := group.best()) is not None]
    gaps = [
        100 * (twin[view.metric] - best[view.metric])
        for group, best in bests
        if (twin := group.twin(best)) is not None
    ]
    if not gaps or max(gaps) < 0.05:
        return ""
    span = joined([f"{max(0, min(gaps)):.1f}", f"{max(gaps):.1f}"], "to")
    what = "The paper's method"
    if view.words["published"] == "by window":
        what = "Splitting by window" + (", as the paper did," if view.run["paper"] else "")
    which = "these" if len(gaps) > 1 else "this"
    return f"{what} overstates {which} by {span} points."


def _unfinished(view: View) -> list[str]:
    cells, keys, found = view.cells, view.keys(view.cells), []
    for (status, reason), rows in cells[cells["status"] != "ok"].groupby(["status", "reason"]):
        names = dict.fromkeys(f"({describe(cell, keys)})" for cell in rows.to_dict("records"))
        found.append(f"{capital(status)}: {listing(names, 3)}. Reason: {reason}")
    for lost, rows in cells[cells["lost_classes"] != ""].groupby("lost_classes"):
        windows = joined(rows["window"])
        found.append(f"Windows of {windows} lose {lost}, so those scores are over fewer classes.")
    return found


def cautions(view: View) -> list[str]:
    """What a reader must know before quoting a figure."""
    scored, found = view.cells[view.cells["status"] == "ok"], [_gap(view)]
    if scored["rest"].isin(["negative", "binary"]).any():
        found.append("Most windows are of the negative class, which lifts a scenario's score.")
    if shares_samples(scored).any():
        found.append(
            "Overlapping windows were split by window, so training and test share samples, "
            "not only people."
        )
    if any(len(group.scored("held-out")) > 1 for group in view.groups):
        found.append("The best cell is picked on its test score, which flatters it a little.")
    if any(group.intervals["low"].isna().any() for group in view.groups):
        found.append(f"A score from under {FEWEST_PEOPLE} test subjects has no interval.")
    if view.run["fast"]:
        found.append("MultilayerPerceptron was trained with --fast.")
    return list(filter(None, [*found, view.paper_note, *_unfinished(view)]))
