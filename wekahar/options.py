"""Every option, declared once, in a typed group.

The command line's flags, the public calls' keywords and the keys of an experiment file are all
made from these groups. This module imports nothing heavy, so that --help answers at once.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

Names = str | Iterable[object] | None  # a list, text with commas, or both
PathLike = str | os.PathLike[str]

PROTOCOLS = ("held-out", "published")
METRICS = ("accuracy", "balanced_accuracy", "macro_f1")


@dataclass(frozen=True)
class Option:
    """What a keyword means. A value of None always stands for the default."""

    metavar: str | None
    help: str
    default: Any = None
    grid: bool = False  # whether an experiment may give a list, with a cell for each value
    repeatable: bool = False  # on the command line
    in_files: bool = True  # whether an experiment file may set it
    name: str = ""  # `declared` fills in these two
    kind: Any = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def words(self, value: Any) -> list[str]:
        """The words that give this value on the command line."""
        if isinstance(value, bool):
            return [self.flag if value else f"--no-{self.flag[2:]}"]
        if isinstance(value, Mapping):
            value = [f"{key}={each}" for key, each in value.items()]
        if not isinstance(value, list | tuple):
            return [self.flag, str(value)]
        if self.repeatable:
            return [word for each in value for word in (self.flag, str(each))]
        return [self.flag, ",".join(map(str, value))]


class Parsing(TypedDict, total=False):
    pattern: Annotated[str | None, Option("TEXT", "Names from paths: '{subject}/{activity}.csv'.")]
    label: Annotated[str | None, Option("COLUMN", "The column of activities.")]
    subject: Annotated[str | None, Option("COLUMN", "The column of subjects.")]
    columns: Annotated[
        str | Mapping[str, str] | None,
        Option("TEXT", "By name or position: time=t,x=a,y=b,z=c,gyro=gx+gy+gz,torso.acc=1-3."),
    ]
    intervals: Annotated[PathLike | None, Option("FILE", "A diary of start, end and activity.")]
    units: Annotated[str | None, Option("g|m/s2|mg", "Of files that do not name theirs.")]
    gyro_units: Annotated[str | None, Option("rad/s|deg/s", "Of files that do not name theirs.")]
    counts_per_g: Annotated[float | None, Option("N", "For integer codes: g = (code - zero) / N.")]
    zero: Annotated[float | None, Option("N", "The integer code for 0 g.")]
    time_unit: Annotated[str | None, Option("s|ms|us|ns|days", "Of files that do not name theirs.")]
    source_rate: Annotated[float | None, Option("HZ", "The sampling rate of data with no clock.")]
    date_order: Annotated[str | None, Option("dmy|mdy", "For dates such as 03/04/2026.")]
    timezone: Annotated[
        str | None, Option("NAME", "Of times that give none, and for local days: Europe/Oslo.")
    ]
    encoding: Annotated[str | None, Option("NAME", "Of text that is not UTF-8, such as cp1252.")]
    rename: Annotated[
        PathLike | Mapping[str, str] | None,
        Option("TEXT", "Rename or merge activities: 'wlk=walking,0=', or a CSV of two columns."),
    ]
    ignore: Annotated[
        Names, Option("COLUMN", "Leave a column of a ready table out.", repeatable=True)
    ]
    keep: Annotated[
        Names, Option("COLUMN", "Keep a column of a ready table as a feature.", repeatable=True)
    ]
    only_activities: Annotated[Names, Option("A,B", "Keep these activities.")]
    only_subjects: Annotated[Names, Option("1,2", "Keep these subjects.")]


class Sensing(TypedDict, total=False):
    sensors: Annotated[
        Names,
        Option(
            "LIST",
            "all, or kinds, positions or names: acc,gyro or thigh or back.acc. "
            "Default: a saved model's own, else the first accelerometer.",
            grid=True,
        ),
    ]


class Overlapping(TypedDict, total=False):
    overlap: Annotated[
        float | None,
        Option(
            "SHARE",
            "Of a window with the next. Default: a saved model's own, else 0.",
            0,
            grid=True,
        ),
    ]


class Cutting(Overlapping, total=False):
    window: Annotated[
        str | int | None, Option("4s|204", "In seconds, or in samples.", "4s", grid=True)
    ]
    trim: Annotated[
        str | int | None, Option("2s", "Cut this from both ends of each segment.", 0, grid=True)
    ]
    rate: Annotated[
        float | None, Option("HZ", "The rate to work at. Default: the data's own.", grid=True)
    ]


class Featuring(TypedDict, total=False):
    features: Annotated[
        str | Callable[..., Any] | Sequence[str | Callable[..., Any]] | None,
        Option(
            "A,B",
            "motion, ulster27, wisdm112, or your own FILE.py:NAME. Default: a saved model's own, "
            "motion for the default model, else ulster27.",
            grid=True,
        ),
    ]


class Describing(Featuring, total=False):
    axes: Annotated[str | None, Option("xyz", "The axes to use.", "xyz", grid=True)]


class Grouping(TypedDict, total=False):
    scenario: Annotated[
        str | None, Option("NAME", "One scenario against the other activities.", grid=True)
    ]
    scenarios: Annotated[
        PathLike | Mapping[str, Sequence[object]] | None,
        Option("FILE", "Scenarios, as TOML or CSV."),
    ]
    rest: Annotated[
        str | None,
        Option("KIND", "The other activities: negative, drop or binary.", "negative", grid=True),
    ]


class Seeding(TypedDict, total=False):
    seed: Annotated[
        int | None,
        Option("N", "For splits, augmentation, SMOTE and Python's models.", 1, grid=True),
    ]


class Adding(Seeding, total=False):
    """The rows that are added for training."""

    augment: Annotated[
        bool | None,
        Option(
            None,
            "Also train on altered copies of the windows. On for the default model on motion.",
            grid=True,
        ),
    ]
    continuous: Annotated[
        bool | None,
        Option(
            None,
            "Train across changes of label, learn smoothing, and score every second. On where "
            "labels change inside unbroken recordings.",
            grid=True,
        ),
    ]


class Preparing(Adding, total=False):
    """What is done to training rows, inside each fold."""

    smote: Annotated[bool | None, Option(None, "Level the classes with SMOTE.", False, grid=True)]
    select: Annotated[
        str | None,
        Option("NAME", "Select features: cfs, consistency or infogain:20.", "none", grid=True),
    ]
    standardise: Annotated[
        bool | None, Option(None, "Scale features on the training fold.", False, grid=True)
    ]
    tune: Annotated[
        str | Sequence[str] | None,
        Option("K=1,11", "Choose a classifier's option in each fold, by subject.", repeatable=True),
    ]


class Learning(Preparing, total=False):
    fast: Annotated[
        bool | None, Option(None, "Train MultilayerPerceptron in a compiled loop.", False)
    ]


class Splitting(Seeding, total=False):
    cv: Annotated[
        str | None, Option("KIND", "subjects, loso, split or windows.", "subjects", grid=True)
    ]
    folds: Annotated[int | None, Option("N", "Default: 5 by subject, 10 by window.", grid=True)]
    test_subjects: Annotated[Names, Option("1,2", "Test on these, and train on the rest.")]


class Running(TypedDict, total=False):
    jobs: Annotated[int | None, Option("N", "Workers. Default: one for each core.")]
    scheduler: Annotated[str | None, Option("ADDRESS", "Run on this Dask cluster.", in_files=False)]
    cache: Annotated[bool | None, Option(None, "Read and keep finished folds.", True)]


class Trusting(TypedDict, total=False):
    trust: Annotated[
        bool | None,
        Option(
            None,
            "Let a model or experiment file use schemes, packages or code outside the safe list.",
            False,
            in_files=False,
        ),
    ]


class Turning(TypedDict, total=False):
    as_worn: Annotated[
        bool | None, Option(None, "Never turn back a device that seems worn the other way.", False)
    ]


class Decoding(Turning, total=False):
    """From windows' probabilities to labels."""

    smooth: Annotated[
        str | None, Option("10s|none", "Average over this span. Default: what the model learnt.")
    ]
    unknown: Annotated[
        float | None,
        Option("SHARE", "Of known windows that may be given up as unknown; 0 for none.", 0.02),
    ]


class Loading(Featuring, Trusting, total=False):
    """All that opening a model may need."""


class Labelling(Loading, Overlapping, Decoding, total=False):
    """All that decides how a model labels."""


class Sourcing(Parsing, Sensing, total=False):
    """All that decides what is read."""


class Extracting(Sensing, Cutting, Describing, total=False):
    """All that decides the columns and rows that recordings give."""


class Tabling(Sourcing, Extracting, Grouping, total=False):
    """All that leads from data to a table."""


class Training(Tabling, Learning, Running, total=False):
    """All that leads from data to a model."""


class Evaluating(Training, Splitting, total=False):
    """All that leads from data to a score."""


class Scoring(Evaluating, Decoding, total=False):
    adapt: Annotated[
        str | None, Option("30s", "Measure what this much of each activity from a person gains.")
    ]


class Folding(Tabling, Adding, Splitting, total=False):
    """All that leads from data to the rows of each fold."""


class Exporting(Sourcing, Loading, total=False):
    """All that leads from a model and data to the model's input."""


class Adapting(Exporting, Turning, total=False):
    """All that leads from a model and a person's data to their own model."""


class Predicting(Sourcing, Labelling, total=False):
    """All that leads from a model and data to labels."""
