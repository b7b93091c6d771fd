"""Which figures a study gets. Whatever is too many to draw is said to be left out."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from wekahar.errors import listing
from wekahar.evaluation import pools
from wekahar.options import PROTOCOLS
from wekahar.report.results import COLUMNS, Results
from wekahar.report.view import Group, View
from wekahar.text import distinct, slug
lazy from wekahar.report import details, drawing, figures
lazy from wekahar.report.drawing import Picture

MOST_GROUPS, MOST_CLASSES, FEW_CELLS = 24, 60, 6
Images = list[tuple[str, str]]  # a caption and an address for each


def _scored(view: View) -> list[Group]:
    return [group for group in view.groups if (group.cells["status"] == "ok").any()]


def _main(view: View, groups: list[Group]) -> Iterator[Picture]:
    for part in view.parts:
        if own := [group for group in groups if group.cells["part"].iloc[0] == part]:
            name = f"protocols-{slug(part)}" if len(view.parts) > 1 else "protocols"
            yield figures.intervals(view, own, name)


def _features(view: View, groups: list[Group]) -> Iterator[Picture]:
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


def _confusions(view: View, groups: list[Group]) -> Iterator[Picture]:
    for group, cell in _confused(groups):
        if len(view.per_activity(cell)) <= MOST_CLASSES:
            yield details.confusion(view, group, cell)


SECTIONS = {"confusions": _confusions, "main": _main, "features": _features, "others": _others}


def left_out(view: View) -> list[str]:
    groups, said = _scored(view), []
    if more := [group.name for group in groups[MOST_GROUPS:]]:
        said.append(f"The figures leave out {listing(more)}; the tables have them.")
    sizes = [len(view.per_activity(cell)) for _, cell in _confused(groups[:MOST_GROUPS])]
    drawn = sum(size <= MOST_CLASSES for size in sizes)
    if drawn < len(sizes):
        said.append(f"No confusion matrix of over {MOST_CLASSES} classes is drawn.")
    if drawn < (scored := (view.cells["status"] == "ok").sum()):
        said.append(
            f"Confusion matrices are drawn for {drawn} of {scored} cells, the best; "
            "counts.csv has them all."
        )
    return said


def pictures(view: View, section: str) -> list[Picture]:
    return list(SECTIONS[section](view, _scored(view)[:MOST_GROUPS]))


def _write(view: View, section: str, folder: Path) -> Images:
    images = []
    with drawing.style():
        found = pictures(view, section)
        for picture, name in zip(found, distinct(each.name for each in found), strict=True):
            if view.run["data"]["simulated"]:
                drawing.mark_simulated(picture.figure)
            images.append((picture.caption, picture.address()))
            (folder / f"{name}.pdf").write_bytes(picture.render("pdf"))
    return images


def _to_send(results: Results) -> View:
    """A view that stays as it is while it is sent. No figure needs the predictions."""
    tables = {name: getattr(results, name) for name in COLUMNS}
    return View(Results(results.run, **tables | {"predictions": results.predictions[:0]}))


@contextmanager
def writing(view: View, folder: Path) -> Iterator[Callable[[str], Images]]:
    """Save each figure as PDF. Yields a function that gives a section's images.

    Idle workers draw meanwhile, unless the caller may have given matplotlib settings of their own.
    """
    folder.mkdir()
    with nullcontext() if "matplotlib" in sys.modules else pools.spare() as pool:
        sent = {}
        if pool:
            copy = _to_send(view.results)
            sent = {name: pool.submit(_write, copy, name, folder.absolute()) for name in SECTIONS}

        def images(section: str) -> Images:
            drawn = sent[section].result() if sent else None
            # A worker gives text if it fails. Here, the same fault raises its own error.
            return drawn if isinstance(drawn, list) else _write(view, section, folder)

        yield images
