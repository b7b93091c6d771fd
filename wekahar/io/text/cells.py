"""A recording's text to numbers, block by block, each row with its line."""

import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from wekahar.errors import DataError
from wekahar.header import Floats, Ints
from wekahar.io.text.dialect import filled
from wekahar.io.text.layout import Layout
from wekahar.signals.notes import Log
from wekahar.text import NUMBER


def numbers(cells: Any, decimal: str = ".") -> Floats:
    """Text cells as numbers, however a spreadsheet spelt them. Anything else is NaN."""
    cells = pc.utf8_rtrim(pa.array(cells, pa.string()), ";")
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    cells = pc.replace_substring_regex(cells, r"^\((.+)\)$|^(.+)-$", r"-\1\2")
    cells = pc.replace_substring_regex(cells, r"[ '’](\d{3})\b", r"\1")
    group = "." if decimal == "," else ","
    marked = pc.filter(cells, pc.match_substring(cells, group))
    grouped = rf"^-?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{decimal}\d+)?$"
    if pc.all(pc.match_substring_regex(marked, grouped)).as_py():
        cells = pc.replace_substring(cells, group, "")
    cells = pc.replace_substring(cells, ",", ".")
    valid = pc.if_else(pc.match_substring_regex(cells, f"^{NUMBER}$"), cells, None)
    return np.asarray(pc.cast(valid, pa.float64()).to_numpy(zero_copy_only=False))


class Splitter:
    """Cuts blocks into columns: float arrays for those of numbers, Arrow text for the others."""

    def __init__(self, layout: Layout, name: str, log: Log) -> None:
        self.layout, self.name, self.log = layout, name, log
        self.decimal = layout.decimal
        self.numeric, self.used = layout.numeric, layout.used
        self.width = Counter(map(len, layout.rows)).most_common(1)[0][0]

    def split(self, block: str, first_line: int) -> tuple[dict[int, Any], Ints, int]:
        """The columns by place, the line of each row, and how many lines the block has."""
        with suppress(pa.ArrowInvalid, pa.ArrowKeyError):
            if found := self._regular(block):
                count = len(found[self.used[0]])
                return found, np.arange(first_line, first_line + count), count
        return *self._irregular(block, first_line), block.count("\n")

    def _regular(self, block: str) -> dict[int, Any] | None:
        """The quick way, for a block with one clean record on each line."""
        layout, content = self.layout, block.encode()
        if self.width > len(layout.names) + 1:
            return None
        if layout.dialect.terminated:  # Arrow trims spaces around numbers.
            content = content.replace(b";", b" ")
        types = {
            str(column): pa.float64() if column in self.numeric else pa.string()
            for column in self.used
        }
        # Arrow's threads may let go of their input late. Were it Python's memory, one of them
        # would need the interpreter while that shuts down, and the process would abort.
        own = pa.allocate_buffer(len(content))
        pa.FixedSizeBufferWriter(own).write(content)
        alone = threading.current_thread() is threading.main_thread()  # or files share the cores
        shared = alone and len(content) > 2**20
        table = pyarrow.csv.read_csv(
            pa.BufferReader(own),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(self.width))),
                use_threads=shared,
                block_size=2**20 if shared else 2**23,  # A single piece needs no joining.
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.dialect.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                decimal_point=self.decimal,
                null_values=[""],
                check_utf8=False,
            ),
        )
        found = {column: table[str(column)] for column in self.used}
        if all(found[column].null_count for column in self.numeric):  # A row may be blank.
            return None
        # Only the slow way reads a quote after a space, or a line break between quotes.
        if b'"' in content and (b' "' in content or len(table) != len(content.splitlines())):
            return None
        return {
            column: cells.to_numpy() if column in self.numeric else cells.combine_chunks()
            for column, cells in found.items()
        }

    def _irregular(self, block: str, first_line: int) -> tuple[dict[int, Any], Ints]:
        layout = self.layout
        rows: list[Sequence[str]] = []
        lines, overfull = [], []
        width = len(layout.names)
        for line, cells in layout.dialect.records(block, self.name, first_line):
            if len(cells) > width and filled(cells) > width:
                overfull.append(line)
            elif (
                cells != layout.header
                and sorted(cells) == sorted(layout.header)
                and layout.header[0] != "1"
            ):
                raise DataError(
                    f"{self.name}, line {line}: a second header puts the columns in another order. "
                    "Split the file there."
                )
            elif any(cells):
                rows.append(cells + [""] * (width - len(cells)))
                lines.append(line)
                short = len(cells) < min(self.width, width)
        if rows and short and not block.endswith("\n"):
            rows.pop()
            self.log.skip("the file ends in the middle of a record", [lines.pop()])
        self.log.skip("more cells than columns", overfull)
        shared = np.array(lines[1:])[np.diff(lines) == 0]
        self.log.repair("shares its line with another record", shared)
        found = {}
        for column in self.used:
            texts = pa.array([row[column] for row in rows], pa.string())
            found[column] = numbers(texts, self.decimal) if column in self.numeric else texts
        return found, np.array(lines, np.int64)
