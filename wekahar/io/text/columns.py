"""The one way of finding sensors, time, subject and activity among column names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from wekahar.errors import OptionError, listing, unknown
from wekahar.io import devices
from wekahar.signals.sensors import UNITS, Sensor
from wekahar.text import match_key

ROLES = ("time", "x", "y", "z", "subject", "activity", "sensor", "position", "trial", "site")
_GLUED = r"(?:linear|lin|user|total|body)?(?:a|acc|accl|accel|acceleration|accelerometer)|g ?f|axis"
_AXIS = re.compile(rf"\b({_GLUED})?([xyz])({_GLUED})?\b")
_SHORT_AXIS = re.compile(r"\b(ac|gy|gyro?|magn?|grav|[gwbm])([xyz])()\b")


@lru_cache(maxsize=4096)  # Each name is asked for many times, in every file of a folder.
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


def kind_in(text: str) -> str | None:
    """The kind of sensor that some lower-case words name, if they name one."""
    kind = next((kind for kind, says in devices.KINDS.items() if re.search(says, text)), None)
    plain = re.search(devices.ACCELERATION, text) and not re.search(devices.OTHER_SENSORS, text)
    return kind or ("acc" if plain else None)


def body_part(*names: str) -> str:
    """The part of the body that all these names hold: `left_wrist`, for `LeftWristAccX`."""
    texts = (re.sub(r"\b(left|right|upper|lower)(?=\w)", r"\1 ", words(name)) for name in names)
    found = {" ".join(re.findall(rf"\b{devices.BODY}(?![a-z])", text)) for text in texts}
    return found.pop().replace(" ", "_") if len(found) == 1 else ""


@dataclass(frozen=True)
class Triple:
    """Three columns that are a sensor's x, y and z. `text` is what their names share."""

    sensor: Sensor
    columns: tuple[int, ...]
    text: str = ""
    unit: str | None = None
    repeated: bool = False

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text))

    @property
    def counts(self) -> bool:
        return self.unit is None and self.says(devices.COUNTS)

    @property
    def rank(self) -> tuple[bool, ...]:
        named = kind_in(self.text) is not None
        return not self.counts, named or self.unit is not None, named, self.says(devices.PREFERRED)


def _triple(text: str, axes: Mapping[str, list[int]], name: str) -> Triple | None:
    """What three columns measure, from their shared words and from the unit in x's `name`."""
    units = {kind: unit_in(name, devices.UNITS_OF[kind]) for kind in UNITS}
    kind, other = kind_in(text), re.search(devices.OTHER_SENSORS, text)
    if text == "g":  # g_x is a gyroscope's name, where x_g is a unit.
        kind = "gyro" if words(name).startswith("g") else "acc"
    if short := re.search(r"\b(g|gy|m)[xyz]\d*\b", words(name)):  # hip_gx
        kind = kind_in(short[1]) if kind is None and not units["acc"] else kind
    if re.search(devices.STATISTICS, text) or "bias" in text:
        return None
    kind = kind or next((k for k in ("gyro", "mag") if units[k]), None if other else "acc")
    if kind is None:
        return None
    columns = tuple(axes[axis][0] for axis in "xyz")
    unit = unit_in(name, devices.UNITS_OF[kind])
    return Triple(Sensor(kind), columns, text, unit, repeated=len(axes["x"]) > 1)


def triples(names: Sequence[str]) -> list[Triple]:
    """Every sensor among the columns, best first. They have positions only if that parts them."""
    groups: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    timed = bool(with_role("time", names))
    for column, name in enumerate(names):
        text = re.sub(
            r"((?:acc|gyr|mag)[a-z]*?|gravity|rotationrate) ?(\d*)([xyz])(\d*)\b",
            r"\1 \2\4 \3",
            words(name),
        )
        if timed:  # With no clock, x1 and x2 are features.
            text = re.sub(r"\b([agm]?[xyz])(\d\d?)$", r"\2 \1", text)
        if found := _AXIS.search(text) or _SHORT_AXIS.search(text):
            rest = f"{text[: found.start()]} {found[1] or found[3] or ''} {text[found.end() :]}"
            groups[" ".join(rest.split())][found[2]].append(column)
    if sum(bool(re.search(devices.STATISTICS, text)) for text in groups) > 3:
        # A table of features has many more triples, under any names.
        groups = {t: axes for t, axes in groups.items() if re.fullmatch(rf"({_GLUED})?", t)}
    made = (_triple(t, axes, names[axes["x"][0]]) for t, axes in groups.items() if len(axes) == 3)
    ranked = sorted(filter(None, made), key=lambda triple: triple.rank, reverse=True)
    best: dict[str, Triple] = {}
    for triple in ranked:
        best.setdefault(triple.sensor.kind, triple)
    kept = [each for each in ranked if each.rank[:2] == best[each.sensor.kind].rank[:2]]
    if "acc" in best and not best["acc"].rank[1] and "linear" in best:
        kept = [each for each in kept if each.sensor.kind != "acc"]  # A bare x may be anything.
    leading = "acc" if "acc" in best else "linear"
    places = {_position(each) for each in kept if each.sensor.kind == leading}
    limbs = {p for p in map(_position, kept) if re.search(rf"\b{devices.BODY}\b", words(p))}
    if len(places) > 1 or len(limbs) > 1:
        kept = [replace(each, sensor=Sensor(each.sensor.kind, _position(each))) for each in kept]
    return kept


def _position(triple: Triple) -> str:
    text = re.sub(r"\bm s(ec)? ?2\b", "", triple.text)
    text = re.sub(r"\b((?:acc|gyr|mag)[a-z]*)(\d+)\b", r"\1 \2", text)
    return "_".join(word for word in text.split() if not re.fullmatch(devices.NO_POSITION, word))


def with_role(role: str, names: Sequence[str]) -> list[int]:
    """The columns whose names suit a role, best first: by the role's own name, then leftmost."""
    if role == "time":
        return [j for j, name in enumerate(names) if re.search(devices.TIME, words(name))]
    found = [
        j for j, name in enumerate(names) if re.fullmatch(devices.ROLE_NAMES[role], _bare(name))
    ]
    return sorted(found, key=lambda j: _remoteness(role, names[j]))


def rivals(role: str, names: Sequence[str], found: Sequence[int]) -> list[int]:
    """Of the columns that `with_role` found, the others whose names suit as well as the first."""
    ranks = {j: _remoteness(role, names[j]) for j in found}
    return [j for j in found[1:] if ranks[j] == ranks[found[0]]]


def _bare(name: str) -> str:
    return words(re.sub(r"[(\[].*", "", name))


def _remoteness(role: str, name: str) -> tuple[bool, bool]:
    return _bare(name) != role, not _bare(name).startswith(role)


def locate(wanted: str, names: Sequence[str]) -> int | None:
    """The column that an option names, by name or by position from 1."""
    keys = [match_key(name) for name in names]
    if wanted in names:
        return names.index(wanted)
    if match_key(wanted) in keys:
        return keys.index(match_key(wanted))
    return int(wanted) - 1 if wanted.isdecimal() and 0 < int(wanted) <= len(names) else None


def parse_option(columns: str | Mapping[str, str] | None) -> dict[str, str]:
    """`time=t,x=a,y=b,z=c,hip.gyro=4-6` as a mapping from each role or sensor to its columns."""
    if isinstance(columns, str):
        pairs = [item.partition("=") for item in columns.split(",")]
        if not all(name for _, _, name in pairs):
            raise OptionError(f"--columns is '{columns}'. Write it like time=t,x=a,y=b,z=c.")
        columns = {role.strip().lower(): name.strip() for role, _, name in pairs}
    named = {role: str(name) for role, name in (columns or {}).items()}
    for role in named.keys() - set(ROLES):
        if Sensor.named(role).kind not in devices.UNITS_OF:
            raise unknown("role in --columns", role, [*ROLES, *UNITS, "POSITION.acc"])
    if 0 < len(given := named.keys() & set("xyz")) < 3:
        raise OptionError(f"--columns names only {listing(sorted(given))}. Name x, y and z.")
    if given and "acc" in named:
        raise OptionError("--columns names acc twice. Keep x, y and z, or acc.")
    named_sensors(named)
    return named


def named_sensors(named: Mapping[str, str]) -> dict[str, list[str]]:
    """The three columns of each sensor that --columns names."""
    found = {"acc": [named[axis] for axis in "xyz"]} if "x" in named else {}
    for name, text in named.items():
        if name in ROLES:
            continue
        span = re.fullmatch(r"(\d{1,6}) ?- ?(\d{1,6})", text)
        wanted = range(int(span[1]), int(span[2]) + 1) if span else text.split("+")
        if len(wanted) != 3:
            raise OptionError(
                f"--columns has {name}={text}. A sensor takes three: {name}=a+b+c or {name}=4-6."
            )
        found[name] = [str(each).strip() for each in wanted]
    return found
