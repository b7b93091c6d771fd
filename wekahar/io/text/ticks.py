"""A table's time column, or the lack of one, as seconds."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from wekahar.errors import DataError, listing
from wekahar.header import Floats, Ints
from wekahar.io import devices, zones
from wekahar.io.reading import Reading
from wekahar.io.text import columns
from wekahar.io.text.dates import DAY, Dates
from wekahar.io.text.layout import Layout
from wekahar.signals import pace


class Ticks:
    """Finds the clock's unit from the first block, and then follows each stream through time."""

    def __init__(self, layout: Layout, reading: Reading) -> None:
        self.layout, self.reading = layout, reading
        self._column = layout.roles.get("time")
        self._settled = False
        self._offset = 0.0  # ticks at 1970
        self._least = np.inf  # of the ticks above zero
        self._rows = self._timeless = 0
        self._last: dict[Hashable, tuple[float, float]] = {}
        options = reading.options
        reading.rate = layout.rate or reading.rate or options.source_rate
        if layout.dated:
            order = options.date_order
            zone = zones.in_header(layout.names[layout.roles["time"]]) or options.timezone
            reading.dates = Dates(reading.name, order, reading.month_first, zone)
        elif self._column is None:
            self._count_rows()

    def of(self, found: dict[int, Any], count: int) -> Floats:
        """A block's times, in the file's own unit."""
        if self._column is None:
            return np.zeros(count)
        ticks, dates = found[self._column], self.reading.dates
        if dates:
            if "date" in self.layout.roles:
                ticks = pc.binary_join_element_wise(found[self.layout.roles["date"]], ticks, " ")
            ticks = dates.seconds(ticks)
            self.reading.dated, self.reading.utc = dates.has_days, dates.zoned
        self._least = min(self._least, np.where(ticks > 0, ticks, np.inf).min())
        return np.asarray(ticks)

    def settle(self, ticks: Floats) -> None:
        """Find the unit, once, from some ticks of one stream."""
        layout, reading = self.layout, self.reading
        if self._settled or self._column is None or reading.dates:
            return
        self._settled, name = True, layout.names[self._column]
        first = listing(layout.cells(self._column)[:3])
        shown = f"the time column of {reading.name} ({name}: {first})"
        if pace.wanders(ticks):
            raise DataError(
                f"{shown} falls as often as it rises, so it is no clock. Sort the rows by time, or "
                "name the columns: --columns x=1,y=2,z=3 --source-rate 50."
            )
        stated = columns.unit_in(name, devices.TIME_UNITS)
        if unit := pace.unit(ticks[:200_000], stated, reading.options.time_unit, reading.name):
            reading.tick = pace.TO_SECONDS[unit]
            reading.utc = pace.is_epoch(self._least * reading.tick) and unit != "days"
            if unit == "days" and pace.is_sheet_date(self._least):
                self._offset = pace.SHEET_1970
            reading.dated = reading.utc or bool(self._offset)
        elif reading.rate:
            self._count_rows()
        else:
            raise DataError(
                f"{shown} does not tell its unit. "
                "Pass --time-unit s, ms, us, ns or days, or --source-rate if it is no clock."
            )

    def _count_rows(self) -> None:
        reading, self._column = self.reading, None
        if not reading.rate:
            raise DataError(
                f"{reading.name} has no time column, so its sampling rate is unknown. Pass "
                "--source-rate, such as --source-rate 50, or name the column: --columns time=T."
            )
        reading.steady = True
        if self.layout.start is not None:
            reading.start, reading.dated, reading.utc = self.layout.start, True, self.layout.utc

    def faults(self, ticks: Floats, lines: Ints, usable: Any) -> dict[str, Any]:
        """Masks of the records whose time is of no use, by reason."""
        if self._column is None:
            return {}
        timeless = ~np.isfinite(ticks)
        self._rows += len(ticks)
        self._timeless += int(np.count_nonzero(timeless & usable))
        if self._timeless > max(10, self._rows / 5) and timeless.any():
            raise DataError(
                f"{self.reading.name}, line {lines[timeless][0]}: this and many other times "
                "cannot be read. Write them as plain numbers, or like 2026-03-04 09:30:00.020."
            )
        found = {"the time is missing or not a time": timeless}
        if not self.reading.dates and 2 < self._least * self.reading.tick < np.inf:
            found["the time is zero"] = ticks == 0
        return found

    def seconds(self, stream: Hashable, ticks: Floats, lines: Ints) -> Floats:
        """One stream's next times. Those that are at fault stay as they are."""
        if self._column is None:
            return self._counted(stream, lines)
        dates, timed = self.reading.dates, np.isfinite(ticks)
        if not dates or not timed.any():
            return (ticks - self._offset if self._offset else ticks) * self.reading.tick
        last, days = self._last.get(stream, (ticks[timed][0], 0))
        known, seconds = np.r_[last, ticks[timed]], ticks.copy()
        if not dates.has_days:  # Times of day wrap at midnight.
            passed = days + np.cumsum(np.diff(known) < pace.GAP - DAY)
            seconds[timed] += DAY * passed
            days = passed[-1]
        if dates.doubt():
            dates.settle(known)
        self._last[stream] = known[-1], days
        return seconds

    def _counted(self, stream: Hashable, lines: Ints) -> Floats:
        """Times from the rate. Over a second of other streams' rows is a gap."""
        rate = self.reading.rate
        assert rate
        line, place = self._last.get(stream, (lines[0], -1))
        jumps = np.diff(lines, prepend=line) - 1
        places = place + np.cumsum(1 + np.where(jumps > rate, jumps, 0))
        self._last[stream] = lines[-1], places[-1]
        return np.asarray(places / rate)
