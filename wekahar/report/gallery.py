"""Which figures a study gets. Whatever is too many to draw is said to be left out."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wekahar.errors import listing
from wekahar.report import details, drawing, figures
from wekahar.report.drawing import Picture
from wekahar.report.view import PROTOCOLS, Group, View
from wekahar.text import distinct, slug

MOST_GROUPS, MOST_CLASSES, FEW_CELLS = 24, 60, 6


def _main(view: View, groups: list[Group]) -> Iterator[Picture]:
    for part in view.parts:
        if own := [group for group in groups if group.cells["part"].iloc[0] == part]:
            name = f"protocols-{slug(part)}" if len(view.parts) > 1 else "protocols"
            yield figures.intervals(view, own, name)


def _features(view: View) -> Iterator[Picture]:
    held_out = view.choices.query("protocol == 'held-out' and folds > 1")
    if (held_out["selector"] != "none").any():
        yield details.selections(view, held_out)


def _others(view: View, groups: list[Group]) -> Iterator[Picture]:
    for group in groups:
        for key in group.keys:
            if key in figures.SWEEPS and (key != "first_features" or group.cells[key].all()):
                yield figures.sweep(view, group, key)
    if held_out := [group for group in groups if group.best() is not None]:
        yield details.subjects(view, held_out)
    if len(view.results.curves):
        yield details.curves(view)


def _confused(groups: list[Group]) -> Iterator[tuple[Group, Any]]:
    """Every cell of a small study. Of a larger one, the best of each group."""
    for group in groups:
        if len(groups) == 1 and len(group.cells) <= FEW_CELLS:
            cells = [cell for each in PROTOCOLS for _, cell in group.scored(each).iterrows()]
        else:
            cells = [cell for cell in map(group.best, PROTOCOLS) if cell is not None]
        yield from ((group, cell) for cell in (cells[:1] if len(groups) > 2 else cells))


def pictures(view: View) -> tuple[dict[str, list[Picture]], list[str]]:
    """The figures of each section of the page, and sentences on what they leave out."""
    groups, left_out = [g for g in view.groups if (g.cells["status"] == "ok").any()], []
    if more := [group.name for group in groups[MOST_GROUPS:]]:
        left_out.append(f"The figures leave out {listing(more)}; the tables have them.")
    groups = groups[:MOST_GROUPS]
    wanted = list(_confused(groups))
    small = [(g, cell) for g, cell in wanted if len(view.per_activity(cell)) <= MOST_CLASSES]
    if len(small) < len(wanted):
        left_out.append(f"No confusion matrix of over {MOST_CLASSES} classes is drawn.")
    if len(small) < (scored := (view.cells["status"] == "ok").sum()):
        left_out.append(
            f"Confusion matrices are drawn for {len(small)} of {scored} cells, the best; "
            "counts.csv has them all."
        )
    found = {
        "main": list(_main(view, groups)),
        "features": list(_features(view)),
        "others": list(_others(view, groups)),
        "confusions": [details.confusion(view, *each) for each in small],
    }
    return found, left_out


def write(view: View, folder: Path) -> tuple[dict[str, list[tuple[str, str]]], list[str]]:
    """Save each figure as PDF. Returns each section's captions and images, and what is left out."""
    folder.mkdir()
    images = defaultdict(list)
    with drawing.style():
        sections, left_out = pictures(view)
        placed = [(section, picture) for section, own in sections.items() for picture in own]
        names = distinct(picture.name for _, picture in placed)
        for (section, picture), name in zip(placed, names, strict=True):
            if view.run["data"]["simulated"]:
                drawing.mark_simulated(picture.figure)
            images[section].append((picture.caption, picture.address()))
            (folder / f"{name}.pdf").write_bytes(picture.render("pdf"))
    return images, left_out
