"""The public data sets: recognising their files, and reading them."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from wekahar.errors import DataError
from wekahar.io.folder import read_sources
from wekahar.io.old_diaries import Interval, Intervals
from wekahar.io.pattern import Pattern
from wekahar.io.text.records import Options
from wekahar.signals.recordings import Origin, Recordings
from wekahar.sources import Source

_UCI = "https://archive.ics.uci.edu/static/public/"


@dataclass(frozen=True)
class Dataset:
    """`files` holds a pattern for each kind of file that it needs; the first is the data."""

    name: str
    title: str
    citation: str
    url: str
    rate: float
    files: tuple[str, ...]
    scenarios: dict[str, list[str]] = field(default_factory=dict)

    def find(self, sources: list[Source]) -> list[list[Source]]:
        return [
            [source for source in sources if re.search(f"(^|/){pattern}$", source.name)]
            for pattern in self.files
        ]

    def origin(self, sources: list[Source]) -> Origin:
        paths = tuple({source.path: None for source in sources})
        return Origin(
            self.title,
            self.name,
            self.citation,
            rate=self.rate,
            scenarios=self.scenarios,
            paths=paths,
        )


DATASETS = {
    dataset.name: dataset
    for dataset in (
        Dataset(
            "wisdm-watch",
            "WISDM 2019 (watch)",
            "Weiss (2019), WISDM Smartphone and Smartwatch Activity and Biometrics Dataset, "
            "UCI Machine Learning Repository, data set 507. CC BY 4.0.",
            f"{_UCI}507/wisdm+smartphone+and+smartwatch+activity+and+biometrics+dataset.zip",
            20,
            (r"data_\d+_accel_watch\.txt", r"activity_key\.txt"),
            {
                "Ambulation": ["walking", "jogging", "stairs"],
                "Stationary": ["sitting", "standing", "typing"],
                "Meals": ["soup", "pasta", "drinking"],
                "Hand to mouth": ["chips", "sandwich", "teeth"],
                "Ball sports": ["kicking", "catch", "dribbling"],
                "Hand tasks": ["writing", "clapping", "folding"],
            },
        ),
        Dataset(
            "wisdm-v1",
            "WISDM v1.1",
            "Kwapisz, Weiss and Moore (2010), Activity Recognition using Cell Phone "
            "Accelerometers. Cite it, and keep its readme with any copy.",
            "https://www.cis.fordham.edu/wisdm/includes/datasets/latest/WISDM_ar_latest.tar.gz",
            20,
            (r"WISDM_ar_v1\.1_raw\.txt",),
        ),
        Dataset(
            "hapt",
            "HAPT",
            "Reyes-Ortiz et al., Smartphone-Based Recognition of Human Activities and Postural "
            "Transitions, UCI Machine Learning Repository, data set 341. No commercial use.",
            f"{_UCI}341/smartphone+based+recognition+of+human+activities+and+postural"
            "+transitions.zip",
            50,
            (r"acc_exp\d+_user\d+\.txt", r"RawData/labels\.txt", r"activity_labels\.txt"),
        ),
        Dataset(
            "uci-har",
            "UCI HAR",
            "Anguita et al. (2013), Human Activity Recognition Using Smartphones, "
            "UCI Machine Learning Repository, data set 240. No commercial use.",
            f"{_UCI}240/human+activity+recognition+using+smartphones.zip",
            50,
            (
                r"Inertial Signals/\w+_(train|test)\.txt",
                r"(X|y|subject)_(train|test)\.txt",
                r"(features|activity_labels)\.txt",
            ),
        ),
    )
}


def recognise(sources: list[Source]) -> Dataset | None:
    return next((dataset for dataset in DATASETS.values() if all(dataset.find(sources))), None)


def numbers(source: Source) -> np.ndarray:
    """A file of numbers parted by spaces, as UCI writes them."""
    try:
        return np.loadtxt(source.read().splitlines(), ndmin=2)
    except ValueError as error:
        if isinstance(error, DataError):
            raise
        raise DataError(f"{source.name} is damaged: {error}") from None


def key(source: Source) -> list[tuple[str, str]]:
    """The pairs in a file of `1 WALKING` or `walking = A` lines."""
    return re.findall(r"(?m)^\s*(\S+)[ \t=]+(\S+)", source.read())


def read_dataset(dataset: Dataset, sources: list[Source]) -> Recordings:
    data, *extras = dataset.find(sources)
    origin, options, pattern = dataset.origin(sources), Options(units="m/s2", time_unit="ns"), None
    names: dict[str, str] = {}
    if dataset.name == "wisdm-watch":
        names = {code: name for name, code in key(extras[0][0])}
    elif dataset.name == "hapt":
        names = dict(key(extras[1][0]))
        rows = [
            Interval(
                (first - 1) / dataset.rate,
                last / dataset.rate,
                str(activity),
                recording=f"acc_exp{experiment:02}_user{user:02}.txt",
            )
            for experiment, user, activity, first, last in numbers(extras[0][0]).astype(int)
        ]
        intervals = Intervals("labels.txt", rows, scale=1)
        options = Options(units="g", source_rate=dataset.rate, intervals=intervals)
        pattern = Pattern("*_user{subject}.txt")
    data = [replace(source, name=source.name.rpartition("/")[2]) for source in data]
    found = read_sources(data, replace(origin, labels=tuple(names.values())), options, pattern)
    segments = [
        replace(s, subject=s.subject.lstrip("0"), activity=names.get(s.activity, s.activity))
        for s in found.segments
    ]
    files = [replace(file, units_from="its publisher") for file in found.files]
    return replace(found, segments=segments, files=files)
