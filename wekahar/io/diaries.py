"""Reading a diary: a table of start, end and activity, with a subject or a recording."""

import re
from dataclasses import replace
from datetime import tzinfo
from itertools import pairwise

import numpy as np
import pyarrow as pa

from wekahar.errors import DataError, listing, notice
from wekahar.io import devices, sheets, zones
from wekahar.io.intervals import Diary
from wekahar.io.placing import SHEET_EPOCH, Interval
from wekahar.io.rivals import OPTIONS, Rivals
from wekahar.io.text import columns
from wekahar.io.text.cells import numbers
from wekahar.io.text.dates import DAY, Dates, MonthFirst
from wekahar.io.text.dialect import kind, under_header
from wekahar.io.typed import Row, decimal_mark, text_rows
from wekahar.signals.pace import TO_SECONDS
from wekahar.sources import Source
from wekahar.text import match_key, tidy

# For each role, the names of its column, best first.
_NAMES = {
    "start": [r"(time )?(start|begin|from\b|onset).*", r".*\b(start|begin|onset).*|von|t ?0"],
    "end": [r"(time )?(end|stop|to\b|until|finish).*", r".*\b(end|stop|offset)\b.*|bis|t ?1"],
    "duration": [r"(duration|length|dauer)\b.*"],
    "date": [r"(start )?(date|day|datum)"],
    "end date": [r"end (date|day)"],
    "zone": [r"(time ?)?zone|tz|utc offset"],
    "recording": [r"(recording|file) ?(name|id)?"],
    "subject": [r"who|proband|teilnehmer|name|id"],
    "activity": [
        r"behaviou?r|posture|task|exercise|event|trial type|action|state|aktivität|what",
        r"description",
    ],
}
_DITTO = ("", '"', "''", "〃", "ditto")
_DAY = r"\d+\W+\w+\W+\d+|\w+ \d+\W+\d{4}"


class _Cells:
    """A diary's cells, by role."""

    def __init__(self, name: str, rows: list[Row]) -> None:
        self.name = name
        index, self.roles = _find_header(name, rows)
        self.header = rows[index][1]
        below = [row for row in rows[index + 1 :] if row[1] != self.header]
        body = under_header(below)
        if not body:
            raise DataError(f"{name} has a header but no intervals.")
        self.units = below[0][1] if below[0] != body[0] else []
        self.lines = [line for line, _ in body]
        self._rows = [cells + [""] * len(self.header) for _, cells in body]
        for line, cells in body:
            if any(cells[len(self.header) :]):
                raise DataError(f"{name}, line {line}: more cells than the header has names.")
        self._settle_by_content()
        self._check_rivals()

    def column(self, index: int) -> list[str]:
        return [cells[index] for cells in self._rows]

    def __getitem__(self, role: str) -> list[str]:
        return self.column(self.roles[role]) if role in self.roles else [""] * len(self.lines)

    def others(self) -> list[int]:
        return [j for j in range(len(self.header)) if j not in self.roles.values()]

    def _settle_by_content(self) -> None:
        counting = [str(number) for number in range(len(self.lines) + 1)]
        numbered = len(self.lines) > 1 and self["subject"] in (counting[1:], counting[:-1])
        if numbered and columns.words(self.header[self.roles["subject"]]) == "id":
            del self.roles["subject"]
        if "activity" not in self.roles:
            worded = [j for j in self.others() if any(map(str.isalpha, "".join(self.column(j))))]
            if len(worded) != 1:
                raise _lacking(self.name, self.header)
            self.roles["activity"] = worded[0]
            notice(f"took the activity from the column '{self.header[worded[0]]}' of {self.name}.")

    def _check_rivals(self) -> None:
        for role in OPTIONS:
            for j in columns.rivals(role, self.header, columns.with_role(role, self.header)):
                names = self.header[self.roles[role]], self.header[j]
                rivals = Rivals(self.name, role, *names, f"Call the right one {role}")
                rivals.check(zip(self[role], self.column(j), strict=True))

    def unit(self, role: str) -> str | None:
        column = self.roles[role]
        name = " ".join([self.header[column], *self.units[column : column + 1]])
        if re.search(r"\b(samples?|index|idx|row)\b", columns.words(name)):
            return "samples"
        if re.search(r"\bframes?\b", columns.words(name)):
            raise DataError(f"{self.name} counts a video's frames. Give its times in seconds.")
        return columns.unit_in(name, devices.TIME_UNITS)

    def filled_down(self, role: str) -> list[str]:
        """A column in which a value may stand only on the first row of its block."""
        cells = self[role]
        blank = [i for i, cell in enumerate(cells) if cell in _DITTO]
        if not blank or len(blank) == len(cells):
            return [""] * len(cells) if blank else cells
        keys = [match_key(cell) for cell in cells if cell not in _DITTO]
        empty = [i for i in blank if not cells[i]]
        if blank[0] == 0 or (empty and any(a == b for a, b in pairwise(keys))):
            line = self.lines[(empty or blank)[0]]
            raise DataError(f"{self.name}, line {line}: the {role} is missing. Write it in.")
        for i in blank:
            cells[i] = cells[i - 1]
        notice(f"{self.name}, line {self.lines[blank[0]]}: took a blank {role} as the one above.")
        return cells


def _lacking(name: str, header: list[str]) -> DataError:
    found = listing(filter(None, header)) or "nothing"
    return DataError(f"{name} needs the columns start, end and activity. It has: {found}.")


def _find_header(name: str, rows: list[Row]) -> tuple[int, dict[str, int]]:
    for index, (_, header) in enumerate(rows[:50]):
        roles = _roles(header)
        if "start" in roles and roles.keys() & {"end", "duration"}:
            return index, roles
    raise _lacking(name, max((cells for _, cells in rows[:5]), key=len, default=[]))


def _roles(header: list[str]) -> dict[str, int]:
    """Each role's column. `start date` is the start itself, unless there is a `start time` too."""
    names = [columns.words(name) for name in header]
    found = {
        role: [j for form in forms for j, name in enumerate(names) if re.fullmatch(form, name)]
        for role, forms in _NAMES.items()
    }
    for role in ("subject", "activity"):
        found[role] = columns.with_role(role, header) + found[role]
    for side, day in (("start", "date"), ("end", "end date")):
        timed = [j for j in found[side] if j not in found[day] + found["zone"]]
        found[side] = timed or [j for j in found[side] if j in found[day]]
        found[day] = [j for j in found[day] if j not in found[side]]
    return {role: places[0] for role, places in found.items() if places}


def read_diary(source: Source, date_order: str | None = None, timezone: str | None = None) -> Diary:
    source, tabs = sheets.joined(source)
    cells = _Cells(source.name, text_rows(source))
    activities = ["" if a.casefold() in devices.BLANK else tidy(a) for a in cells["activity"]]
    if not any(activities):
        raise DataError(f"{source.name} names no activity: that column is empty.")
    subjects, recordings = (map(tidy, cells.filled_down(r)) for r in ("subject", "recording"))
    about = zip(activities, subjects, recordings, cells.lines, strict=True)
    diary = Diary(
        source.name, [Interval(0, 0, *each) for each in about], zone=zones.named(timezone)
    )
    if not cells.roles.keys() & {"subject", "recording"}:
        diary.sheets = set(map(match_key, tabs))
        diary.others = {
            cells.header[j]: set(map(match_key, cells.column(j))) for j in cells.others()
        }
    if any(kind(cell) == "d" for cell in cells["start"]):
        _read_stamps(diary, cells, date_order)
    else:
        _read_numbers(diary, cells)
    if "end" not in cells.roles:
        _add_durations(diary, cells)
    ends = cells["end" if "end" in cells.roles else "duration"]
    for row, start, end in zip(diary.rows, cells["start"], ends, strict=True):
        if not _in_order(row, diary.zone):
            raise DataError(
                f"{source.name}, line {row.line}: {start!r} and {end!r} are not a start and a "
                "later end."
            )
    return diary


def _numbers(cells: list[str]) -> list[float]:
    return [float(value) for value in numbers(cells, decimal_mark(cells))]


def _read_numbers(diary: Diary, cells: _Cells) -> None:
    count, unit = len(diary.rows), cells.unit("start")
    values = _numbers(cells["start"] + cells["end"])
    pairs = zip(diary.rows, values[:count], values[count:], strict=True)
    diary.rows = [replace(row, start=start, end=end) for row, start, end in pairs]
    diary.kind = "samples" if unit == "samples" else "numbers"
    diary.scale = TO_SECONDS.get(unit or "")
    hours = (re.fullmatch(r"([01]?\d|2[0-3])\.[0-5]\d", c) for c in cells["start"] + cells["end"])
    diary.like_hours = unit is None and all(hours)


def _date(cell: str) -> str:
    """A date as text. A spreadsheet may write it as a number of days, or with a time of 00:00."""
    if re.fullmatch(r"\d{5}", cell):
        return str(np.datetime64(int(cell) - SHEET_EPOCH, "D"))
    return re.sub(r"[ T]00:00(:00)?$", "", cell)


def _stamps(cells: _Cells) -> list[str]:
    """Every start and then every end, each with its date and its zone."""
    days = list(map(_date, cells.filled_down("date")))
    if not any(re.search(_DAY, day) for day in days):
        if len(set(days)) > 1:
            raise DataError(f"{cells.name} numbers or names its days. Write their dates.")
        days = [""] * len(days)
    days += [_date(own) or day for own, day in zip(cells["end date"], days, strict=True)]
    times = cells["start"] + cells["end" if "end" in cells.roles else "start"]
    usual = zones.in_header(cells.header[cells.roles["start"]]) or ""
    own = [zone or usual for zone in cells.filled_down("zone")]
    return [
        f"{'' if re.search(_DAY, time.partition(':')[0]) else day} {time} {zone}".strip()
        for day, time, zone in zip(days, times, own * 2, strict=True)
    ]


def _read_stamps(diary: Diary, cells: _Cells, order: str | None) -> None:
    stamps, count = _stamps(cells), len(diary.rows)
    dates = Dates(diary.name, order)
    try:
        dates.as_written(pa.array(stamps))
    except MonthFirst:
        dates = Dates(diary.name, order, month_first=True)
    wall, names, codes = dates.as_written(pa.array(stamps))
    elapsed = dates.as_written(pa.array(stamps), elapsed=True)[0]
    diary.kind, diary.doubt = "dates" if dates.has_days else "times", dates.doubt()
    for i, row in enumerate(diary.rows):
        sides = [i, count + i]
        start, end = wall[sides].tolist()
        if dates.has_days and start < 2 * DAY:
            raise DataError(f"{diary.name}, line {row.line}: '{stamps[i]}' needs its date too.")
        if dates.has_days and end < 2 * DAY:  # An end with no date is on its start's day.
            end += start // DAY * DAY
        undated = dates.has_days and "date" in cells.roles and cells["date"][i] in _DITTO
        if i and undated and _next_day(diary.rows[i - 1], replace(row, start=start)):
            raise DataError(
                f"{diary.name}, line {row.line}: it may be past midnight. Write its date."
            )
        if start - DAY < end < start - DAY / 2:  # over midnight
            end += DAY
        zoned = tuple(_zone(diary, row, names[code]) for code in codes[sides])
        if any(zoned) and not (all(zoned) or diary.zone):
            raise DataError(
                f"{diary.name}, line {row.line}: only one of its times has a time zone. Add the "
                "other's, or pass --timezone."
            )
        diary.rows[i] = replace(
            row, start=start, end=end, elapsed=tuple(elapsed[sides]), zones=zoned
        )


def _next_day(above: Interval, row: Interval) -> bool:
    """Whether a row that took the date above starts so much earlier that a night has passed."""
    return above.subject == row.subject and row.start < above.start - DAY / 2


def _zone(diary: Diary, row: Interval, name: str) -> tzinfo | None:
    zone = zones.written(name, diary.zone)
    if zone is None and re.search(r"\b[A-Z]{2,4}T\b|/|\d", name):
        raise DataError(
            f"{diary.name}, line {row.line}: {name} does not name one time zone. Write an offset "
            "such as -06:00, or say where it was with --timezone, such as America/Chicago."
        )
    return zone


def _add_durations(diary: Diary, cells: _Cells) -> None:
    texts, unit = cells["duration"], cells.unit("duration")
    if all(re.fullmatch(r"\d+:\d\d:\d\d([.,]\d+)?", text) for text in texts):
        lengths, unit = Dates(diary.name, None).seconds(pa.array(texts)), "s"
    else:
        lengths = np.array(_numbers(texts))
    if unit in TO_SECONDS and diary.kind != "samples":
        lengths = lengths * TO_SECONDS[unit] / (diary.scale or 1)
    elif diary.kind in ("dates", "times"):
        raise DataError(f"{diary.name} gives durations no unit. Call the column 'duration (s)'.")
    diary.rows = [
        replace(row, end=row.start + length, elapsed=(row.elapsed[0], row.elapsed[0] + length))
        for row, length in zip(diary.rows, lengths.tolist(), strict=True)
    ]


def _in_order(row: Interval, home: tzinfo | None) -> bool:
    """Whether the end can be after the start. When clocks go back, 02:10 may follow 02:50."""
    first, second = (zone or home for zone in row.zones)
    if not (first and second and 0 <= row.start < 1e10 and 0 <= row.end < 1e10):
        return row.start < row.end
    earliest = row.start - max(zones.offsets(row.start, first))
    return earliest < row.end - min(zones.offsets(row.end, second))
