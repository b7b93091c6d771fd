"""Dates and times of day, as seconds."""

import re
from contextlib import suppress
from datetime import date, tzinfo
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from wekahar.errors import DataError
from wekahar.header import Floats, Ints
from wekahar.io import zones
from wekahar.io.text.cells import numbers

DAY = 86_400
JUMP = 1800  # seconds: only at a step this large can a clock have been put forward or back
_STAMP = (
    r"(?i)^\s*(?P<date>.*?)[ T,_]*(?:(?P<hour>\d{1,2}):)?(?P<minute>\d{1,2}):(?P<second>\d\d)"
    r"(?:[.,](?P<fraction>\d+)|:(?P<millis>\d{1,3}))?\s*(?P<half>[ap]m)?"
    r"\s*(?P<zone>(?:(?:UTC|GMT)?\s*[+-]\d\d?(?::?\d\d)?)?\s*(?:[\[(]?[a-z][\w/+ -]*[\])]?)?)\s*$"
)


class MonthFirst(Exception):
    """The dates, tried as day first, turn out to be month first."""


class Dates:
    """Reads one file's dates. With no `order` ("dmy" or "mdy"), `month_first` is only a try.

    `timezone` is the zone of dated times that name none.
    """

    def __init__(
        self, name: str, order: str | None, month_first: bool = False, timezone: str | None = None
    ) -> None:
        self.name, self.sure = name, order is not None
        self.month_first = order == "mdy" or month_first
        self.zone = zones.named(timezone)
        self.zoned = False
        self.has_days = False
        self._unsure: set[str] = set()
        self._examples: dict[bool, str] = {}  # of a time with a zone, and of one without
        self._latest: dict[tzinfo, tuple[float, float]] = {}  # the last wall time, and its offset

    def seconds(self, cells: Any) -> Floats:
        """Seconds since 1970, or since midnight if there is no date. NaN where there is no time.

        They are in UTC if `zoned`.
        """
        seconds, names, codes = self.as_written(cells)
        timed = np.isfinite(seconds)
        for code, name in enumerate(names):
            rows = timed & (codes == code)
            if not rows.any():
                continue
            zone = zones.written(name, self.zone) or (self.zone if self.has_days else None)
            self._examples.setdefault(bool(zone), str(cells[int(rows.argmax())]))
            if zone:
                seconds[rows] -= self._offsets(seconds[rows], zone)
                self.zoned = True
        if len(self._examples) > 1:
            raise DataError(
                f"{self.name} has times with a known zone ({self._examples[True]}) and without "
                f"({self._examples[False]}). Name the zone of those, like --timezone Europe/Oslo."
            )
        return seconds

    def _offsets(self, wall: Floats, zone: tzinfo) -> Floats | float:
        """Seconds east of UTC. Many loggers ignore summer time, so it changes only at a jump."""
        if (fixed := zone.utcoffset(None)) is not None:
            return fixed.total_seconds()
        last, offset = self._latest.get(zone, (-np.inf, 0.0))
        steps = np.diff(wall, prepend=last)
        jumps = np.abs(steps) > JUMP
        found = [offset]
        for time, step in zip(wall[jumps].tolist(), steps[jumps].tolist(), strict=True):
            before, after = zones.offsets(time, zone)
            found.append(after if -3 * JUMP < step < 0 else before)
        self._latest[zone] = wall[-1], found[-1]
        return np.array(found)[np.cumsum(jumps)]

    def as_written(self, cells: Any, elapsed: bool = False) -> tuple[Floats, list[str], Ints]:
        """Seconds on the wall clock, the zones' names, and which of them each time has.

        9:30 is in hours, unless it is `elapsed` time or has a fraction of a second.
        """
        for zone in ("", "UTC"):
            with suppress(pa.ArrowInvalid):
                stamps = pc.cast(pc.cast(cells, pa.timestamp("ns", zone or None)), pa.int64())
                whole, part = np.divmod(stamps.to_numpy(), 10**9)
                self.has_days = True
                return whole + part / 1e9, [zone], np.zeros(len(whole), np.int64)
        parts = pc.extract_regex(pc.utf8_normalize(cells, "NFKC"), _STAMP)
        valid = parts.is_valid().to_numpy(zero_copy_only=False)

        def number(part: str, prefix: str = "") -> Floats:
            text = pc.binary_join_element_wise(prefix, parts.field(part), "")
            return np.nan_to_num(numbers(text))

        def matches(part: str, pattern: str) -> Any:
            found = pc.match_substring_regex(parts.field(part), pattern)
            return found.to_numpy(zero_copy_only=False)

        hour, minute, second = number("hour"), number("minute"), number("second")
        brief = ~(matches("hour", ".") | matches("fraction", ".") | elapsed)
        hour, minute, second = np.where(brief, [minute, second, 0 * hour], [hour, minute, second])
        hour = np.where(matches("half", "."), hour % 12 + 12 * matches("half", "[pP]"), hour)
        days, names = (parts.field(part).dictionary_encode() for part in ("date", "zone"))
        midnight = np.array([self._day(text) for text in days.dictionary.to_pylist()]) * DAY
        total = midnight[days.indices.to_numpy()] + hour * 3600 + minute * 60 + second
        total += number("fraction", "0.") + number("millis") / 1000
        texts = [text.strip() for text in names.dictionary.to_pylist()]
        return np.where(valid, total, np.nan), texts, names.indices.to_numpy()

    def _day(self, text: str) -> float:
        if not text:
            return 0
        if found := re.fullmatch(r"(\d+) days?", text):
            return int(found[1])
        if found := re.fullmatch(r"(\d\d?)([/-])(\d\d?)\2\d{2,4}", text):
            first, second = int(found[1]), int(found[3])
            if second > 12 and not (self.sure or self.month_first):
                raise MonthFirst
            if (first if self.month_first else second) > 12:
                order = "month" if self.month_first else "day"
                raise DataError(f"{self.name} has the date {text}, which is not {order} first.")
            self.sure |= max(first, second) > 12
            if first != second:
                self._unsure.add(text)
        day_first = not re.match(r"\d{4}", text) and (not self.month_first or "." in text)
        try:
            day = parser.parse(text, dayfirst=day_first).date()
        except ValueError, OverflowError:
            return np.nan
        self.has_days = True
        return float((day - date(1970, 1, 1)).days)

    def doubt(self) -> DataError | None:
        """The error to raise if the order of day and month matters, and the file does not tell."""
        if self.sure or not self._unsure:
            return None
        return DataError(
            f"{self.name} has the date {min(self._unsure)}, which could be day first or month "
            "first. Pass --date-order dmy or --date-order mdy."
        )

    def settle(self, seconds: Floats) -> None:
        """Accept an unsure order only within one day, or where the signal runs over midnight."""
        leaps = np.abs(np.diff(seconds))[np.diff(seconds // DAY) != 0]
        if (doubt := self.doubt()) and (leaps > DAY / 24).any():
            raise doubt if self.month_first else MonthFirst
