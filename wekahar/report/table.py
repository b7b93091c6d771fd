"""A finished table, and its forms for the terminal and for LaTeX."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from wekahar.text import printable

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "–": "--",
}
_LONG = 24  # characters, past which text wraps


def latex(text: str) -> str:
    unjoined = re.sub(r"-(?=-)", "-\0", printable(text))
    return "".join(_LATEX.get(mark, mark) for mark in unjoined).replace("\0", "{}")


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

    def show(self, console: Console) -> None:
        """Print it. Columns that do not fit go in a further block, under the same row names."""
        widths, stubs = self._widths(), list(range(self.stubs))
        natural = [
            max(cell_len(printable(row[j])) for row in [self.header, *self.rows])
            for j in range(len(widths))
        ]
        roomy = sum(natural) + 2 * len(natural) <= console.width
        blocks: list[list[int]] = [[]]
        for column in range(self.stubs, len(self.header)):
            taken = sum(widths[j] + 1 for j in [*stubs, *blocks[-1], column]) - 1
            if blocks[-1] and taken > console.width:
                blocks.append([])
            blocks[-1].append(column)
        console.print(Text(f"\n{printable(self.title)}", "bold"))
        for block in blocks:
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
            for row in self.shown():
                table.add_row(*(Text(printable(row[j])) for j in columns))
            console.print(table)
        if self.note:
            console.print(Text(printable(self.note), "dim"))

    def to_latex(self, remark: str = "") -> str:
        """A table environment that needs only booktabs."""
        longest = [max((len(row[j]) for row in self.rows), default=0) for j in range(self.stubs)]
        stubs = "".join("p{4cm}" if size > _LONG + 8 else "l" for size in longest)
        crowded = sum(self._widths()) + 2 * len(self.header) > 90 or len(self.rows) > 36
        head = [
            r"\shortstack[r]{" + r"\\".join(map(latex, name.split())) + "}"
            if j >= self.stubs
            else latex(name)
            for j, name in enumerate(self.header)
        ]
        caption = " ".join(filter(None, (f"{self.title}.", self.note, remark)))
        lines = [
            r"\begin{table}[htbp]",
            r"\centering" + (r"\scriptsize\setlength{\tabcolsep}{3pt}" if crowded else r"\small"),
            rf"\caption{{{latex(caption)}}}",
            rf"\begin{{tabular}}{{{stubs}{'r' * (len(self.header) - self.stubs)}}}",
            r"\toprule",
            " & ".join(head) + r" \\",
            r"\midrule",
            *(" & ".join(map(latex, row)) + r" \\" for row in self.shown()),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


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
