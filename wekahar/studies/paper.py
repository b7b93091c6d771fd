"""A paper's own figures, and whether a run can be compared with them."""

from pathlib import Path

import pandas as pd

from wekahar import csvs
from wekahar.errors import DataError
from wekahar.report.results import COLUMNS
from wekahar.sources import reading
from wekahar.studies.experiment import BUILT_IN, Experiment, built_in, load
from wekahar.studies.keys import OF_THE_MACHINE, Settings
from wekahar.studies.tidy import GRID

MOST_VALUE = 100_000  # A value is a score, or the number of a chosen feature.
# Keys that leave a run comparable with its paper.
_NEUTRAL = ("data", "protocol", "classifier", "fast", *OF_THE_MACHINE)
_LABELS = ("title", "paper", "arff")


def _method(settings: Settings) -> Settings:
    """All of an experiment that bears on the comparison."""
    method = {k: v for k, v in settings.items() if k not in (*_NEUTRAL, *_LABELS)}
    return method | {"part": [_method(part) for part in settings.get("part", ())]}


def _as_published(experiment: Experiment, path: Path) -> bool:
    """Whether the figures' own experiment has the same method. Ours share its name."""
    if path.parent == BUILT_IN and path.stem in built_in():
        return _method(experiment.settings) == _method(load(path.stem, {}).settings)
    return set(experiment.overrides) <= {*_NEUTRAL, *_LABELS}


def figures(experiment: Experiment, dataset: str) -> pd.DataFrame:
    """The paper's figures. They are comparable only on the paper's data and settings."""
    name, columns = (
        experiment["paper_figures"],
        [*COLUMNS["paper"][:3], *GRID, *COLUMNS["paper"][3:]],
    )
    if name is None:
        return pd.DataFrame(columns=columns)
    path = Path(name)
    if experiment.built_in and "paper_figures" not in experiment.overrides or not path.is_file():
        path = BUILT_IN / path.name
    try:
        with reading(name):
            frame = csvs.read_csv(path)
        frame["value"] = frame["value"].astype(float)
        if not frame["value"].abs().le(MOST_VALUE).all():
            raise ValueError
    except DataError:
        raise
    except KeyError, ValueError:
        raise DataError(
            f"{name} needs a column called value, of numbers up to {MOST_VALUE:,}."
        ) from None
    same = bool(dataset) and _as_published(experiment, path)
    frame["comparable"] = [
        "yes" if same and each == dataset else "no"
        for each in frame.get("dataset", [""] * len(frame))
    ]
    return frame.reindex(columns=columns, fill_value="")
