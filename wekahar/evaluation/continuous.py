"""Windows of recordings whose labels change without a break, beyond those inside one bout."""

from dataclasses import replace
from functools import partial

import numpy as np

from wekahar.errors import OptionError
from wekahar.features.extract import tabulate
from wekahar.features.table import FeatureTable
from wekahar.models.labeller import Wanted
from wekahar.models.stretches import Stretches

CONTEXT_SECONDS = 60  # Further than this from any label, a window cannot change a score.


def stretches_of(table: FeatureTable) -> Stretches:
    assert table.recordings
    return Stretches(table.recordings)


def wanted(table: FeatureTable, asked: bool | None, *, by_window: bool) -> bool:
    """Whether to treat the table's recordings as continuous. Unless asked, their labels decide."""
    if asked is False:
        return False
    possible = table.recordings is not None and table.raw is not None and not by_window
    if asked and not possible:
        raise OptionError(
            "--continuous needs raw recordings with all their activities, and a split by subject."
        )
    found = possible and stretches_of(table).continuous
    if asked and not found:
        raise OptionError(
            f"--continuous needs labels that change inside unbroken recordings, and those of "
            f"{table.origin.name} do not. Separate bouts would flatter any smoothing."
        )
    return found


def with_every_activity(table: FeatureTable) -> FeatureTable:
    """The table with a class also for each activity whose bouts are all shorter than a window."""
    assert table.recordings
    labels = tuple(table.recordings.activities)
    if not set(labels) > set(table.labels):
        return table
    codes = np.array([labels.index(label) for label in table.labels])
    return replace(table, header=replace(table.header, labels=labels), y=codes[table.y])


def near_labels(table: FeatureTable, stretches: Stretches) -> Wanted:
    assert table.recipe
    seconds = CONTEXT_SECONDS + table.recipe.cut.length / table.recipe.cut.rate
    return partial(stretches.near_labels, seconds=seconds)


def _windows(table: FeatureTable, stretches: Stretches, keep: Wanted) -> FeatureTable:
    """Windows as `predict` would cut them, labelled at their centres, with the table's columns."""
    assert table.recipe
    recipe = replace(table.recipe, cut=replace(table.recipe.cut, trim=0))
    label = partial(stretches.codes, labels=table.labels)
    found = tabulate(
        stretches.recordings, stretches.segments, recipe, table.labels, label, keep=keep
    )
    if found.features == table.features:
        return found
    return found.select([found.features.index(name) for name in table.features])


def labelled_windows(table: FeatureTable) -> FeatureTable:
    """Every window on or near labelled time."""
    stretches = stretches_of(table)
    return _windows(table, stretches, near_labels(table, stretches))


def border_windows(table: FeatureTable) -> FeatureTable:
    """The windows with a labelled centre that reach past its bout. Short bouts have no others."""
    assert table.recipe
    stretches, cut = stretches_of(table), table.recipe.cut

    def keep(owners: np.ndarray, starts: np.ndarray) -> np.ndarray:
        centres = stretches.codes(owners, starts + cut.length / cut.rate / 2, table.labels)
        return stretches.cross_a_border(owners, starts, cut) & (centres >= 0)

    return _windows(table, stretches, keep)
