"""Time zones: their names, and what a wall clock's time means in one."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from wekahar.errors import OptionError

_EPOCH = datetime(1970, 1, 1)
_OFFSET = r"(?i)(?:UTC|GMT)?\s*([+-])(\d\d?):?(\d\d)?\b"
# Hours east of UTC. CST, IST and AST are left out: each is the name of several zones.
_HOURS = {
    "Z UT UTC GMT WET": 0,
    "BST CET MEZ WEST WAT": 1,
    "CEST MESZ EET SAST CAT": 2,
    "EEST MSK EAT": 3,
    "AWST HKT SGT": 8,
    "JST KST": 9,
    "ACST": 9.5,
    "AEST": 10,
    "ACDT": 10.5,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "BRT ADT": -3,
    "EDT": -4,
    "EST CDT": -5,
    "MDT": -6,
    "MST PDT": -7,
    "PST AKDT": -8,
    "AKST": -9,
    "HST": -10,
}
_ABBREVIATIONS = {name: hours for names, hours in _HOURS.items() for name in names.split()}


def named(name: str | None) -> tzinfo | None:
    """The zone that --timezone names."""
    if name is None:
        return None
    if zone := written(name):
        return zone
    raise OptionError(
        f"unknown time zone '{name}'. Give a name such as Europe/Oslo, or an offset such as +01:00."
    )


@lru_cache(maxsize=256)
def written(text: str, home: tzinfo | None = None) -> tzinfo | None:
    """The zone in `+01:00`, `EDT` or `[Europe/London]`, if it is certain.

    An abbreviation that the `home` zone uses has the meaning that it has there.
    """
    name = text.strip(" []()")
    if found := re.match(_OFFSET, name):
        east = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-east if found[1] == "-" else east) if east < timedelta(days=1) else None
    for month in (1, 7):
        day = datetime(2020, month, 1, tzinfo=home)
        if day.tzname() == name.upper():
            return timezone(day.utcoffset() or timedelta())
    if name.upper() in _ABBREVIATIONS:
        return timezone(timedelta(hours=_ABBREVIATIONS[name.upper()]))
    try:
        return ZoneInfo(name) if "/" in name else None
    except ZoneInfoNotFoundError, ValueError, OSError:
        return None


def in_header(name: str) -> str | None:
    """The zone that a column's name gives its times, as in `start (UTC)` or `time_utc`."""
    found = re.search(r"(?i)(?<![a-z])(utc|gmt)([+-]\d\d?(:?\d\d)?)?(?![a-z])", name)
    return found[0] if found else None


def offsets(wall: float, zone: tzinfo) -> tuple[float, float]:
    """Seconds east of UTC at a wall clock's time, before and after any change of the clocks.

    The first is the larger in the hour that repeats, and the smaller in the hour that is skipped.
    """
    moment = _EPOCH + timedelta(seconds=wall)
    before, after = (zone.utcoffset(moment.replace(fold=fold)) for fold in (0, 1))
    return (before or timedelta()).total_seconds(), (after or timedelta()).total_seconds()


def instants(wall: float, zone: tzinfo) -> list[float]:
    """The times in UTC at which a wall clock shows this: one, or two or none at a change."""
    before, after = offsets(wall, zone)
    return sorted({wall - before, wall - after}) if before >= after else []
