"""Experiment files: their keys, and the grid of cells that they describe."""

import itertools
import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from wekahar import limits
from wekahar.errors import OptionError, unknown
from wekahar.options import PathLike
from wekahar.sources import file_source

BUILT_IN = Path(str(resources.files("wekahar.experiments")))
Value = TypeVar("Value")
Some = Annotated[
    list[Value],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    Field(min_length=1),
]
Names = Annotated[
    str | list[str | int] | None,
    BeforeValidator(lambda value: str(value) if isinstance(value, int) else value),
]
# As text, 4.0 is refused with the advice to write 4s. As a number it would pass for 4 samples.
Length = Annotated[
    int | str, BeforeValidator(lambda value: str(value) if isinstance(value, float) else value)
]
Protocol = Literal["held-out", "published"]


class Grid(BaseModel):
    """The keys that may hold a list. Every combination is a cell."""

    model_config = ConfigDict(extra="forbid")

    features: Some[str] | None = None
    first_features: Some[Annotated[int, Field(gt=0)]] | None = None
    window: Some[Length] | None = None
    overlap: Some[float] | None = None
    trim: Some[Length] | None = None
    rate: Some[float | Literal["own"]] | None = None
    axes: Some[str] | None = None
    borders: Some[Literal["respect", "ignore"]] | None = None
    clean: Some[bool] | None = None
    scenario: Some[str] | None = None
    rest: Some[Literal["negative", "drop", "binary"]] | None = None
    augment: Some[bool] | None = None
    smote: Some[bool] | None = None
    select: Some[str] | None = None
    standardise: Some[bool] | None = None
    classifier: Some[str] | None = None
    cv: Some[Literal["subjects", "loso", "split", "windows"]] | None = None
    folds: Some[int] | None = None
    fit_on: Some[Literal["fold", "table"]] | None = None
    seed: Some[int] | None = None

    @model_validator(mode="before")
    @classmethod
    def _spelling(cls, given: Any) -> Any:
        """Keys may be written as the options are, with hyphens."""
        if not isinstance(given, dict):
            return given
        keys = ["select" if key == "selector" else key.replace("-", "_") for key in given]
        return dict(zip(keys, given.values(), strict=True))

    def grid(self) -> dict[str, list[Any]]:
        return self.model_dump(include=set(Grid.model_fields), exclude_none=True)


class Part(Grid):
    """A grid, with what differs under each protocol."""

    name: str = ""
    held_out: Grid = Grid()
    published: Grid = Grid()


class Experiment(Part):
    title: str = ""
    paper: str = ""
    paper_figures: str | None = None
    metric: Literal["accuracy", "balanced_accuracy", "macro_f1"] = "accuracy"
    protocol: Some[Protocol] = ["held-out", "published"]
    part: list[Part] = []
    arff: bool = False
    scenarios: str | dict[str, list[str | int]] | None = None
    test_subjects: Names = None

    data: str = "demo"
    pattern: str | None = None
    label: str | None = None
    subject: str | None = None
    columns: str | dict[str, str] | None = None
    intervals: str | None = None
    units: str | None = None
    time_unit: str | None = None
    source_rate: float | None = None
    date_order: str | None = None
    ignore: Names = None
    only_activities: Names = None
    only_subjects: Names = None

    jobs: int | None = None
    fast: bool = False
    scheduler: str | None = None
    no_cache: bool = False


@dataclass(frozen=True)
class Cell:
    """One evaluation. None stands for the default."""

    part: str = ""
    features: str | None = None
    first_features: int | None = None
    window: int | str | None = None
    overlap: float | None = None
    trim: int | str | None = None
    rate: float | str | None = None
    axes: str | None = None
    borders: str = "respect"
    clean: bool = False
    scenario: str | None = None
    rest: str = "negative"
    augment: bool | None = None
    smote: bool = False
    select: str = "none"
    standardise: bool = False
    classifier: str = "default"
    protocol: str = "held-out"
    cv: str = "subjects"
    folds: int | None = None
    fit_on: str = "fold"
    seed: int = 1


def built_in() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def _validated(content: Mapping[str, Any], where: str) -> Experiment:
    try:
        return Experiment.model_validate(dict(content))
    except ValidationError as error:
        problem = error.errors()[0]
    path = [str(step) for step in problem["loc"]]
    if problem["type"] == "extra_forbidden":
        model = Experiment if len(path) == 1 else Part if path[-2].isdigit() else Grid
        keys = [key.replace("_", "-") for key in model.model_fields]
        raise unknown(f"key in {where}:", path[-1].replace("_", "-"), keys)
    key = ".".join(step for step in path if step in Experiment.model_fields).replace("_", "-")
    raise OptionError(f"in {where}, {key} is {problem['input']!r}. {problem['msg']}.")


@dataclass(frozen=True)
class Design:
    """An experiment file, with the settings that were given over it."""

    path: Path
    settings: Experiment
    overrides: Experiment

    @property
    def name(self) -> str:
        return self.path.stem

    def cells(self, scenarios: int = 1) -> list[Cell]:
        """Each cell once. Toward the limit, `scenario = "each"` counts `scenarios` times."""
        grids = list(self._grids())
        size = sum(
            math.prod(map(len, grid.values()))
            * (scenarios if "each" in grid.get("scenario", ()) else 1)
            for grid in grids
        )
        if size > limits.GRID_CELLS:
            raise OptionError(
                f"the grid has {size:,} cells, over the limit of {limits.GRID_CELLS:,}. "
                "Shorten its lists, or split it into several experiments."
            )
        rows = (
            dict(zip(g, values, strict=True))
            for g in grids
            for values in itertools.product(*g.values())
        )
        cells = list(dict.fromkeys(map(_cell, rows)))
        if (self.settings.scenarios or self.overrides.rest) and not any(c.scenario for c in cells):
            raise OptionError("scenarios and rest need a scenario. Add --scenario each.")
        if self.settings.test_subjects and not any(c.cv in ("subjects", "split") for c in cells):
            raise OptionError("test-subjects needs cv to be subjects or split.")
        return cells

    def _grids(self) -> Iterator[dict[str, list[Any]]]:
        top, given = self.settings, self.overrides.grid()
        for number, part in enumerate(top.part or [Part()], 1):
            for protocol in top.protocol:
                side = protocol.replace("-", "_")
                grid: dict[str, list[Any]] = {}
                for layer in (top, getattr(top, side), part, getattr(part, side)):
                    grid |= layer.grid()
                # A split asked for on the command line leaves the paper's own as it was.
                papers = protocol == "published" and len(top.protocol) > 1
                grid |= {k: v for k, v in given.items() if not (papers and k in ("cv", "folds"))}
                if protocol == "published":
                    grid.setdefault("cv", ["windows"])
                name = part.name or (f"Part {number}" if len(top.part) > 1 else "")
                grid |= {"part": [name], "protocol": [protocol]}
                yield {field.name: grid[field.name] for field in fields(Cell) if field.name in grid}


def _cell(values: dict[str, Any]) -> Cell:
    if values["protocol"] == "published" and values["cv"] == "windows":
        values.setdefault("fit_on", "table")
    for key, leak in (("cv", "windows"), ("fit_on", "table"), ("borders", "ignore")):
        if values["protocol"] == "held-out" and values.get(key) == leak:
            raise OptionError(
                f'{key.replace("_", "-")} = "{leak}" belongs to the published protocol alone. '
                "Put it under [published], or pass --protocol published."
            )
    if values.get("borders") == "ignore":  # Such windows are neither resampled nor trimmed.
        values |= {"rate": None, "trim": None}
    if values.get("fit_on") == "table":  # Copies could not follow rows that SMOTE made.
        values["augment"] = False
    return Cell(**values)


def load(experiment: PathLike, overrides: Mapping[str, Any]) -> Design:
    """A built-in experiment by name, or a TOML file. Paths in a file are relative to it."""
    path = BUILT_IN / f"{experiment}.toml" if experiment in built_in() else Path(experiment)
    if not path.is_file():
        raise unknown("experiment or file", experiment, built_in())
    try:
        content = tomllib.loads(file_source(path).read())
    except tomllib.TOMLDecodeError as error:
        raise OptionError(f"{path} is not valid TOML: {error}.") from None
    settings = _validated(content, path.name)
    for key in ("data", "intervals", "scenarios", "paper_figures"):
        value = getattr(settings, key)
        if isinstance(value, str) and path.parent != BUILT_IN and (path.parent / value).exists():
            setattr(settings, key, str(path.parent / value))
    plain = {k: str(v) if isinstance(v, Path) else v for k, v in overrides.items() if v is not None}
    given = _validated(plain, "the options")
    update = {key: getattr(given, key) for key in given.model_fields_set - set(Grid.model_fields)}
    return Design(path, settings.model_copy(update=update), given)
