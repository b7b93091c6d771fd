"""What each column of a recording is for, from the options, its name and its first cells."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import numpy as np

from wekahar.errors import DataError, listing
from wekahar.io import devices
from wekahar.io.reading import NotARecording
from wekahar.io.rivals import OPTIONS
from wekahar.io.text import columns
from wekahar.io.text.columns import Triple
from wekahar.io.text.dialect import kind
from wekahar.io.text.turns import names_sensors
from wekahar.signals.sensors import Sensor
from wekahar.text import NUMBER

MOST_STREAMS = 12  # values in the first rows of a column that parts sensors or trials


@dataclass
class SignalColumns:
    """A table's columns, whatever its format."""

    names: list[str]  # with any rows of groups and units
    header: list[str]  # the names alone
    rows: list[list[str]]  # the first data rows
    device: devices.Device = devices.Device("plain", "")
    sensors: list[Triple] = field(default_factory=list)
    roles: dict[str, int] = field(default_factory=dict)  # time, date, subject, activity …
    positions: list[int] = field(default_factory=list)  # that part the rows by where they are from
    trials: list[int] = field(default_factory=list)  # that part them into recordings
    spare: list[int] = field(default_factory=list)  # that later rows may show to be positions
    rivals: dict[int, str] = field(default_factory=dict)  # that suit a role as well as its column
    dated: bool = False  # whether its time column holds dates or times of day
    typed: bool = False  # whether its sensor column holds Android's sensor types
    choices: list[str] = field(default_factory=list)  # made where several columns could serve

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows if column < len(row) and row[column]]

    @property
    def numeric(self) -> set[int]:
        axes = {column for triple in self.sensors for column in triple.columns}
        return axes | {self.roles["time"]} if "time" in self.roles and not self.dated else axes

    @property
    def used(self) -> list[int]:
        parting = {*self.positions, *self.trials, *self.spare}
        return sorted({*self.numeric, *self.roles.values(), *self.rivals, *parting})

    def part_by(self, column: int) -> None:
        self.spare.remove(column)
        self.positions.append(column)
        if self.roles.get("site") == column:
            del self.roles["site"]
        self.choices.append(f"took its column {self.header[column]} to name sensors")

    def type_by(self, column: int) -> None:
        """Take each row's kind from Android's code in this column, unless another names it."""
        self.spare = [j for j in self.spare if j != column]
        self.positions = [j for j in self.positions if j != column]
        other = self.roles.get("sensor", column)
        if other != column and _lists_kinds(set(self.cells(other))):
            return
        if other != column:
            self.positions.append(other)
        self.roles["sensor"], self.typed = column, True
        name = self.header[column]
        self.choices.append(
            f"took the numbers in its column {name} for Android's sensor types "
            f"(for devices, pass --columns position={name})"
        )


def assign(table: SignalColumns, name: str, named: Mapping[str, str]) -> None:
    """Give each role its column: by option, else by name, else by what its cells do."""

    def located(wanted: str) -> int:
        column = columns.locate(wanted, table.header)
        if column is None:
            raise DataError(
                f"{name} has no column '{wanted}'. Its columns are: {listing(table.header)}."
            )
        return column

    for sensor, axes in columns.named_sensors(named).items():
        own, places = Sensor.named(sensor), tuple(map(located, axes))
        unit = columns.unit_in(table.names[places[0]], devices.UNITS_OF[own.kind])
        table.sensors.append(Triple(own, places, unit=unit))
    given = {role: located(named[role]) for role in columns.ROLES if role in named}
    table.positions += [given.pop("position")] if "position" in given else []
    table.trials += [given.pop("trial")] if "trial" in given else []
    table.trials += [given["site"]] if "site" in given else []
    table.roles = {role: column for role, column in given.items() if role not in ("x", "y", "z")}
    _find_sensors(table, name)
    _find_names(table)
    _find_clock(table)
    _find_streams(table)


def _free(table: SignalColumns, role: str) -> list[int]:
    names, used = table.names if role == "time" else table.header, table.used
    return (
        [] if role in table.roles else [j for j in columns.with_role(role, names) if j not in used]
    )


def _find_sensors(table: SignalColumns, name: str) -> None:
    """Add the best columns of each sensor that no option has named."""
    given = {triple.sensor.kind for triple in table.sensors}
    if any(triple.sensor.position for triple in table.sensors):
        return
    found: dict[Sensor, Triple] = {}
    for triple in columns.triples(table.names):
        if triple.sensor.kind == "acc" and table.device.gravity is False:
            triple = replace(triple, sensor=replace(triple.sensor, kind="linear"))
        if triple.sensor.kind in given or set(triple.columns) & set(table.used):
            continue
        if "acc" in given and (triple.sensor.position or triple.sensor.kind not in ("gyro", "mag")):
            continue
        best = found.setdefault(triple.sensor, triple)
        shown = listing(table.names[column] for column in best.columns)
        if best is not triple and triple.sensor.kind == "acc":
            table.choices.append(f"of its accelerometers, took {shown} (see --columns)")
        if best.repeated and not given:
            raise DataError(
                f"{name} repeats the columns {shown}. Choose by position: --columns x=2,y=3,z=4."
            )
    order = ["acc", "linear", "gravity", "gyro", "mag"]
    table.sensors += [each for each in found.values() if not each.repeated]
    table.sensors.sort(key=lambda triple: order.index(triple.sensor.kind))
    if not table.sensors:
        raise NotARecording(f"{name} has no accelerometer columns, only {listing(table.names)}.")


def _find_names(table: SignalColumns) -> None:
    for role, option in OPTIONS.items():
        found = [j for j in _free(table, role) if table.header[j] != table.device.no_labels]
        if found:
            table.roles[role] = found[0]
            table.rivals |= dict.fromkeys(columns.rivals(role, table.header, found), role)
            if len(found) > 1:
                table.choices.append(
                    f"took the {role} from {table.header[found[0]]} (see {option})"
                )


def _find_clock(table: SignalColumns) -> None:
    if found := _free(table, "time"):
        table.roles["time"] = max(found, key=partial(_fineness, table)) if found[1:] else found[0]
    kinds = Counter(
        map(kind, table.cells(table.roles["time"])[:20] if "time" in table.roles else [])
    )
    table.dated = kinds["d"] > kinds["n"]
    if table.dated and re.match(r"\d\d?:", table.cells(table.roles["time"])[0]):
        for column in _free(table, "date"):
            if re.search(r"\d\W\w+\W\d", "".join(table.cells(column)[:1])):
                table.roles.setdefault("date", column)


def _fineness(table: SignalColumns, column: int) -> tuple[bool, bool, bool, int]:
    """The best clock has times, is calibrated, keeps rising, and seldom repeats."""
    cells = [cell for cell in table.cells(column) if kind(cell) != "t"]
    calibrated = not re.search(devices.COUNTS, columns.words(table.names[column]))
    values = [value for value in map(_number, cells) if not np.isnan(value)]
    rising = sum(after < before for before, after in pairwise(values)) <= 1
    return bool(cells), calibrated, rising, round(10 * len(set(cells)) / max(len(table.rows), 1))


def _number(cell: str) -> float:
    cell = cell.replace(",", ".")
    return float(cell) if re.fullmatch(NUMBER, cell) else np.nan


def _find_streams(table: SignalColumns) -> None:
    """The columns that tell which sensor, position or trial a row is from."""
    used = table.used
    values = {j: set(table.cells(j)) for j in range(len(table.header)) if j not in used}
    few = [j for j in values if 0 < len(values[j]) <= MOST_STREAMS]
    called = {role: set(columns.with_role(role, table.header)) for role in devices.ROLE_NAMES}
    table.trials += [j for j in few if j in called["trial"]]
    few = [j for j in few if j not in called["trial"] | called["subject"] | called["activity"]]
    kinds = [j for j in few if len(table.sensors) == 1 and _lists_kinds(values[j])]
    if found := kinds or [j for j in few if j in called["sensor"]]:
        table.roles.setdefault("sensor", found[0])
    few = [j for j in few if j != table.roles.get("sensor")]
    table.positions += [j for j in few if j in called["sensor"] | called["position"]]
    table.positions += [j for j in few if _lists_places(table.header[j], values[j])]
    whole = [j for j in few if not any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in values[j])]
    table.spare = [j for j in whole if j not in table.positions]
    if sites := [j for j in table.spare if j in called["site"]]:
        table.roles.setdefault("site", sites[0])
    for column in list(table.spare):
        if _takes_turns(table, column):
            table.part_by(column)


def _lists_places(name: str, cells: set[str]) -> bool:
    called_so = re.fullmatch(devices.PLACES, columns.words(name))
    return bool(called_so) and all(re.fullmatch(devices.BODY, columns.words(c)) for c in cells)


def _lists_kinds(cells: set[str]) -> bool:
    initials = {cell.lower() for cell in cells}
    return {"a", "g"} <= initials <= {"a", "g", "m"} or any(map(_names_kind, cells))


def _names_kind(cell: str) -> bool:
    text = columns.words(cell)
    named = re.search(rf"\b({devices.SENSOR_WORDS})\b(?<!hz)", text)
    return bool(named) and len(text.split()) <= 4


def _takes_turns(table: SignalColumns, column: int) -> bool:
    """Whether a column names sensors, as far as the first rows show."""
    known = [table.roles[role] for role in ("subject", "sensor") if role in table.roles]
    known += [*table.positions, *table.trials]
    axes = table.sensors[0].columns
    rows = [row for row in table.rows if len(row) > max(table.used) and row[column]]
    rows = [row for row in rows if all(row[j] == rows[0][j] for j in known)]
    names, codes = np.unique([row[column] for row in rows], return_inverse=True)
    times = np.arange(len(rows), dtype=float)
    if "time" in table.roles:
        stamps = [row[table.roles["time"]] for row in rows]
        ranks = np.unique(stamps, return_inverse=True)[1]
        times = np.array(ranks if table.dated else list(map(_number, stamps)), float)
    signal = np.array([[_number(row[j]) for j in axes] for row in rows])
    return names_sensors(names.tolist(), codes, times, signal)
