"""A model as real Weka classes, with ARFF that matches it."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from wekahar.bridge.linear import to_weka
from wekahar.errors import DataError, OptionError
from wekahar.features.extract import table_of
from wekahar.features.table import FeatureTable, describe_rows, sidecar
from wekahar.files import staged_file
from wekahar.header import Floats, Ints
from wekahar.keywords import given, public
from wekahar.models.labeller import Labeller
from wekahar.models.model import Model, load_model
from wekahar.models.stretches import Stretches
from wekahar.models.suiting import suitable
from wekahar.options import Exporting, Loading, PathLike
from wekahar.outputs import check_ours, check_outputs
from wekahar.signals.recordings import Origin
from wekahar.text import match_key

_EXPORTED = "Matches an exported wekahar model."


@public
def export_model(
    model: PathLike | Model, path: PathLike, data: Any = None, **options: Unpack[Exporting]
) -> Path:
    """Write the model as Weka's at `path`, and ARFF that matches it. Returns the ARFF's path.

    The ARFF holds the windows that `predict` would cut from `data`, or else only the header. Weka
    labels each window alone: it does not smooth or turn, or answer `unknown` or `non-wear`.

    >>> import tempfile, wekahar
    >>> model = wekahar.train("demo", only_subjects="p001,p007", features="ulster27")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     wekahar.export_model(model, f"{folder}/m.model").name
    'm.arff'
    """
    loaded, target = load_model(model, **given(Loading, options)), Path(path)
    if target.suffix.lower() == ".arff":
        raise OptionError(f"{target} is to hold the Weka model. Name it {target.stem}.model.")
    arff = target.with_suffix(".arff")
    check_outputs([target, arff, sidecar(arff)], [*loaded.paths, data, *options.values()])
    check_ours(arff, f"% {_EXPORTED}".encode())
    table = _table(loaded, data, options)
    with staged_file(target, (*loaded.paths, *table.origin.paths)) as scratch:
        scratch.write_bytes(_weka(loaded))
        table.write_arff(scratch.with_suffix(".arff"), target.parent, _EXPORTED)
    return arff


def _weka(model: Model) -> bytes:
    if model.linear is None:
        return model.arrays["weka"].tobytes()
    weights, bias = model.linear.raw_coefficients()
    terms = np.vstack([bias, weights])
    # A class that no window trained on lies far below the others' mean, and so never wins.
    every = np.repeat(terms.mean(axis=1, keepdims=True), len(model.card.labels), axis=1)
    every[0] -= 100
    every[:, model.linear.classes] = terms
    return to_weka(model.header, every[1:], every[0], model.linear.centre)


def _table(model: Model, data: Any, options: Exporting) -> FeatureTable:
    card, labeller = model.card, Labeller(model)
    if data is None:
        X, origin = np.empty((0, len(card.selected))), Origin("model", simulated=card.simulated)
        return FeatureTable(model.header, X, np.empty(0, int), describe_rows(0), origin)
    stretches, cut = Stretches(suitable(card, data, options)), labeller.cut
    origin, activities = stretches.recordings.origin, stretches.recordings.activities
    origin = replace(origin, simulated=origin.simulated or card.simulated)
    known = pd.Index(map(match_key, card.labels)).get_indexer([*map(match_key, activities), None])

    def label(owners: Ints, centres: Floats) -> Ints:
        return np.asarray(known[stretches.codes(owners, centres, activities)])

    blocks = labeller.blocks(stretches)
    table = table_of(blocks, model.inputs, label, model.header, origin, stretches.segments, cut)
    if not len(table):
        raise DataError(f"{origin.name} has no unbroken stretch as long as the model's window.")
    return table
