"""A file's records, sorted into streams, with unusable ones dropped and time in seconds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekahar.errors import DataError, listing
from wekahar.header import Floats, Ints
from wekahar.io import devices
from wekahar.io.diaries import Intervals
from wekahar.io.text.cells import Splitter
from wekahar.io.text.columns import words
from wekahar.io.text.dates import DAY, Dates
from wekahar.io.text.layout import detect
from wekahar.signals import clock
from wekahar.signals.notes import Log
from wekahar.signals.recordings import Spool
from wekahar.sources import Source
from wekahar.text import match_key, tidy

# The rows of the arrays that hold records. Each column is one record.
TIME, XYZ, LABEL, LINE = 0, slice(1, 4), 4, 5
LARGEST_VALUE = 1e9


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, str] = field(default_factory=dict)
    units: str | None = None
    time_unit: str | None = None
    source_rate: float | None = None
    date_order: str | None = None
    intervals: Intervals | None = None


class Names:
    """Numbers the names in a text column, with one number for all spellings of a name."""

    def __init__(self) -> None:
        self._codes = {"": 0}
        self._spellings: list[dict[str, int]] = [{"": 0}]

    def code(self, text: str, count: int = 1) -> int:
        code = self._codes.setdefault(match_key(text), len(self._codes))
        if code == len(self._spellings):
            self._spellings.append(defaultdict(int))
        self._spellings[code][tidy(text)] += count
        return code

    def encode(self, cells: Any) -> Ints:
        runs = pc.run_end_encode(cells)  # Names change seldom, so this is the quick first step.
        lengths, encoded = np.diff(runs.run_ends, prepend=0), runs.values.dictionary_encode()
        indices = encoded.indices.to_numpy()
        pairs = zip(encoded.dictionary.to_pylist(), np.bincount(indices, lengths), strict=True)
        return np.repeat(np.array([self.code(*pair) for pair in pairs], np.int64)[indices], lengths)

    def __getitem__(self, code: int) -> str:
        return max(self._spellings[code], key=self._spellings[code].__getitem__)


class Records:
    """They wait in a spool until the whole file is read, since only then is its clock known.

    A stream is one subject's records from one sensor, device or trial.
    """

    def __init__(
        self, source: Source, options: Options, from_path: Mapping[str, str], month_first: bool
    ) -> None:
        self.name, self.options, self.log = source.name, options, Log(source.name)
        self.names = {role: Names() for role in ("subject", "sensor", "stream", "activity")}
        self._spool = Spool()
        self._pieces: dict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
        self._least_time = np.inf
        with closing(source.blocks()) as blocks:
            first = next(blocks, "")
            self.layout = layout = detect(first, self.name, options.columns)
            for role in from_path.keys() & layout.roles.keys():
                column = layout.names[layout.roles.pop(role)]
                layout.choices.append(f"took the {role} from --pattern, not the column {column}")
            dates = Dates(self.name, layout.date_order or options.date_order, month_first)
            self.dates = dates if layout.dated else None
            splitter, line = Splitter(layout, self.name, self.log), layout.first_line
            for block in chain([first.split("\n", line - 1)[-1]], blocks):
                found, lines, count = splitter.split(block, line)
                line += count
                if len(lines):
                    self._store(found, lines)
        for choice in layout.choices:
            self.log.choose(choice, [layout.first_line - 1])
        self.rate = layout.rate or options.source_rate  # for a file with no usable clock
        self.tick = self._tick() if self._pieces else None
        self.start = 0.0  # of a file with no usable clock
        if layout.start and not self.tick:
            start = dates.seconds(pa.array([layout.start]))[0]
            if np.isfinite(start):
                self.start, self.dates = start, dates
        self.several = len(self._pieces) > 1

    def _store(self, found: dict[str, Any], lines: Ints) -> None:
        if streams := [cells for role, cells in found.items() if role.startswith("stream")]:
            found["stream"] = pc.binary_join_element_wise(*streams, " ")
        if "date" in found:
            found["time"] = pc.binary_join_element_wise(found["date"], found["time"], " ")
        zeros = np.zeros(len(lines), np.int64)
        *keys, label = (
            names.encode(found[role]) if role in found else zeros
            for role, names in self.names.items()
        )
        ticks = self.dates.seconds(found["time"]) if self.dates else found.get("time", zeros)
        self._least_time = min(self._least_time, np.where(ticks > 0, ticks, np.inf).min())
        rows = [ticks, found["x"], found["y"], found["z"], label, lines]
        changes = np.flatnonzero(np.any([np.diff(key) != 0 for key in keys], axis=0))
        if len(changes) > 100:  # The streams take turns.
            order = np.lexsort(keys)
            keys, rows = [key[order] for key in keys], [row[order] for row in rows]
            changes = np.flatnonzero(np.any([np.diff(key) != 0 for key in keys], axis=0))
        for start, end in pairwise([0, *(changes + 1), len(lines)]):
            piece = self._spool.put([row[start:end] for row in rows])
            self._pieces[tuple(int(key[start]) for key in keys)].append(piece)

    def _tick(self) -> float | None:
        """Seconds in one tick of the time column, or None if the file has no usable clock."""
        layout, column = self.layout, self.layout.roles.get("time")
        if self.dates:
            return 1.0
        if column is None and not self.rate:
            raise DataError(
                f"{self.name} has no time column, so its sampling rate is unknown. Pass "
                "--source-rate, such as --source-rate 50, or name the column: --columns time=T."
            )
        if column is None:
            return None
        longest = max(self._pieces.values(), key=lambda pieces: sum(size for _, size in pieces))
        ticks = self._spool.get(longest[:2], 1)[TIME, :200_000]
        first = listing(layout.cells(column)[:3])
        shown = f"the time column of {self.name} ({layout.names[column]}: {first})"
        if clock.wanders(ticks):
            raise DataError(
                f"{shown} falls as often as it rises, so it is no clock. Sort the rows by time, or "
                "name the columns: --columns x=1,y=2,z=3 --source-rate 50."
            )
        if unit := clock.unit(ticks, layout.time_unit, self.options.time_unit, self.name):
            return clock.TO_SECONDS[unit]
        if self.rate:
            return None
        raise DataError(
            f"{shown} does not tell its unit. "
            "Pass --time-unit s, ms, us or ns, or --source-rate if it is no clock."
        )

    def streams(self) -> Iterator[tuple[str, str, Floats]]:
        """The subject, the name and the usable records of each stream."""
        subjects, sensors, others, _ = self.names.values()
        kinds = {sensors[key[1]] for key in self._pieces}
        wanted = {kind for kind in kinds if re.search(devices.ACCELERATION, words(kind))}
        wanted = {k for k in wanted if not re.search(devices.WITHOUT_GRAVITY, words(k))} or wanted
        wanted = wanted or {k for k in kinds if not re.search(devices.OTHER_SENSORS, words(k))}
        named = any(subjects[key[0]].casefold() not in devices.BLANK for key in self._pieces)
        for (who, sensor, other), pieces in self._pieces.items():
            subject, rows = subjects[who], self._spool.get(pieces, 6)
            name = ", ".join(filter(None, (subject, sensors[sensor], others[other])))
            if named and subject.casefold() in devices.BLANK:
                self.log.skip(f"the subject is missing ('{subject}')", rows[LINE])
            elif sensors[sensor] not in wanted:
                self.log.skip(f"from another sensor ({sensors[sensor]})", rows[LINE])
            elif (rows := self._clean(rows)).shape[1] == 1 and self.several:
                self.log.skip(f"the only record of '{name}'", rows[LINE])
            elif rows.shape[1]:
                yield subject * named, name, rows

    def _clean(self, rows: Floats) -> Floats:
        usable = (np.abs(rows[XYZ]) < LARGEST_VALUE).all(axis=0)
        faults = {"x, y or z is missing or not a number": ~usable}
        if self.tick is None:
            assert self.rate
            jumps = np.diff(rows[LINE], prepend=rows[LINE, 0]) - 1  # over other streams' rows
            places = np.arange(rows.shape[1]) + np.cumsum(jumps * (jumps > self.rate))
            rows[TIME] = places / self.rate
        else:
            faults["the time is missing or not a time"] = timeless = ~np.isfinite(rows[TIME])
            if np.count_nonzero(timeless & usable) > max(10, rows.shape[1] / 5):
                raise DataError(
                    f"{self.name}, line {rows[LINE][timeless][0]:.0f}: this and many other times "
                    "cannot be read. Write them as plain numbers, or like 2026-03-04 09:30:00.020."
                )
            if not self.dates and 2 < self._least_time * self.tick < np.inf:
                faults["the time is zero"] = rows[TIME] == 0
            faults["every record is written twice"] = _doubled(rows)
            rows[TIME] *= self.tick
        keep = np.ones(rows.shape[1], bool)
        for reason, bad in faults.items():
            self.log.skip(reason, rows[LINE][bad & keep])
            keep &= ~bad
        rows = rows if keep.all() else rows[:, keep]
        if self.dates and not self.dates.has_days:  # Times of day wrap at midnight.
            rows[TIME, 1:] += DAY * np.cumsum(np.diff(rows[TIME]) < clock.GAP - DAY)
        if self.dates and self.dates.doubt():
            self.dates.settle(rows[TIME])
        return rows


def _doubled(rows: Floats) -> Any:
    """The second of each pair, if the records come in exact pairs. That is no coarse clock."""
    again = np.r_[False, np.diff(rows[TIME]) == 0]
    paired = 0.45 < again.mean() <= 0.5
    changes = paired and np.r_[True, np.diff(rows[XYZ]).any(axis=0)]
    return again if paired and np.mean(changes != again) > 0.98 else np.zeros_like(again)
