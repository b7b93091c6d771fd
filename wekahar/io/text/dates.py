"""Dates and times of day, as seconds."""

import re
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.io.text.cells import numbers

DAY = 86_400
_STAMP = (
    r"(?i)^\s*(?P<date>.*?)[ T,_]*(?:(?P<hour>\d{1,2}):)?(?P<minute>\d{1,2}):(?P<second>\d\d)"
    r"(?:[.,](?P<fraction>\d+)|:(?P<millis>\d{1,3}))?\s*(?P<half>[ap]m)?"
    r"\s*(?P<zone>(?:Z|UTC|GMT)?(?:(?P<east>[+-]\d\d):?(?P<more>\d\d)?)?)"
    r"(?:\s*[A-Z]{2,4}T)?\s*$"
)


class MonthFirst(Exception):
    """The dates, tried as day first, turn out to be month first."""


class Dates:
    """Reads one file's dates. With no `order` ("dmy" or "mdy"), `month_first` is only a try."""

    def __init__(self, name: str, order: str | None, month_first: bool = False) -> None:
        self.name, self.sure = name, order is not None
        self.month_first = order == "mdy" or month_first
        self.zoned = False
        self.has_days = False
        self._unsure: set[str] = set()

    def seconds(self, cells: Any, elapsed: bool = False) -> Floats:
        """Seconds since 1970, or since midnight if there is no date. NaN where there is no time.

        9:30 is in hours, unless it is `elapsed` time or has a fraction of a second.
        """
        for zone in (None, "UTC"):
            with suppress(pa.ArrowInvalid):
                stamps = pc.cast(pc.cast(cells, pa.timestamp("ns", zone)), pa.int64()).to_numpy()
                self.zoned, self.has_days = self.zoned or bool(zone), True
                return np.asarray(stamps // 10**9 + stamps % 10**9 / 1e9)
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
        east = number("east") * 3600 + number("more") * np.where(matches("east", "-"), -60, 60)
        self.zoned |= bool(matches("zone", ".").any())
        days = parts.field("date").dictionary_encode()
        midnight = np.array([self._day(text) for text in days.dictionary.to_pylist()]) * DAY
        total = midnight[days.indices.to_numpy()] + hour * 3600 + minute * 60 + second - east
        return np.where(valid, total + number("fraction", "0.") + number("millis") / 1000, np.nan)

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
        except (ValueError, OverflowError):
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
