"""The answer, in a few sentences."""

from wekahar.report.view import Group, View, describe, title


def _answer(group: Group) -> str:
    metric, best = group.view.metric, group.best()
    name = f"{group.name}: " if group.name else ""
    if best is None:
        if (best := group.best("published")) is None:
            return f"{name}no cell finished."
        return (
            f"{name}{describe(best, group.keys)} scores {best[metric]:.3f} under the published "
            "protocol. No held-out cell ran, so nothing here speaks for new subjects."
        )
    interval = group.interval(best)
    text = f"{name}{describe(best, group.keys)} scores {best[metric]:.3f}"
    text += f" (95% interval {interval})" if interval else ""
    text += f", as a mean over {best['seeds']} seeds" if best["seeds"] > 1 else ""
    if metric == "accuracy":
        text += f", against a majority baseline of {best['majority_baseline']:.3f}."
    else:
        text += (
            f". Its accuracy is {best['accuracy']:.3f}, against a majority baseline of "
            f"{best['majority_baseline']:.3f}."
        )
    if (twin := group.twin(best)) is not None:
        points = 100 * (twin[metric] - best[metric])
        verb = "overstates" if points > 0 else "understates"
        gap = f"{verb} it by {abs(points):.1f} points" if abs(points) >= 0.05 else "agrees"
        text += f" The published protocol {gap} ({twin[metric]:.3f})."
    return text


def lead(view: View) -> str:
    data, held_out = view.run["data"], (view.cells["protocol"] == "held-out").any()
    return (
        f"The best {title(view.metric).lower()}{' for new subjects' * int(held_out)} on "
        f"{data['name']} ({data['subjects']} subjects, {len(data['activities'])} activities):"
    )


def answers(view: View) -> list[str]:
    return [_answer(group) for group in view.groups]


def cautions(view: View) -> list[str]:
    """What a reader must know before quoting a figure."""
    cells, found = view.cells, []
    if any(len(group.scored("held-out")) > 1 for group in view.groups):
        found.append(
            "The best of several cells is picked on its test score, which flatters it a little."
        )
    if view.run["fast"]:
        found.append("MultilayerPerceptron was trained with --fast.")
    keys = view.keys(cells)
    for (status, reason), rows in cells[cells["status"] != "ok"].groupby(["status", "reason"]):
        names = dict.fromkeys(describe(cell, keys) for _, cell in rows.iterrows())
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        found.append(f"{status.capitalize()}: {'; '.join(list(names)[:3])}{more}. Reason: {reason}")
    for lost, rows in cells[cells["lost_classes"] != ""].groupby("lost_classes"):
        windows = ", ".join(rows["window"].unique())
        found.append(f"Windows of {windows} lose {lost}, so those scores are over fewer classes.")
    return found
