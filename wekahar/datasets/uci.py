"""UCI HAR: a ready table of 561 features, which carries its nine-channel windows."""

from dataclasses import replace
from functools import cache

import numpy as np

from wekahar.datasets.description import Dataset, named, numbers
from wekahar.errors import DataError
from wekahar.features.batches import batches
from wekahar.features.table import FeatureTable, describe_rows
from wekahar.header import Floats, Header
from wekahar.signals.sensors import GRAVITY, Windows
from wekahar.sources import Source, find
from wekahar.text import distinct

SENSORS = {"total_acc": GRAVITY, "body_acc": GRAVITY, "body_gyro": 1.0}  # with the scale to SI
PARTS = ("train", "test")


def _file(sources: list[Source], name: str) -> Source:
    for source in sources:
        if source.name.rpartition("/")[2] == f"{name}.txt":
            return source
    raise DataError(f"this copy of UCI HAR has no {name}.txt.")


def _both(sources: list[Source], name: str) -> Floats:
    return np.concatenate([numbers(_file(sources, f"{name}_{part}")) for part in PARTS])


def read_uci(dataset: Dataset, sources: list[Source]) -> FeatureTable:
    X, y, subjects = (_both(sources, name) for name in ("X", "y", "subject"))
    names = distinct(_file(sources, "features").read().split()[1::2])
    labels = tuple(dataset.names(sources).values())
    if not len(X) == len(y) == len(subjects) or X.shape[1] != len(names):
        raise DataError("this copy of UCI HAR is damaged: its files differ in size.")
    order = np.argsort(subjects[:, 0], kind="stable")
    places = {source.path: None for source in named(dataset.signals, sources)}

    @cache
    def raw() -> list[Windows]:
        """Read only when a network or another feature set asks for it."""
        signals: dict[str, Floats] = {}
        for place in places:
            with find(place) as files:
                wanted = [f for f in files if "_acc_" in f.name or "_gyro_" in f.name]
                signals |= {file.name.rpartition("/")[2]: numbers(file) for file in wanted}
        try:
            channels = [
                scale * np.concatenate([signals[f"{sensor}_{axis}_{part}.txt"] for part in PARTS])
                for sensor, scale in SENSORS.items()
                for axis in "xyz"
            ]
            whole = np.stack(channels, axis=1)[order]
            return list(
                batches({"acc": whole[:, :3], "linear": whole[:, 3:6], "gyro": whole[:, 6:]})
            )
        except (KeyError, ValueError, IndexError) as error:
            raise DataError(f"UCI HAR's Inertial Signals are incomplete: {error}") from None

    tested = np.unique(numbers(_file(sources, "subject_test"))).astype(int)
    return FeatureTable(
        Header(tuple(names), labels),
        X[order],
        y[order, 0].astype(np.int64) - 1,
        describe_rows(len(X), subject=subjects[order, 0].astype(int).astype(str)),
        replace(dataset.origin(sources), test_subjects=tuple(map(str, tested))),
        raw=raw,
    )
