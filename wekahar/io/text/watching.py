"""What a table's later rows show about columns that its first rows left open."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekahar.errors import DataError, listing
from wekahar.header import Floats, Ints
from wekahar.io import devices
from wekahar.io.reading import Reading, SensorColumn, TypeColumn
from wekahar.io.text.android import TypeCodes
from wekahar.io.text.blocks import Blocks
from wekahar.io.text.columns import locate, words
from wekahar.io.text.layout import Layout
from wekahar.io.text.roles import MOST_STREAMS
from wekahar.io.text.turns import names_sensors
from wekahar.signals.quality import Mask
from wekahar.text import match_key

Stream = tuple[tuple[int, ...], Any]  # its codes, and its rows in a block
# The share of their time that blocks have in common: for sensors, on a dated clock; and for a
# doubt, on a clock that may only have started again.
AT_ONCE, ALIKE = 0.5, 0.9


class Watcher:
    """Has the file read again if a column turns out to name sensors, or their types."""

    def __init__(self, layout: Layout, reading: Reading) -> None:
        self.layout, self.reading = layout, reading
        self._begun = False
        self._types = {j: TypeCodes(layout.header[j]) for j in self._numbered()}
        self._blocks = {j: Blocks() for j in layout.spare if self._may_be_blocks(j)}

    def _numbered(self) -> list[int]:
        """The columns that may hold Android's sensor types."""
        layout = self.layout
        if layout.typed or len(layout.sensors) > 1:
            return []
        parting = [layout.roles["sensor"]] if "sensor" in layout.roles else []
        option = self.reading.options.columns.get("position")
        given = locate(option, layout.header) if option else None
        places = [j for j in (*parting, *layout.positions, *layout.spare) if j != given]
        return [j for j in places if all(match_key(cell).isdecimal() for cell in layout.cells(j))]

    def _may_be_blocks(self, column: int) -> bool:
        roles = self.layout.roles
        counter = re.fullmatch(devices.REPEATS, words(self.layout.header[column]))
        named = "subject" in roles or "subject" in self.reading.from_path
        site = named and column == roles.get("site")  # Its blocks may be people of one name.
        return "time" in roles and not (counter or site)

    def find_types(self, found: dict[int, Any]) -> bool:
        """Whether this block changed the layout, as only the first can. Call this first."""
        first, self._begun = not self._begun, True
        axes = [found[column] for column in self.layout.sensors[0].columns]
        for column, codes in self._types.items():
            codes.push(found[column], axes)
            if codes.shown and first:
                self.layout.type_by(column)
                self._types = {}
                return True
            if codes.shown and self.reading.repeatable:
                raise TypeColumn(self.layout.header[column])
        return False

    def find_turns(self, found: dict[int, Any], ticks: Floats, streams: Sequence[Stream]) -> None:
        if "time" not in self.layout.roles:
            ticks = np.arange(len(ticks), dtype=float)
        for column in self.layout.spare:
            names, codes, filled = _coded(found[column])
            if not 1 < len(names) <= MOST_STREAMS:
                continue
            for _, stream in streams:
                rows = _among(stream, filled)
                signal = np.column_stack([found[j][rows] for j in self.layout.sensors[0].columns])
                if names_sensors(names, codes[rows], ticks[rows], signal):
                    raise SensorColumn(self.layout.header[column])

    def follow_blocks(
        self, found: dict[int, Any], ticks: Floats, labels: Ints | None, streams: Sequence[Stream]
    ) -> None:
        """Call it once the clock's unit is known."""
        for column in self._blocks.keys() & self.layout.spare:
            names, codes, filled = _coded(found[column])
            usable = filled & np.isfinite(ticks) & (ticks != 0)
            for key, stream in streams:
                rows = _among(stream, usable)
                seconds = ticks[rows] * self.reading.tick
                own = np.zeros(len(rows), np.int64) if labels is None else labels[rows]
                self._blocks[column].push(key, names, codes[rows], seconds, own)

    def close(self) -> None:
        """Judge the blocks, now that all are known."""
        reading = self.reading
        for column, blocks in self._blocks.items():
            name, shared = self.layout.header[column], blocks.shared
            if reading.dated and shared > AT_ONCE:
                raise SensorColumn(name)
            if shared > ALIKE:
                values = listing(blocks.values, 4)
                raise DataError(
                    f"in {reading.name}, the values of the column {name} ({values}) each "
                    "have a block of rows over the same times. If they are sensors worn together, "
                    f"pass --columns position={name}. If they are separate recordings, pass "
                    f"--columns trial={name}, or for people, --subject {name}."
                )
            if shared:
                reading.log.choose(
                    f"took the blocks of its column {name} for separate recordings, though their "
                    f"times overlap (for sensors, pass --columns position={name})",
                    [1],
                )


def _coded(cells: Any) -> tuple[list[str], Ints, Mask]:
    """A column's values, each row's place among them, and which rows are filled."""
    encoded = cells.dictionary_encode()
    names, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    return names, codes, np.array(list(map(bool, names)))[codes]


def _among(rows: Any, wanted: Mask) -> Ints:
    """The places of the wanted ones of some rows, which are a slice or places."""
    return np.asarray(np.arange(len(wanted))[rows][wanted[rows]])
