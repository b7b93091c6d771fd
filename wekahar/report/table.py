"""A finished table, and its form for the terminal."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from wekahar.text import printable

_LONG = 24  # characters, past which text wraps


@dataclass(frozen=True)
class Table:
    """Every cell is text. The first `stubs` columns name the row; the rest are figures."""

    name: str
    title: str
    header: list[str]
    rows: list[list[str]]
    stubs: int = 1
    note: str = ""
    terminal: bool = True  # whether `wekahar run` prints it
    setting: str = ""  # what was scored, shown with the title
    best: frozenset[tuple[int, int]] = frozenset()  # the row and column of each figure to mark

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=self.header, dtype=str)

    def shown(self) -> Iterator[list[str]]:
        """The rows, with leading names left out where they repeat the row above."""
        above: list[str] = []
        for row in self.rows:
            same = next(
                (j for j in range(self.stubs) if row[: j + 1] != above[: j + 1]), self.stubs
            )
            same = min(same, self.stubs - 1)
            yield [""] * same + row[same:]
            above = row

    def _widths(self) -> list[int]:
        """The least room for each column: its longest cell, and its header's longest word."""
        cells = [
            max((cell_len(printable(row[j])) for row in self.rows), default=0)
            for j in range(len(self.header))
        ]
        words = [max(map(cell_len, printable(name).split()), default=0) for name in self.header]
        return [min(max(pair), _LONG) for pair in zip(cells, words, strict=True)]

    def blocks(self, widths: list[int], room: int) -> list[list[int]]:
        """The columns of figures, in runs that each fit in `room` beside the row names."""
        blocks: list[list[int]] = [[]]
        for column in range(self.stubs, len(self.header)):
            taken = sum(widths[j] for j in [*range(self.stubs), *blocks[-1], column])
            if blocks[-1] and taken > room:
                blocks.append([])
            blocks[-1].append(column)
        return blocks

    def show(self, console: Console) -> None:
        """Print it. Columns that do not fit go in a further block, under the same row names."""
        widths, stubs = self._widths(), list(range(self.stubs))
        natural = [
            max(cell_len(printable(row[j])) for row in [self.header, *self.rows])
            for j in range(len(widths))
        ]
        roomy = sum(natural) + 2 * len(natural) <= console.width
        heading = Text.assemble((f"\n{printable(self.title)}", "bold"))
        if self.setting:
            heading.append(f" ({printable(self.setting)})")
        console.print(heading)
        for block in self.blocks([width + 1 for width in widths], console.width + 1):
            columns = stubs + block
            table = RichTable(box=box.SIMPLE_HEAD, padding=(0, int(roomy), 0, 0), show_edge=False)
            for j in columns:
                side = "left" if j < self.stubs else "right"
                wide = roomy or j < self.stubs and natural[j] > _LONG
                table.add_column(
                    Text(printable(self.header[j])),
                    justify=side,  # type: ignore[arg-type]
                    overflow="fold",
                    width=None if wide else widths[j],
                )
            for i, row in enumerate(self.shown()):
                table.add_row(
                    *(
                        Text(printable(row[j]), "bold" if (i, j) in self.best else "")
                        for j in columns
                    )
                )
            console.print(table)
        if self.note:
            console.print(Text(printable(self.note), "dim"))


def number(value: float, digits: int = 3) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}f}"


def duration(seconds: float) -> str:
    whole = round(seconds)
    return f"{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}"


def as_text(show: Callable[[Console], None]) -> str:
    """What `show` prints, on a plain page of 80 columns."""
    text = io.StringIO()
    show(Console(file=text, width=80, force_jupyter=False))
    return text.getvalue().rstrip()
