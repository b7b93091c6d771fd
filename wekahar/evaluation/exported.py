"""The folds that `evaluate` uses, as ARFF for the Explorer."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from wekahar.errors import notice
from wekahar.evaluation.evaluate import described
from wekahar.evaluation.material import Material, Steps
from wekahar.evaluation.plan import arranged
from wekahar.evaluation.splits import split
from wekahar.features.table import ABOUT, FeatureTable
from wekahar.files import staged
from wekahar.header import Ints
from wekahar.keywords import public, settled
from wekahar.learning.presets import preset
from wekahar.options import Folding, PathLike, Splitting
from wekahar.outputs import check_folder, check_outputs
from wekahar.tabling import tabled


@public
def export_folds(
    table: Any, folder: PathLike, classifier: Any = None, **options: Unpack[Folding]
) -> list[tuple[Path, Path]]:
    """Write the train and test ARFF of each fold that `evaluate` would use, under one header.

    The training files hold the altered copies and border windows that `classifier` would get.
    `table` may also be anything that `read` takes, which gets `ulster27`. Returns each fold's
    two paths.

    >>> import tempfile, wekahar
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pairs = wekahar.export_folds("demo", folder, only_subjects="p001,p007")
    >>> [path.name for path in pairs[1]]
    ['fold2-train.arff', 'fold2-test.arff']
    """
    check_folder(folder)
    chosen, whole = preset(classifier), tabled(table, options)
    if whole.recipe is None or chosen.features not in whole.recipe.set_names:
        chosen = replace(chosen, borders=False)  # Such a table is for a classifier of Weka's.
    whole, steps = arranged(whole, chosen, options)
    parts, material = split(whole, **settled(Splitting, options)), Material(whole)
    pairs = [
        (Path(folder, f"fold{number}-train.arff"), Path(folder, f"fold{number}-test.arff"))
        for number in range(1, len(parts) + 1)
    ]
    check_outputs([path for pair in pairs for path in pair], whole.origin.paths)
    with staged(folder, whole.origin.paths) as stage:
        for number, (paths, (train, test)) in enumerate(zip(pairs, parts, strict=True), 1):
            remark = f"Fold {number} of {len(parts)}. {described(whole, steps)}."
            _training(material, train, steps).write_arff(stage / paths[0].name, folder, remark)
            whole.take(test).write_arff(stage / paths[1].name, folder, remark)
    if steps.augment or steps.borders:
        notice(
            "the training files hold the added rows that the default model trains on. For a "
            "classifier of Weka's, name it with --classifier."
            if classifier is None
            else "the training files hold the added rows too."
        )
    if Path(folder, f"fold{len(parts) + 1}-test.arff").exists():
        notice(f"in {folder}, the files past fold {len(parts)} are from another export.")
    return pairs


def _training(material: Material, train: Ints, steps: Steps) -> FeatureTable:
    rows, parts = material.rows(train, steps), material.parts(train, steps)
    about = pd.concat([each.table.rows[ABOUT].iloc[own] for each, own in parts])
    about = about.iloc[rows.sources].set_axis(np.arange(len(rows.y)))
    return replace(material.table, X=rows.X, y=rows.y, rows=about, raw=None, recordings=None)
