"""Windows of recordings whose labels change without a break, beyond those inside one bout."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle

import numpy as np

from wekahar.errors import OptionError, listing, notice
from wekahar.features.extract import Keep, kept, table_of, tabulate
from wekahar.features.recipe import Recipe
from wekahar.features.table import FeatureTable
from wekahar.header import Header
from wekahar.models.stretches import Stretches
from wekahar.signals.windows import Block
from wekahar.text import natural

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


def near_labels(table: FeatureTable, stretches: Stretches) -> Keep:
    assert table.recipe
    seconds = CONTEXT_SECONDS + table.recipe.cut.length / table.recipe.cut.rate
    return partial(stretches.near_labels, seconds=seconds)


def guests(table: FeatureTable) -> dict[str, str]:
    """Each labelled subject who has no row in the table, with one who has.

    No fold trains on such a guest, so any may test them. They go with their host.
    """
    assert table.recordings
    labelled = {segment.subject for segment in table.recordings.labelled}
    brief = sorted(labelled - set(table.subjects) - {""}, key=natural)
    return dict(zip(brief, cycle(table.subject_names)))


def notice_brief(table: FeatureTable) -> None:
    if brief := guests(table):
        notice(
            f"no bout of {listing(brief, 5)} holds a whole window, so they are not trained on, and "
            "are in no score of windows. A shorter --window would include them."
        )


def _untrimmed(table: FeatureTable) -> Recipe:
    """The recipe of the windows that `predict` would cut."""
    assert table.recipe
    return replace(table.recipe, cut=replace(table.recipe.cut, trim=0))


def _with_columns_of(table: FeatureTable, found: FeatureTable) -> FeatureTable:
    if found.features == table.features:
        return found
    return found.select([found.features.index(name) for name in table.features])


def labelled_windows(table: FeatureTable) -> FeatureTable:
    """Every window on or near labelled time. Unlike a training window, one may bridge a hole.

    A guest's windows bear the host's name, so that the same fold labels them.
    """
    stretches, recipe = stretches_of(table), _untrimmed(table)
    near, cut = near_labels(table, stretches), recipe.cut

    def blocks() -> Iterator[Block]:
        return kept(stretches.blocks(cut), near)

    label, header = (
        partial(stretches.codes, labels=table.labels),
        Header(recipe.names(), table.labels),
    )
    found = table_of(blocks(), recipe.compute, label, header, table.origin, stretches.segments, cut)
    found = replace(
        found,
        rows=found.rows.replace({"subject": guests(table)}),
        recipe=recipe,
        raw=lambda: (block.windows for block in blocks()),
    )
    return _with_columns_of(table, found)


def border_windows(table: FeatureTable) -> FeatureTable:
    """The windows with a labelled centre that reach past its bout. Short bouts have no others."""
    stretches, recipe = stretches_of(table), _untrimmed(table)
    label, cut = partial(stretches.codes, labels=table.labels), recipe.cut

    def keep(owners: np.ndarray, starts: np.ndarray) -> np.ndarray:
        centres = label(owners, starts + cut.length / cut.rate / 2)
        return stretches.cross_a_border(owners, starts, cut) & (centres >= 0)

    found = tabulate(
        stretches.recordings, stretches.segments, recipe, table.labels, label, keep=keep
    )
    return _with_columns_of(table, found)
