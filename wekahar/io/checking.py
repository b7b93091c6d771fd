"""The reading options as a user gives them, to what the readers take."""

import math
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from wekahar import sources
from wekahar.errors import OptionError, unknown
from wekahar.io import devices, units, zones
from wekahar.io.diaries import read_diary
from wekahar.io.reading import Options
from wekahar.io.text.columns import parse_option
from wekahar.keywords import settled
from wekahar.options import Sourcing
from wekahar.signals.pace import TO_SECONDS
from wekahar.signals.sensors import kinds_for


def checked(options: Mapping[str, Any]) -> Options:
    given = settled(Sourcing, options)
    rate, counts, zero = given["source_rate"], given["counts_per_g"], given["zero"]
    if given["time_unit"] not in (None, *TO_SECONDS):
        raise unknown("time unit", given["time_unit"], TO_SECONDS)
    if given["date_order"] not in (None, "dmy", "mdy"):
        raise unknown("date order", given["date_order"], ["dmy", "mdy"])
    if rate is not None and not 0 < rate < 1e6:
        raise OptionError(f"--source-rate is {rate:g}. Give a rate in Hz, such as 50.")
    if counts is not None and not 0 < counts < math.inf:
        raise OptionError(f"--counts-per-g is {counts:g}. Give a number above 0, such as 256.")
    if zero is not None and not (counts and math.isfinite(zero)):
        raise OptionError("--zero takes a number, and needs --counts-per-g.")
    if counts and given["units"]:
        raise OptionError("--units and --counts-per-g both give the unit. Keep one.")
    zones.named(given["timezone"])
    named = parse_option(given["columns"])
    for role, option in (("activity", "label"), ("subject", "subject")):
        if given[option]:
            named[role] = given[option]
    diary = None
    if source := given["intervals"]:
        if not isinstance(source, sources.Source):
            source = sources.file_source(Path(source).expanduser(), encoding=given["encoding"])
        diary = read_diary(source, given["date_order"], given["timezone"])
    parsed = {
        "columns": named,
        "units": units.parse(given["units"]),
        "gyro_units": units.parse(given["gyro_units"], devices.GYRO_UNITS),
        "intervals": diary,
        "rename": bool(given["rename"]),
        "kinds": kinds_for(given["sensors"]),
    }
    values: dict[str, Any] = given | parsed
    return Options(**{each.name: values[each.name] for each in fields(Options)})
