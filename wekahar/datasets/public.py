"""The public data sets: a description of each, and the one way to read them."""

from collections.abc import Collection
from dataclasses import replace

from wekahar.datasets.description import Dataset, named, numbers
from wekahar.datasets.uci import read_uci
from wekahar.features.table import FeatureTable
from wekahar.io.folder import read_sources
from wekahar.io.intervals import Diary
from wekahar.io.pattern import Pattern
from wekahar.io.placing import Interval
from wekahar.io.reading import Options
from wekahar.signals.recordings import Recordings
from wekahar.sources import Source

_UCI = "https://archive.ics.uci.edu/static/public/"

DATASETS = {
    dataset.name: dataset
    for dataset in (
        Dataset(
            "wisdm-watch",
            "WISDM 2019 (watch)",
            "Weiss (2019), WISDM Smartphone and Smartwatch Activity and Biometrics Dataset, "
            "UCI Machine Learning Repository, data set 507. CC BY 4.0.",
            f"{_UCI}507/wisdm+smartphone+and+smartwatch+activity+and+biometrics+dataset.zip",
            sha256="6e0147f181d8f5275918db65eeb9dc842a0185d37cb6b2f30cbf74ee6e205469",
            rate=20,
            signals=r"data_\d+_accel_watch\.txt",
            gyroscopes=r"data_\d+_gyro_watch\.txt",
            key=r"activity_key\.txt",
            key_form=r"(?P<name>\S+?)[ \t]*=[ \t]*(?P<code>\S+)",
            options=Options(units="m/s2", gyro_units="rad/s", time_unit="ns"),
            scenarios={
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
            rate=20,
            signals=r"WISDM_ar_v1\.1_raw\.txt",
            options=Options(units="m/s2", time_unit="ns"),
        ),
        Dataset(
            "hapt",
            "HAPT",
            "Reyes-Ortiz et al., Smartphone-Based Recognition of Human Activities and Postural "
            "Transitions, UCI Machine Learning Repository, data set 341. No commercial use.",
            f"{_UCI}341/smartphone+based+recognition+of+human+activities+and+postural"
            "+transitions.zip",
            sha256="4ac4ae064227c07045a99551876b54d204837e995e298b6488559e209b3deb09",
            rate=50,
            signals=r"acc_exp\d+_user\d+\.txt",
            gyroscopes=r"gyro_exp\d+_user\d+\.txt",
            key=r"activity_labels\.txt",
            diary=r"RawData/labels\.txt",
            diary_names="acc_exp{:02}_user{:02}.txt",
            options=Options(units="g", gyro_units="rad/s", source_rate=50),
            pattern="*_user{subject}.txt",
        ),
        Dataset(
            "har70plus",
            "HAR70+",
            "Ustad et al. (2023), HAR70+, UCI Machine Learning Repository, data set 780. "
            "CC BY 4.0.",
            f"{_UCI}780/har70.zip",
            rate=50,
            signals=r"5\d\d\.csv",
            header="timestamp,back_x,back_y,back_z,thigh_x,thigh_y,thigh_z,label",
            activities={
                "1": "walking",
                "3": "shuffling",
                "4": "stairs up",
                "5": "stairs down",
                "6": "standing",
                "7": "sitting",
                "8": "lying",
            },
            options=Options(units="g"),
            pattern="{subject}.csv",
        ),
        Dataset(
            "uci-har",
            "UCI HAR",
            "Anguita et al. (2013), Human Activity Recognition Using Smartphones, "
            "UCI Machine Learning Repository, data set 240. No commercial use.",
            f"{_UCI}240/human+activity+recognition+using+smartphones.zip",
            rate=50,
            signals=r"Inertial Signals/\w+_(train|test)\.txt",
            key=r"activity_labels\.txt",
            others=(r"(X|y|subject)_(train|test)\.txt", r"features\.txt"),
            table=read_uci,
        ),
    )
}


def recognise(sources: list[Source]) -> Dataset | None:
    return next((dataset for dataset in DATASETS.values() if dataset.is_in(sources)), None)


def read_dataset(
    dataset: Dataset, sources: list[Source], kinds: Collection[str]
) -> Recordings | FeatureTable:
    """`kinds` are those of the sensors that are wanted."""
    if dataset.table:
        return dataset.table(dataset, sources)
    names = dataset.names(sources)
    origin = replace(dataset.origin(sources), labels=tuple(names.values()))
    options = replace(dataset.options, intervals=_diary(dataset, sources), kinds=frozenset(kinds))
    pattern = Pattern(dataset.pattern) if dataset.pattern else None
    data = named(dataset.signals, sources) + named(dataset.gyroscopes, sources)
    data = [replace(source, name=source.name.rpartition("/")[2]) for source in data]
    found = read_sources(data, origin, options, pattern)
    found = found.renamed(names, {name: name.lstrip("0") for name in found.subjects})
    files = [replace(file, units_from="its publisher") for file in found.files]
    return replace(found, files=files)


def _diary(dataset: Dataset, sources: list[Source]) -> Diary | None:
    if not dataset.diary:
        return None
    source = named(dataset.diary, sources)[0]
    rows = [
        Interval(
            (first - 1) / dataset.rate,
            last / dataset.rate,
            str(activity),
            recording=dataset.diary_names.format(experiment, subject),
        )
        for experiment, subject, activity, first, last in numbers(source).astype(int).tolist()
    ]
    return Diary(source.name.rpartition("/")[2], rows, scale=1)
