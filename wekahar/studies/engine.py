"""The one loop that runs every experiment."""

import platform
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from wekahar import arff, files
from wekahar.data import Data, read
from wekahar.errors import DataError, listing, notice
from wekahar.evaluation import cache
from wekahar.evaluation.plan import Plan
from wekahar.evaluation.schedule import Resources
from wekahar.features.table import FeatureTable
from wekahar.options import PathLike, Reading
from wekahar.signals.recordings import SIMULATED
from wekahar.sources import reading
from wekahar.studies.cells import Planned, Planner
from wekahar.studies.experiment import BUILT_IN, Design
from wekahar.studies.tidy import COLUMNS, FORMAT, Results, grid_values, tabulate
from wekahar.text import distinct, slug

_READ_KEYS = set(Reading.__annotations__)
_TABLE_KEYS = (
    "features",
    "first_features",
    "window",
    "overlap",
    "trim",
    "rate",
    "axes",
    "clean",
    "rest",
)
# Settings that leave a run comparable with its paper.
_NEUTRAL = {"data", "jobs", "scheduler", "no_cache", "protocol", "classifier", "fast"}


@dataclass
class Outcome:
    results: Results
    cells: list[Planned]
    inputs: tuple[Path, ...]


def _paper(design: Design, dataset: str) -> pd.DataFrame:
    """The published figures. They are comparable only on the paper's data and settings."""
    name, columns = design.settings.paper_figures, list(COLUMNS["paper"])
    if name is None:
        return pd.DataFrame(columns=columns)
    path = (
        Path(name) if design.path.parent != BUILT_IN and Path(name).is_file() else BUILT_IN / name
    )
    with reading(name):
        frame = files.read_csv(path)
    try:
        frame["value"] = frame["value"].astype(float)
    except (KeyError, ValueError):
        raise DataError(f"{name} needs a column of numbers called value.") from None
    own = path.parent != BUILT_IN or design.path.parent == BUILT_IN  # not a changed copy of ours
    same = own and dataset and design.overrides.model_fields_set <= _NEUTRAL
    frame["comparable"] = [
        "yes" if same and each == dataset else "no"
        for each in frame.get("dataset", [""] * len(frame))
    ]
    return frame.reindex(columns=columns, fill_value="")


def execute(design: Design, data: Data | None = None, *, for_arff: bool = False) -> Outcome:
    """Check everything, train, and tabulate. A cell that fails is recorded, and the rest finish."""
    started, settings = time.perf_counter(), design.settings
    plan = Plan(Resources(settings.jobs, settings.scheduler, not settings.no_cache))
    cells = design.cells()
    whole = data is None  # Data from the caller may be any part of a data set.
    data = read(settings.data if data is None else data, **settings.model_dump(include=_READ_KEYS))
    paper = _paper(design, data.origin.dataset if whole else "")
    planner = Planner(data, settings, plan)
    design.cells(scenarios=max(len(planner.expand(cell)) for cell in cells))
    expanded = dict.fromkeys(each for cell in cells for each in planner.expand(cell))
    order = {name: i for i, name in enumerate(dict.fromkeys(c.scenario for c in expanded))}
    planned = [planner.add(cell) for cell in sorted(expanded, key=lambda c: order[c.scenario])]
    if all(each.skipped for each in planned):
        raise planned[0].skipped or AssertionError
    for reason, count in Counter(str(each.skipped) for each in planned if each.skipped).items():
        notice(f"skipping {count} of {len(planned)} cells: {reason}")
    for table in {each.table for each in planned if each.table and for_arff}:
        arff.check(table.header)
    plan.run()

    origin, tables = data.origin, tabulate(planned, planner.activities) | {"paper": paper}
    described = (
        f"{origin.name}: for real data, pass --data FOLDER" if origin.simulated else origin.name
    )
    tables["results"] = tables["results"].assign(
        fast="yes" if settings.fast else "no", data=described
    )
    first = next(each.table for each in planned if each.table)
    run = {
        "format": FORMAT,
        "experiment": design.name,
        "title": settings.title or design.name,
        "paper": settings.paper,
        "metric": settings.metric,
        "seed": planned[0].cell.seed,
        "fast": settings.fast,
        "settings": settings.model_dump(exclude_defaults=True) | design.overrides.grid(),
        "data": {
            "name": origin.name,
            "sha256": data.digest(),
            "simulated": SIMULATED if origin.simulated else False,
            "citation": origin.citation,
            "subjects": len(first.subject_names),
            "activities": planner.activities,
        },
        "versions": cache.versions() | {"Python": platform.python_version()},
        "seconds": round(time.perf_counter() - started, 1),
    }
    named = [
        Path(each) for each in (settings.scenarios, settings.paper_figures) if isinstance(each, str)
    ]
    return Outcome(Results(run, **tables), planned, (*origin.paths, design.path, *named))


def export_arff(outcome: Outcome, folder: PathLike) -> None:
    """Write each table whole, and as each selector reduced it under the published protocol."""
    usable = [each for each in outcome.cells if each.table and each.cell.axes != "pca"]
    values = pd.DataFrame(map(grid_values, usable))
    varying = [key for key in _TABLE_KEYS if values[key].nunique() > 1]
    exports: dict[tuple[str, ...], tuple[FeatureTable, str]] = {}
    for each, row in zip(usable, values.to_dict("records"), strict=True):
        assert each.table
        name = (outcome.results.run["experiment"], *(row[key] for key in [*varying, "scenario"]))
        exports.setdefault(name, (each.table, ""))
        fold, selector = each.folds[0], each.cell.select
        if (
            each.cell.fit_on == "table"
            and fold.prepared
            and isinstance(fold.prepared.outcome, dict)
        ):
            remark = f"Reduced by {selector} on all rows, so a score on this file is optimistic."
            exports.setdefault((*name, selector), (each.table.select(fold.columns), remark))
    names = distinct("-".join(slug(word) for word in name if word) for name in exports)
    with files.staged(folder, outcome.inputs) as stage:
        for stem, (table, remark) in zip(names, exports.values(), strict=True):
            table.write_arff(stage / f"{stem}.arff", folder, remark)
    earlier = Path(folder).glob(f"{slug(outcome.results.run['experiment'])}-*.arff")
    if stale := sorted(path.name for path in earlier if path.stem not in names):
        notice(f"in {folder}, {listing(stale, 2)} came from an earlier run.")
