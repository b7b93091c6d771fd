"""Finding time, x, y, z, subject and activity among column names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wekahar.errors import OptionError, listing, unknown
from wekahar.io import devices
from wekahar.text import match_key

ROLES = ("time", "x", "y", "z", "subject", "activity")
_GLUED = r"(?:linear|lin|user|total|body)?(?:a|acc|accl|accel|acceleration|accelerometer)|g ?f|axis"
_AXIS = re.compile(rf"\b({_GLUED})?([xyz])({_GLUED})?\b")


def words(name: str) -> str:
    """`userAcceleration.X (G)` as `user acceleration x g`, and `gFx` as `gfx`."""
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def unit_in(name: str, units: Mapping[str, str]) -> str | None:
    """The last unit in a column's name and its units row."""
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", name))
    name = re.sub(r"/\s*\(?", "/", name.lower()).replace("^", "").replace("**", "")
    places = {
        found.start(): unit
        for unit, spelling in units.items()
        for found in re.finditer(rf"(?<![^\W_])(?<!/)({spelling})(?![^\W_]|/)", name)
    }
    return places[max(places)] if places else None


@dataclass(frozen=True)
class Sensor:
    """Three columns that could be an accelerometer's x, y and z."""

    name: str
    columns: tuple[int, ...]
    unit: str | None
    repeated: bool = False

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.name))

    @property
    def counts(self) -> bool:
        return self.unit is None and self.says(devices.COUNTS)

    @property
    def rank(self) -> tuple[bool, ...]:
        return (
            not self.counts,
            self.says(devices.ACCELERATION) or self.unit is not None,
            not self.says(devices.WITHOUT_GRAVITY),
            self.says(devices.PREFERRED),
        )


def sensors(names: Sequence[str]) -> list[Sensor]:
    """Every accelerometer among the columns, best first."""
    groups: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for column, name in enumerate(names):
        text = re.sub(r"(acc[a-z]*?) ?(\d*)([xyz])(\d*)\b", r"\1 \2\4 \3", words(name))
        if found := _AXIS.search(text):
            rest = f"{text[: found.start()]} {found[1] or found[3] or ''} {text[found.end() :]}"
            groups[" ".join(rest.split())][found[2]].append(column)
    result = []
    for rest, axes in groups.items():
        if len(axes) == 3:
            columns = tuple(axes[axis][0] for axis in "xyz")
            unit = unit_in(names[columns[0]], devices.UNITS)
            if rest == "g" and words(names[columns[0]]).startswith("g"):
                unit = None  # g_x is a gyroscope's name, where x_g is a unit.
            sensor = Sensor(rest, columns, unit, repeated=len(axes["x"]) > 1)
            other = sensor.says(devices.OTHER_SENSORS) and not (rest == "g" and unit)
            including = sensor.says(r"(with|including) ?grav")
            if (including or not other) and not sensor.says(devices.STATISTICS):
                result.append(sensor)
    return sorted(result, key=lambda sensor: sensor.rank, reverse=True)


def with_role(role: str, names: Sequence[str]) -> list[int]:
    """The columns whose names suit a role."""
    if role == "time":
        return [j for j, name in enumerate(names) if re.search(devices.TIME, words(name))]
    bare = [words(re.sub(r"[(\[].*", "", name)) for name in names]
    return [j for j, name in enumerate(bare) if re.fullmatch(devices.ROLES[role], name)]


def locate(wanted: str, names: Sequence[str]) -> int | None:
    """The column that an option names, by name or by position from 1."""
    keys = [match_key(name) for name in names]
    if wanted in names:
        return names.index(wanted)
    if match_key(wanted) in keys:
        return keys.index(match_key(wanted))
    return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(names) else None


def parse_option(columns: str | Mapping[str, str] | None) -> dict[str, str]:
    """`time=t,x=a,y=b,z=c` as a mapping from role to column."""
    if isinstance(columns, str):
        pairs = [item.partition("=") for item in columns.split(",")]
        if not all(name for _, _, name in pairs):
            raise OptionError(f"--columns is '{columns}'. Write it like time=t,x=a,y=b,z=c.")
        columns = {role.strip().lower(): name.strip() for role, _, name in pairs}
    named = {role: str(name) for role, name in (columns or {}).items()}
    for role in named.keys() - set(ROLES):
        raise unknown("role in --columns", role, ROLES)
    if 0 < len(given := named.keys() & set("xyz")) < 3:
        raise OptionError(f"--columns names only {listing(sorted(given))}. Name x, y and z.")
    return named
