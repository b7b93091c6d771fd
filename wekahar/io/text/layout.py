"""Where a recording's columns are, and what its first lines say about them."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import accumulate, takewhile, zip_longest

from wekahar.errors import DataError, listing
from wekahar.io import devices
from wekahar.io.devices import Device
from wekahar.io.reading import NotARecording
from wekahar.io.text import columns, roles
from wekahar.io.text.dialect import Dialect, filled, is_data, kind, sniff
from wekahar.signals.pace import TO_SECONDS, is_epoch

Row = tuple[int, list[str]]
PLAIN = Device("plain", "")
_DATE_CODES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"}


@dataclass
class Layout(roles.SignalColumns):
    """Columns, and where they are in a text."""

    dialect: Dialect = field(default_factory=lambda: Dialect(","))
    first_line: int = 1  # of the data
    rate: float | None = None
    start: float | None = None  # the first sample's time since 1970, if the banner gives it
    utc: bool = False

    @property
    def decimal(self) -> str:
        axes = [column for triple in self.sensors for column in triple.columns]
        return "," if any("," in cell for column in axes for cell in self.cells(column)) else "."


def _textual(row: Row) -> bool:
    return all(kind(cell) == "t" for cell in row[1])


def _stacked(rows: list[list[str]]) -> list[str]:
    return [" ".join(filter(None, cells)) for cells in zip_longest(*rows, fillvalue="")]


def _axes(named: Mapping[str, str]) -> list[str]:
    """The columns that an option gives for acceleration."""
    sensors = columns.named_sensors(named)
    return next((axes for name, axes in sensors.items() if not name.endswith(("gyro", "mag"))), [])


def _headed(dialect: Dialect, rows: list[Row], named: Mapping[str, str]) -> Layout | None:
    """The names and the first rows, if some row names three axes."""
    axes, streak = _axes(named), 0
    for index, (line, cells) in enumerate(rows):
        streak = streak + 1 if is_data(cells) else 0
        if streak > 20:
            break
        if streak or len(cells) < 3:
            continue
        if axes and not axes[0].isdecimal():
            heads = all(columns.locate(axis, cells) is not None for axis in axes)
        elif axes:
            wide = filled(cells) >= max(int(axis) for axis in axes if axis.isdecimal())
            heads = wide and not any(map(_textual, rows[index + 1 : index + 2]))
        else:
            heads = bool(columns.triples(cells))
        if not heads:
            continue
        if all(
            len(row) == len(cells) + 1 and row[0] == str(n)
            for n, (_, row) in enumerate(rows[index + 1 :], 1)
        ):
            cells = ["", *cells]  # R numbers its rows, and gives that column no name.
        below = list(takewhile(_textual, rows[index + 1 : index + 4]))
        stack = [cells, *(row for _, row in below if filled(row) > 1)]
        found = columns.triples(_stacked(stack))
        if index and found and found[0].repeated:  # A row of groups above: x, y, z, x, y, z.
            groups = accumulate(rows[index - 1][1], lambda left, own: own or left, initial="")
            stack.insert(0, list(groups)[1:])
        data = rows[index + 1 + len(below) :]
        names = _stacked(stack) if found or axes else cells
        first = data[0][0] if data else line + len(below) + 1
        return Layout(names, cells, [row for _, row in data], dialect=dialect, first_line=first)
    return None


def _headerless(dialect: Dialect, rows: list[Row]) -> Layout | None:
    """Columns named by their places, unless there is a header."""
    width = Counter(filled(cells) for _, cells in rows[-12:]).most_common(1)[0][0]
    start = next((index for index, (_, cells) in enumerate(rows) if is_data(cells, 2)), None)
    if start is None or width < 3 or any(filled(cells) >= width for _, cells in rows[:start]):
        return None
    names, data = [str(column + 1) for column in range(width)], [cells for _, cells in rows[start:]]
    return Layout(names, names, data, dialect=dialect, first_line=rows[start][0])


def _by_shape(layout: Layout) -> Device | None:
    """The known layout with no header whose cells are of the same kinds."""

    def shape(cells: list[str]) -> str:
        kinds = "".join(map(kind, cells[: filled(cells)]))
        whole = re.match(r"\d{9,19}(?=[.,]|$)", cells[0])
        epoch = whole and any(is_epoch(int(whole[0]) * tick) for tick in TO_SECONDS.values())
        return "e" + kinds[1:] if epoch else kinds

    usual = Counter(map(shape, layout.rows[-12:])).most_common(1)[0][0]
    return next((each for each in devices.HEADERLESS if re.fullmatch(each.mark, usual)), None)


def _with_device(named: Mapping[str, str], device: Device) -> Mapping[str, str]:
    """The user's columns, over the device's. A user who names acceleration replaces its sensors."""
    known = columns.parse_option(device.columns or None)
    return named if _axes(named) else known | dict(named)


def device_of(opening: str, name: str) -> tuple[Device, re.Match[str] | None]:
    """The export that a table's first lines show, and the mark that shows it."""
    marks = ((each, re.search(each.mark, opening, re.IGNORECASE)) for each in devices.DEVICES)
    device, mark = next(((each, mark) for each, mark in marks if mark), (PLAIN, None))
    if device.refusal:
        raise DataError(f"{name} {device.refusal}.")
    return device, mark


def detect(block: str, name: str, named: Mapping[str, str]) -> Layout:
    """The layout of a file, from its first block of text. `named` maps roles to columns."""
    dialect, rows = sniff(block, name)
    opening = "\n".join(block[:20_000].split("\n", 15)[:15])
    device, mark = device_of(opening, name)
    if not (rows := rows[device.banner_lines :]):
        raise NotARecording(f"{name} is empty.")
    named = _with_device(named, device)
    layout = _headed(dialect, rows, named)
    if layout is None:
        layout = _headerless(dialect, rows)
        if layout and not _axes(named):
            known = _by_shape(layout)
            if known is None:
                raise _no_header(name, layout)
            named, device = _with_device(named, known), known if device is PLAIN else device
    if layout is None:
        raise no_sensor(name, max((cells for _, cells in rows[:15]), key=filled), _axes(named))
    if not layout.rows:
        raise NotARecording(f"{name} has a header but no samples.")
    layout.device = device
    roles.assign(layout, name, named)
    if sum(filled(row) > len(layout.names) for row in layout.rows) > len(layout.rows) / 2:
        raise DataError(
            f"{name}, line {layout.first_line}: rows have more cells than the header has names. "
            "If a decimal mark or a date holds the separator, save it with semicolons."
        )
    banner = "\n".join(block[:100_000].split("\n", layout.first_line)[: layout.first_line - 1])
    _read_banner(layout, banner)
    if mark and device.banner_lines:
        layout.start, layout.rate, layout.utc = float(mark["start"]), float(mark["rate"]), True
    return layout


def _read_banner(layout: Layout, banner: str) -> None:
    if rate := re.search(devices.BANNER_RATE, banner, re.IGNORECASE):
        layout.rate = float(rate[1].replace(",", "."))
    if start := re.search(devices.BANNER_START, banner):
        form = re.sub(r"y+|M+|d+", lambda code: _DATE_CODES.get(code[0], "%d"), start["format"])
        try:
            when = datetime.strptime(f"{start['day']} {start['time']}", f"{form} %H:%M:%S")
            layout.start = when.replace(tzinfo=UTC).timestamp()
        except ValueError, re.error:
            layout.choices.append(
                f"left it undated, since its start, {start['day']}, is not {start['format']}"
            )


def _no_header(name: str, layout: Layout) -> NotARecording:
    return NotARecording(
        f"{name} has {len(layout.names)} columns and no header. Give their positions from 1, like "
        "--columns acc=1-3 or --columns time=1,torso.acc=2-4,torso.gyro=5-7."
    )


def no_sensor(name: str, cells: list[str], wanted: list[str]) -> NotARecording:
    shown = listing(filter(None, cells))
    if wanted:
        return NotARecording(f"{name} has no columns {listing(wanted)}, only {shown}.")
    return NotARecording(
        f"{name} has no accelerometer columns, only {shown}. If three are x, y and z, name them: "
        "--columns time=T,x=A,y=B,z=C. If it is a table of features, name its class with --label, "
        "and --ignore any time column."
    )
