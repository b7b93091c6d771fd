"""Where a recording's columns are, and what its first lines say about them."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, pairwise, takewhile, zip_longest

from wekahar.errors import DataError, listing
from wekahar.io import devices
from wekahar.io.text import columns
from wekahar.io.text.dialect import Dialect, filled, is_data, kind, sniff
from wekahar.text import NUMBER

Row = tuple[int, list[str]]


class NotARecording(DataError):
    """The file has no accelerometer columns. In a folder it is passed over."""


@dataclass
class Layout:
    dialect: Dialect
    first_line: int  # of the data
    names: list[str]
    rows: list[list[str]]  # the first data rows
    roles: dict[str, int] = field(default_factory=dict)
    device: str = "plain"
    unit: str | None = None
    usual_unit: str | None = None
    time_unit: str | None = None
    rate: float | None = None
    start: str | None = None  # the first sample's date and time, if the banner gives them
    date_order: str | None = None
    gravity: bool | None = None
    header: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)  # made where several columns could serve

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows if column < len(row) and row[column]]

    @property
    def dated(self) -> bool:
        kinds = Counter(
            map(kind, self.cells(self.roles["time"])[:20] if "time" in self.roles else ())
        )
        return kinds["d"] > kinds["n"]

    @property
    def decimal(self) -> str:
        return "," if any("," in cell for a in "xyz" for cell in self.cells(self.roles[a])) else "."


def _textual(row: Row) -> bool:
    return all(kind(cell) == "t" for cell in row[1])


def _stacked(rows: list[list[str]]) -> list[str]:
    return [" ".join(filter(None, cells)) for cells in zip_longest(*rows, fillvalue="")]


def _headed(dialect: Dialect, rows: list[Row], named: Mapping[str, str]) -> Layout | None:
    """The layout, if some row names the three axes."""
    by_name, streak = "x" in named and not named["x"].isdecimal(), 0
    for index, (line, cells) in enumerate(rows):
        streak = (streak + 1) * is_data(cells)
        if streak > 20:
            break
        if streak or len(cells) < 3:
            continue
        if by_name:
            heads = all(columns.locate(named[axis], cells) is not None for axis in "xyz")
        elif "x" in named:
            heads = not any(map(_textual, rows[index + 1 : index + 2]))
        else:
            heads = bool(columns.sensors(cells))
        if not heads:
            continue
        if all(
            len(row) == len(cells) + 1 and row[0] == str(n)
            for n, (_, row) in enumerate(rows[index + 1 :], 1)
        ):
            cells = ["", *cells]  # R numbers its rows, and gives that column no name.
        below = list(takewhile(_textual, rows[index + 1 : index + 4]))
        stack = [cells, *(row for _, row in below if filled(row) > 1)]
        found = columns.sensors(_stacked(stack))
        if index and found and found[0].repeated:  # A row of groups above: x, y, z, x, y, z.
            groups = accumulate(rows[index - 1][1], lambda left, own: own or left, initial="")
            stack.insert(0, list(groups)[1:])
        data = rows[index + 1 + len(below) :]
        names = _stacked(stack) if found or "x" in named else cells
        first = data[0][0] if data else line + len(below) + 1
        layout = Layout(dialect, first, names, [row for _, row in data])
        _place(layout, cells, named)
        return layout
    return None


def _headerless(dialect: Dialect, rows: list[Row], named: Mapping[str, str]) -> Layout | None:
    shapes = ("".join(map(kind, cells[: filled(cells)])) for _, cells in rows[-12:])
    usual = Counter(shapes).most_common(1)[0][0]
    start = next((index for index, (_, cells) in enumerate(rows) if is_data(cells, 2)), 0)
    if any(filled(cells) >= max(len(usual), 3) for _, cells in rows[:start]):
        return None  # There is a header, and it names no accelerometer.
    known = next((each for each in devices.HEADERLESS if re.fullmatch(each[1], usual)), None)
    if not known and not named.get("x", "").isdecimal():
        return None
    names = [str(column + 1) for column in range(len(usual))]
    layout = Layout(dialect, rows[start][0], names, [cells for _, cells in rows[start:]])
    if known and "x" not in named:
        layout.device = known[0]
        layout.roles = {role: column for column, role in enumerate(known[2])}
    _place(layout, names, named)
    return layout


def _place(layout: Layout, header: list[str], named: Mapping[str, str]) -> None:
    """Give each role its column: by option, else by name."""
    for role, wanted in named.items():
        column = columns.locate(wanted, header)
        if column is None:
            raise DataError(f"has no column '{wanted}'. Its columns are: {listing(header)}.")
        layout.roles[role] = column
    if "x" not in layout.roles:
        _choose_sensor(layout)
    layout.header = header

    def free(role: str) -> list[int]:
        names = layout.names if role == "time" else header
        found = [j for j in columns.with_role(role, names) if j not in layout.roles.values()]
        return [] if role in layout.roles else found

    for role, option in (("subject", "--subject"), ("activity", "--label")):
        if found := sorted(free(role), key=lambda j: columns.words(header[j]) != role):
            layout.roles[role] = found[0]
            if len(found) > 1:
                layout.choices.append(f"took the {role} from {header[found[0]]} (see {option})")
    for role in ("sensor", "stream"):
        for index, column in enumerate(j for j in free(role) if len(set(layout.cells(j))) <= 12):
            layout.roles[role if index == 0 else f"stream {column}"] = column
    if found := free("time"):
        only = len(found) == 1
        layout.roles["time"] = found[0] if only else max(found, key=partial(_fineness, layout))
    if layout.dated and re.match(r"\d\d?:", layout.cells(layout.roles["time"])[0]):
        days = [j for j in free("date") if re.search(r"\d\W\w+\W\d", "".join(layout.cells(j)[:1]))]
        layout.roles.update(zip(["date"], days, strict=False))
    axis = layout.names[layout.roles["x"]]
    layout.unit = columns.unit_in(axis, devices.UNITS)
    if re.search(devices.WITHOUT_GRAVITY, columns.words(axis)):
        layout.gravity = False
    if "time" in layout.roles:
        layout.time_unit = columns.unit_in(layout.names[layout.roles["time"]], devices.TIME_UNITS)


def _fineness(layout: Layout, column: int) -> tuple[bool, bool, bool, int]:
    """The best clock has times, is calibrated, keeps rising, and seldom repeats."""
    cells = [cell for cell in layout.cells(column) if kind(cell) != "t"]
    calibrated = not re.search(devices.COUNTS, columns.words(layout.names[column]))
    values = [
        float(cell.replace(",", "."))
        for cell in cells
        if re.fullmatch(NUMBER, cell.replace(",", "."))
    ]
    rising = sum(after < before for before, after in pairwise(values)) <= 1
    return bool(cells), calibrated, rising, round(10 * len(set(cells)) / max(len(layout.rows), 1))


def _choose_sensor(layout: Layout) -> None:
    best, *others = columns.sensors(layout.names)
    chosen = listing(layout.names[column] for column in best.columns)
    if best.counts:
        raise DataError(f"holds raw counts, not acceleration ({chosen}). Export calibrated data.")
    if best.repeated:
        raise DataError(f"repeats the columns {chosen}. Choose by position: --columns x=2,y=3,z=4.")
    layout.roles.update(zip("xyz", best.columns, strict=True))
    if any(other.rank[:2] == best.rank[:2] for other in others):
        layout.choices.append(f"of its accelerometers, took {chosen} (see --columns)")


def detect(block: str, name: str, named: Mapping[str, str]) -> Layout:
    """The layout of a file, from its first block of text. `named` maps roles to columns."""
    dialect, rows = sniff(block, name)
    if not rows:
        raise NotARecording(f"{name} is empty.")
    opening = "\n".join(block[:20_000].split("\n", 15)[:15])
    device = next((d for d in devices.DEVICES if re.search(d.mark.lower(), opening.lower())), None)
    if device and device.refusal:
        raise DataError(f"{name} {device.refusal}.")
    try:
        layout = _headed(dialect, rows, named) or _headerless(dialect, rows, named)
    except DataError as error:
        raise DataError(f"{name} {error}") from None
    if layout is None:
        widest = max((cells for _, cells in rows[:15]), key=filled)
        raise NotARecording(
            f"{name} has no accelerometer columns, only {listing(filter(None, widest))}. If three "
            "are x, y and z, name them: --columns time=T,x=A,y=B,z=C. If it is a table of "
            "features, name its class with --label, and --ignore any time column."
        )
    if not layout.rows:
        raise NotARecording(f"{name} has a header but no samples.")
    if sum(filled(row) > len(layout.names) for row in layout.rows) > len(layout.rows) / 2:
        raise DataError(
            f"{name}, line {layout.first_line}: rows have more cells than the header has names. "
            "If a decimal mark or a date holds the separator, save it with semicolons."
        )
    banner = "\n".join(block[:100_000].split("\n", layout.first_line)[: layout.first_line - 1])
    if rate := re.search(devices.BANNER_RATE, banner, re.IGNORECASE):
        layout.rate = float(rate[1].replace(",", "."))
    if start := re.search(devices.BANNER_START, banner, re.IGNORECASE):
        layout.start = f"{start['day']} {start['time']}"
        layout.date_order = "mdy" if start["order"] in "Mm" else "dmy"
    if device:
        layout.device, layout.usual_unit = device.name, device.unit
        layout.gravity = device.gravity if layout.gravity is None else layout.gravity
    return layout
