"""DATA of any kind, by path, by name or in memory: recordings, or a table of ready features."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from wekahar.datasets import download, simulator
from wekahar.datasets.public import DATASETS, read_dataset, recognise
from wekahar.errors import DataError, OptionError, listing
from wekahar.features.table import FeatureTable
from wekahar.io import frames, tables
from wekahar.io.checking import checked
from wekahar.io.folder import read_chunks, read_sources
from wekahar.io.pattern import Pattern
from wekahar.io.reading import NotARecording, Options
from wekahar.io.renaming import Renaming
from wekahar.keywords import declared, public, settled
from wekahar.options import Names, PathLike, Sourcing
from wekahar.signals.copies import without_copies
from wekahar.signals.recordings import Origin, Recordings
from wekahar.signals.sensors import FIRST
from wekahar.sources import find
from wekahar.text import pick

Data = Recordings | FeatureTable

# Options that say how to make sense of files. The first five also overrule a known data set's own.
_LAYOUT = ("pattern", "columns", "label", "subject", "intervals")
_NUMBERS = ("units", "gyro_units", "counts_per_g", "zero", "time_unit", "source_rate")
_OF_TABLES = ("ignore", "keep")
OF_FILES = (*_LAYOUT, *_NUMBERS, "date_order", *_OF_TABLES)


@public
def read(data: PathLike | Data | pd.DataFrame | np.ndarray, **options: Unpack[Sourcing]) -> Data:
    """Read a file, a folder, an archive, a data set by name, a data frame or an array.

    Raw signals give Recordings, in m/s² and rad/s. ARFF, tables of features and UCI HAR give a
    FeatureTable. An array has the shape (samples, 3), and needs `source_rate`. With no `sensors`,
    every sensor is kept, for `extract` to choose from.

    >>> import numpy as np, wekahar
    >>> lying = np.random.default_rng(0).normal([0, 0, 1], 0.01, (500, 3))
    >>> recordings = wekahar.read(lying, source_rate=50)
    >>> recordings.samples, recordings.files[0].units
    (500, 'g')
    """
    found = load(data, options)
    if isinstance(found, Recordings) and options.get("sensors") is not None:
        return found.choose(None if options["sensors"] == FIRST else options["sensors"])
    return found


def load(data: PathLike | Data | pd.DataFrame | np.ndarray, options: Mapping[str, Any]) -> Data:
    """As `read`, with at least the sensors that the options ask for, but none chosen yet."""
    given = settled(Sourcing, options)
    if isinstance(given["intervals"], pd.DataFrame):
        given["intervals"] = frames.as_source(given["intervals"], "the diary")
    renaming = Renaming.parse(given["rename"], given["encoding"])
    if isinstance(data, Recordings | FeatureTable):
        _refuse(given, OF_FILES, f"{data.origin.name} has already been read")
        found, fresh = data, False
    elif isinstance(data, pd.DataFrame | np.ndarray):
        found, fresh = _read_frame(data, given), True
    elif not isinstance(data, str | os.PathLike):
        raise DataError(
            f"cannot read a {type(data).__name__}. Give a path, a data frame or a NumPy array."
        )
    elif data in simulator.SIMULATIONS and not Path(data).exists():
        _refuse(given, OF_FILES, f"{data} is simulated")
        found, fresh = simulator.simulate(str(data)), False
    else:
        found, fresh = _read_path(data, given), True
    if isinstance(found, Recordings):
        _refuse(
            given, _OF_TABLES, f"{found.origin.name} holds raw signals, not a table of features"
        )
    found = _renamed(found, renaming)
    found = found.only(activities=given["only_activities"], subjects=given["only_subjects"])
    return without_copies(found) if fresh and isinstance(found, Recordings) else found


def _refuse(given: Mapping[str, Any], names: tuple[str, ...], reason: str) -> None:
    if flags := [declared(Sourcing)[name].flag for name in names if given[name] not in (None, [])]:
        raise OptionError(f"{reason}, so {listing(flags)} cannot apply. Leave that out.")


def _renamed(data: Data, renaming: Renaming) -> Data:
    if renaming.path:
        data = replace(data, origin=replace(data.origin, paths=(*data.origin.paths, renaming.path)))
    if isinstance(data, FeatureTable):
        return renaming.table(data)
    if not renaming.rules:
        return data
    renaming.check(data.activities)
    names = {*data.activities, *data.origin.labels}
    return data.renamed({name: renaming(name) for name in names}).harmonised()


def _without(table: FeatureTable, columns: Names) -> FeatureTable:
    if not columns:
        return table
    ignored = pick("column", columns, table.features)
    return table.select([j for j, name in enumerate(table.features) if name not in ignored])


def _table_roles(how: Options) -> dict[str, str]:
    return {role: how.columns[role] for role in ("subject", "activity") if role in how.columns}


def _diary_path(given: Mapping[str, Any]) -> tuple[Path, ...]:
    diary = given["intervals"]
    return (Path(diary).expanduser(),) if diary and isinstance(diary, str | os.PathLike) else ()


def _read_frame(data: pd.DataFrame | np.ndarray, given: Mapping[str, Any]) -> Data:
    how, name = checked(given), "the array" if isinstance(data, np.ndarray) else "the data frame"
    _refuse(given, ("pattern",), f"{name} has no path")
    if isinstance(data, np.ndarray):
        data = frames.from_array(data, by_position=bool(how.columns))
    origin = Origin(name, paths=_diary_path(given))
    try:
        return read_chunks(partial(frames.chunks, frames.flattened(data)), origin, how)
    except NotARecording:
        ignore, keep = given["ignore"], given.get("keep")
        if (table := tables.from_frame(data, origin, _table_roles(how), ignore, keep)) is None:
            raise
        return table


def _locate(data: PathLike, how: Options) -> Path:
    """A path on disk comes before a data set of the same name."""
    path = Path(data).expanduser()
    if str(data) and path.exists():
        return path
    if data in DATASETS:
        return download.fetch(DATASETS[str(data)], how.kinds)
    names = listing([*simulator.SIMULATIONS, *DATASETS])
    raise DataError(f"there is no file or folder '{data}'. Give a path, or one of: {names}.")


def _read_path(data: PathLike, given: Mapping[str, Any]) -> Data:
    how, diary = checked(given), _diary_path(given)
    pattern = Pattern(given["pattern"]) if given["pattern"] else None
    path = _locate(data, how)
    with find(path, given["encoding"]) as everything:
        sources = [each for each in everything if not any(map(each.path.samefile, diary))]
        dataset = recognise(sources)
        if dataset and not any(given[name] for name in _LAYOUT):
            _refuse(given, _NUMBERS, f"{dataset.title} has its publisher's units and clock")
            found = read_dataset(dataset, sources, how.kinds)
            return _without(found, given["ignore"]) if isinstance(found, FeatureTable) else found
        origin = Origin(path.absolute().name, paths=(path, *diary))
        roles, ignore, keep = _table_roles(how), given["ignore"], given.get("keep")
        as_table = partial(tables.read_tables, sources, origin, roles, ignore, keep, pattern)
        if len(sources) == 1 and sources[0].suffix == ".arff" and (table := as_table()):
            return table
        try:
            return read_sources(sources, origin, how, pattern)
        except NotARecording:
            if (table := as_table()) is None:
                raise
            return table
