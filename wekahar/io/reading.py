"""What every reader is given, and what it says about its file beside the chunks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow.compute as pc

from wekahar.errors import DataError
from wekahar.header import Ints
from wekahar.signals.chunks import Chunk
from wekahar.signals.notes import Fault, Log
from wekahar.signals.sensors import UNITS
from wekahar.sources import Source
from wekahar.text import match_key, tidy
lazy from wekahar.io.intervals import Diary
lazy from wekahar.io.text.dates import Dates


class NotARecording(DataError):
    """The file holds no sensor's samples. In a folder it is passed over."""


class NoSignal(DataError):
    """All that the file holds is filler, sentinels or a stuck value. In a folder it is left out."""


class SensorColumn(Exception):
    """A column, whose name is the argument, turns out to say which sensor each row is from."""


class TypeColumn(Exception):
    """A column, whose name is the argument, turns out to hold Android's sensor types."""


@dataclass(frozen=True)
class Options:
    """The reading options, checked and parsed."""

    columns: Mapping[str, str] = field(default_factory=dict)
    units: str | None = None
    time_unit: str | None = None
    source_rate: float | None = None
    date_order: str | None = None
    intervals: Diary | None = None
    gyro_units: str | None = None
    counts_per_g: float | None = None
    zero: float | None = None
    timezone: str | None = None
    rename: bool = False  # whether activities will get other names
    kinds: frozenset[str] = frozenset(UNITS)  # of the sensors that are wanted


class Codes:
    """Numbers the names in a text column, with one number for all spellings of a name."""

    def __init__(self) -> None:
        self._codes = {"": 0}
        self._spellings: list[dict[str, int]] = [defaultdict(int, {"": 0})]

    def code(self, text: str, count: int = 1) -> int:
        code = self._codes.setdefault(match_key(text), len(self._codes))
        if code == len(self._spellings):
            self._spellings.append(defaultdict(int))
        self._spellings[code][tidy(text)] += count
        return code

    def encode(self, cells: Any) -> Ints:
        """The code of each cell in an Arrow array of text."""
        runs = pc.run_end_encode(cells)  # Codes change seldom, so this is the quick first step.
        lengths, encoded = np.diff(runs.run_ends, prepend=0), runs.values.dictionary_encode()
        indices = encoded.indices.to_numpy()
        pairs = zip(encoded.dictionary.to_pylist(), np.bincount(indices, lengths), strict=True)
        return np.repeat(np.array([self.code(*pair) for pair in pairs], np.int64)[indices], lengths)

    def __getitem__(self, code: int) -> str:
        return max(self._spellings[code], key=self._spellings[code].__getitem__)


@dataclass
class Reading:
    """One file while it is read. A reader fills in what it knows, at any time before it ends."""

    name: str
    options: Options = field(default_factory=Options)
    from_path: Mapping[str, str] = field(default_factory=dict)  # subject, activity, sensor …
    device: str = "plain"
    columns: dict[str, str] = field(default_factory=dict)  # by sensor: where it is in the file
    units: dict[str, str] = field(default_factory=dict)  # by sensor, where the file states them
    scales: dict[str, float] = field(default_factory=dict)  # by sensor: integer codes to SI units
    steady: bool = False  # whether times always rise, so that the clock needs no mending
    place: str = "line"  # what a chunk's `lines` count
    usual_units: dict[str, str] = field(default_factory=dict)  # by kind, if nothing else tells
    gravity: bool | None = None  # whether it is in the acceleration, if the format tells
    signs: str = "Android"  # of acceleration, as in devices.Device
    rate: float | None = None  # in Hz, if the file states it
    dated: bool = False  # whether times count from 1970
    utc: bool = False  # whether they do so in a known zone
    faults: list[Fault] = field(default_factory=list)  # that the file records, on its own clock
    subjects: Codes = field(default_factory=Codes)
    activities: Codes = field(default_factory=Codes)
    # The rest is for tables of cells.
    named_kind: str | None = None  # of its sensor, if its path tells
    named_position: str = ""  # if its sheet's name tells
    positions: dict[str, str] = field(default_factory=dict)  # by sensor: a part of the body, or ""
    repeatable: bool = False  # whether it can be read again from its start
    sensor_columns: tuple[str, ...] = ()  # that an earlier reading found
    type_columns: tuple[str, ...] = ()  # likewise
    counts_per_g: float | None = None  # if the device writes integer codes
    start: float = 0.0  # add it to the chunks' times for the file's own
    tick: float = 1.0  # seconds in one unit of the time column
    dates: Dates | None = None
    month_first: bool = False  # how to try dates such as 03/04/2026
    has_subjects: bool = False  # whether a column names them
    site_column: str = ""  # the name of one that names sites
    loose: bool = False  # whether its positions are sensors only if they overlap in time
    unread: set[str] = field(default_factory=set)  # sensors that are there, but not wanted
    log: Log = field(init=False)

    def __post_init__(self) -> None:
        self.log = Log(self.name)


Reader = Callable[[Source, Reading], Iterator[Chunk]]
