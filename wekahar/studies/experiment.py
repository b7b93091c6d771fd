"""An experiment: its file with the overrides folded in, and the grid of cells that it describes."""

import itertools
import math
import os
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import Any, get_args

from wekahar import limits
from wekahar.bridge.trust import Untrusted
from wekahar.errors import OptionError, unknown
from wekahar.features import sets
from wekahar.options import PROTOCOLS, PathLike
from wekahar.sources import file_source
from wekahar.studies import keys, safety
from wekahar.studies.keys import CELL_KEYS, OPTIONS, Settings, dashed, layers

BUILT_IN = Path(str(resources.files("wekahar.experiments")))
PATHS = ("data", *(key for key, each in OPTIONS.items() if os.PathLike[str] in get_args(each.kind)))
_LEAKS = {"cv": "windows", "fit_on": "table", "borders": "ignore"}


def built_in() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


@dataclass(frozen=True)
class Experiment:
    """`settings` are the file's, with `overrides` in their place."""

    path: Path
    settings: Settings
    overrides: Settings

    def __getitem__(self, key: str) -> Any:
        """A key that has one value for the whole run."""
        return self.settings.get(key, OPTIONS[key].default)

    @property
    def name(self) -> str:
        """A name that is safe in a path: the stem of `...toml` would lead out of a folder."""
        stem = self.path.name.rpartition(".")[0] or self.path.name  # Path.stem varies by Python.
        return stem.strip(". ") or "experiment"

    @property
    def built_in(self) -> bool:
        return self.path.parent == BUILT_IN

    @property
    def named_files(self) -> list[Path]:
        """The files, other than the data, that its keys name."""
        named = [self.settings.get(key) for key in PATHS if key != "data"]
        return [Path(each) for each in named if isinstance(each, str) and os.path.isfile(each)]

    @cached_property
    def needs_trust(self) -> bool:
        """Whether a file with all these settings would need --trust."""
        try:
            safety.check_cells(self.cells(), {}, self.path.name)
        except Untrusted:
            return True
        return False

    def values(self, key: str) -> list[Any]:
        """Each value that a grid key has in some cell."""
        return list(dict.fromkeys(v for grid in self._grids() for v in grid.get(key, [None])))

    def cells(self, each: Mapping[str, list[Any]] | None = None) -> list[Settings]:
        """The keys that each cell sets. `each` says what a key's value "each" stands for."""
        grids = list(self._grids())
        for grid, (key, names) in itertools.product(grids, (each or {}).items()):
            if key in grid:
                grid[key] = [n for v in grid[key] for n in (names if v == "each" else [v])]
        size = sum(math.prod(map(len, grid.values())) for grid in grids)
        if size > limits.GRID_CELLS:
            raise OptionError(
                f"the grid has {size:,} cells, over the limit of {limits.GRID_CELLS:,}. "
                "Shorten its lists, or split it into several experiments."
            )
        return [
            dict(zip(grid, values, strict=True))
            for grid in grids
            for values in itertools.product(*grid.values())
        ]

    def _grids(self) -> Iterator[dict[str, list[Any]]]:
        top, parts = self.settings, self.settings.get("part") or [{}]
        for number, part in enumerate(parts, 1):
            name = part.get("name") or (f"Part {number}" if len(parts) > 1 else "")
            for protocol in top["protocol"]:
                side = protocol.replace("-", "_")
                found = {"cv": ["windows"]} if protocol == "published" else {}
                for layer in (top, top.get(side, {}), part, part.get(side, {})):
                    found |= layer
                grid = {k: found[k] if OPTIONS[k].grid else [found[k]] for k in ORDER if k in found}
                yield {"part": [name], "protocol": [protocol], **grid}


# The grid's keys, from the slowest to change to the fastest. Any others come before the classifier.
_FIRST = ("sensors", "features", "first_features", "window", "overlap", "trim", "rate", "axes")
_THEN = ("borders", "clean", "scenario", "rest", "augment", "smote", "select", "standardise")
_LAST = ("classifier", "cv", "folds", "fit_on", "seed")
ORDER = (*_FIRST, *_THEN, *(k for k in CELL_KEYS if k not in (*_FIRST, *_THEN, *_LAST)), *_LAST)


def load(experiment: PathLike, overrides: Mapping[str, Any]) -> Experiment:
    """A built-in experiment by name, or a TOML file. Paths in a file are relative to it."""
    path = BUILT_IN / f"{experiment}.toml" if experiment in built_in() else Path(experiment)
    if not path.is_file():
        raise unknown("experiment or file", experiment, built_in())
    try:
        content = tomllib.loads(file_source(path).read())
    except tomllib.TOMLDecodeError as error:
        raise OptionError(f"{path} is not valid TOML: {error}.") from None
    safety.check_keys(content, path.name)
    own, given = keys.checked(content, path.name), keys.checked(overrides, "the options")
    _locate(own, path.parent, bool(given.get("trust")))
    found = Experiment(path, _overridden(own, given), given)
    _check(found)
    if not found["trust"]:  # Even among ours, where a user may have put a received file.
        safety.check_cells(found.cells(), given, path.name)
        if "data" not in given:
            safety.check_data(found["data"], path.name)
    return found


def _locate(settings: Settings, folder: Path, trust: bool) -> None:
    """Make the paths in a file's settings start from its folder."""
    for key in PATHS:
        if isinstance(value := settings.get(key), str):
            if not trust:
                safety.check_paths(key, value)
            if folder != BUILT_IN and os.path.exists(folder / value):
                settings[key] = str(folder / value)
    for layer in layers(settings):
        if "features" in layer:
            if not trust:
                safety.check_paths("features", layer["features"])
            layer["features"] = [with_code_in(folder, each) for each in layer["features"]]


def with_code_in(folder: Path, features: Any) -> Any:
    """A value of `features`, in which each FILE.py:NAME starts from the folder."""
    if not sets.is_code(features):
        return features
    return tuple(
        str(folder / os.path.expanduser(part)) if sets.is_code_part(part) else part
        for part in map(str, sets.parts(features))
    )


def _overridden(own: Settings, given: Settings) -> Settings:
    """The settings that a file would hold if the overrides were written into it."""
    top = own | {key: value for key, value in given.items() if key not in CELL_KEYS}
    if "protocol" not in top:
        asked = any("published" in layer for layer in layers(top))
        top["protocol"] = list(PROTOCOLS) if asked else ["held-out"]
    top["protocol"] = list(dict.fromkeys(top["protocol"]))
    for key in (key for key in CELL_KEYS if key in given):
        if key in ("cv", "folds") and len(top["protocol"]) > 1:  # The paper keeps its own split.
            for layer in top.get("part") or [top]:
                layer.setdefault("held_out", {})[key] = given[key]
        else:
            for layer in layers(top):
                layer.pop(key, None)
            top[key] = given[key]
    return top


def _check(experiment: Experiment) -> None:
    cells = experiment.cells()
    for cell, (key, leak) in itertools.product(cells, _LEAKS.items()):
        if cell["protocol"] == "held-out" and cell.get(key) == leak:
            raise OptionError(
                f'{dashed(key)} = "{leak}" belongs to the published protocol alone. '
                "Put it under [published], or pass --protocol published."
            )
    grouped = experiment["scenarios"] or "rest" in experiment.overrides
    if grouped and not any(cell.get("scenario") for cell in cells):
        raise OptionError("scenarios and rest need a scenario. Add --scenario each.")
    by_subject = {None, "subjects", "split"} & {cell.get("cv") for cell in cells}
    if experiment["test_subjects"] and not by_subject:
        raise OptionError("test-subjects needs cv to be subjects or split.")
