"""FeatureTable: features and labels, with subjects and times beside them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wekahar import arff
from wekahar.csvs import write_csv
from wekahar.errors import DataError
from wekahar.features.recipe import Recipe
from wekahar.files import staged_file
from wekahar.header import Floats, Header, Ints
from wekahar.options import Names, PathLike
from wekahar.outputs import check_ours
from wekahar.signals.recordings import SIMULATED, Origin, Recordings
from wekahar.signals.sensors import Windows
from wekahar.sources import unzipped
from wekahar.text import distinct, natural, pick
from wekahar.threads import in_order

ABOUT = ["subject", "recording", "start", "end"]
_SIDECAR_HEADER = b'"subject","recording","start","end","activity"'


def sidecar(path: Path) -> Path:
    """The CSV of subjects and times beside an ARFF file."""
    return path.with_name(Path(unzipped(path.name)).stem + ".subjects.csv")


def describe_rows(count: int, **known: Any) -> pd.DataFrame:
    """The frame that travels beside a table's rows. What is not known is left blank."""
    blank = {"subject": "", "recording": "", "start": np.nan, "end": np.nan}
    return pd.DataFrame(blank | known, index=pd.RangeIndex(count))


@dataclass(frozen=True, eq=False, repr=False)
class FeatureTable:
    """`X` has shape (windows, features), in the order of `features`; `y` indexes `labels`.

    `rows` holds each window's subject, recording, and start and end in seconds. `raw` yields the
    windows again, block by block, and the index of `rows` gives each one's position among them.
    `recordings` is what the windows were cut from, for as long as its labels are the table's.

    >>> import wekahar
    >>> table = wekahar.extract(wekahar.read("demo")).only(subjects="p019")
    >>> table.X.shape, list(table.to_frame().columns[-2:])
    ((37, 27), ['subject', 'activity'])
    """

    header: Header
    X: Floats
    y: Ints
    rows: pd.DataFrame
    origin: Origin
    recipe: Recipe | None = None
    raw: Callable[[], Iterable[Windows]] | None = None
    recordings: Recordings | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return (
            f"<FeatureTable {self.origin.name}: {len(self):,} windows, {self.X.shape[1]} features, "
            f"{len(self.labels)} classes, {len(self.subject_names)} subjects>"
        )

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the windows of its own rows, since their source may be gone by then."""
        if self.raw is None or not len(self):
            return self.__dict__ | {"raw": None}
        blocks = list(self.window_blocks())
        places = np.argsort(np.concatenate([rows for rows, _ in blocks]))
        held = partial(iter, [windows for _, windows in blocks])
        return self.__dict__ | {"rows": self.rows.set_axis(places), "raw": held}

    def __copy__(self) -> FeatureTable:
        return replace(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> FeatureTable:
        """The windows and the recipe never change, so a copy shares them."""
        names = ("header", "X", "y", "rows", "origin")
        return replace(self, **{name: deepcopy(getattr(self, name), memo) for name in names})

    @property
    def features(self) -> tuple[str, ...]:
        return self.header.features

    @property
    def labels(self) -> tuple[str, ...]:
        return self.header.labels

    @cached_property
    def subjects(self) -> Any:
        """Each window's subject, or "" where unknown."""
        return self.rows["subject"].to_numpy(dtype=object)

    @property
    def subject_names(self) -> list[str]:
        return sorted(set(self.subjects) - {""}, key=natural)

    def digest(self) -> str:
        total = hashlib.sha256(repr((self.header, self.X.shape)).encode())
        total.update(np.ascontiguousarray(self.X).data)
        total.update(np.ascontiguousarray(self.y).data)
        return total.hexdigest()

    def to_frame(self) -> pd.DataFrame:
        """The features, then the subject if any is known, then the class. `read` takes it back.

        A nominal feature holds its values, not their indices.
        """
        frame = pd.DataFrame(np.column_stack([self.X, self.y]), copy=False)
        attributes = self.header.attributes()
        for column, (_, values) in enumerate(attributes):
            if values:
                codes = frame[column].fillna(-1).astype(int)
                frame[column] = pd.Categorical.from_codes(codes, values)
        frame.columns = pd.Index([name for name, _ in attributes])
        if self.subject_names:
            name = distinct([*frame.columns, "subject"])[-1]
            frame.insert(len(self.features), name, self.subjects)
        return frame

    def take(self, rows: Any) -> FeatureTable:
        """Some rows, under the same header."""
        return replace(self, X=self.X[rows], y=self.y[rows], rows=self.rows.iloc[rows])

    def select(self, columns: Sequence[int] | Ints) -> FeatureTable:
        return replace(self, header=self.header.select(columns), X=self.X[:, list(columns)])

    def relabel(self, labels: Sequence[str], rest: str | None = None) -> FeatureTable:
        """Keep these classes. The others are dropped, or become one class called `rest`."""
        other = -1 if rest is None else len(labels)
        codes = np.array([labels.index(name) if name in labels else other for name in self.labels])
        header = replace(self.header, labels=(*labels, *([] if rest is None else [rest])))
        table = replace(self, header=header, y=np.append(codes, -1)[self.y], recordings=None)
        return table.take(table.y >= 0) if rest is None else table

    def only(self, *, activities: Names = None, subjects: Names = None) -> FeatureTable:
        """The rows of these activities and subjects: each a list, or text with commas."""
        table, recordings = self, self.recordings
        if activities is not None:
            names = pick("activity", activities, self.labels)
            table = table.relabel([label for label in self.labels if label in names])
            if recordings:
                recordings = recordings.only(activities=names)
        if subjects is not None:
            names = pick("subject", subjects, self.subject_names)
            table = table.take(np.isin(table.subjects, names))
            if recordings:
                recordings = recordings.only(
                    subjects=[n for n in names if n in recordings.subjects]
                )
        return replace(table, recordings=recordings)

    def cleaned(self) -> FeatureTable:
        """Without incomplete rows, and without repeats of an earlier row."""
        repeats = pd.DataFrame(np.column_stack([self.X, self.y])).duplicated().to_numpy()
        return self.take(~repeats & ~np.isnan(self.X).any(axis=1))

    def window_blocks(self) -> Iterator[tuple[Ints, Windows]]:
        """The raw windows of this table's own rows, block by block, with those rows' numbers."""
        if self.raw is None:
            raise DataError(f"{self.origin.name} is a table of features, with no raw signals.")
        places = np.array(self.rows.index, np.int64)
        order = np.argsort(places, kind="stable")
        places, start = places[order], 0
        for block in self.raw():
            end = start + len(next(iter(block.values())))
            first, last = np.searchsorted(places, [start, end])
            if first < last:
                own = places[first:last] - start
                yield order[first:last], {name: each[own] for name, each in block.items()}
            if last == len(places):
                return
            start = end

    def over_windows[Value: np.generic](
        self, function: Callable[[Windows], NDArray[Value]]
    ) -> NDArray[Value]:
        """Apply a function to the raw windows, block by block, and give a result for each row."""
        results = None
        for rows, part in in_order(lambda b: (b[0], function(b[1])), self.window_blocks()):
            if results is None:
                results = np.empty((len(self), *part.shape[1:]), part.dtype)
            results[rows] = part
        if results is None:
            raise DataError(f"this table of {self.origin.name} has no windows.")
        return results

    def write_arff(self, path: Path, folder: PathLike, comment: str = "") -> None:
        """Write the ARFF file and its sidecar in a scratch folder, on their way to `folder`."""
        check_ours(Path(folder, sidecar(path).name), _SIDECAR_HEADER)
        lines = [comment, SIMULATED if self.origin.simulated else self.origin.citation]
        comment = "\n".join(filter(None, lines))
        arff.write(path, self.header, self.X, self.y, relation=self.origin.name, comment=comment)
        activity = pd.Categorical.from_codes(self.y, self.labels)
        write_csv(self.rows[ABOUT].assign(activity=activity), sidecar(path))

    def to_arff(self, path: PathLike) -> None:
        """Write features and class for Weka, and the subjects and times in a CSV beside it."""
        with staged_file(path, self.origin.paths) as scratch:
            self.write_arff(scratch, Path(path).parent)
