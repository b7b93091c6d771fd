"""A table as LaTeX that needs only booktabs, and fits the page."""

import re
from dataclasses import replace

from wekahar.report.table import LONG, Table
from wekahar.text import printable

_MARKS = {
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
# Characters across and rows down an article's page, in small type and in the smallest.
_ROOMY, _ACROSS, _FEW_ROWS, _ROWS = 68, 88, 36, 50
_WRAPPED = LONG + 8


def escaped(text: str) -> str:
    unjoined = re.sub(r"-(?=-)", "-\0", printable(text))
    return "".join(_MARKS.get(mark, mark) for mark in unjoined).replace("\0", "{}")


def _columns(table: Table, kept: list[int]) -> Table:
    return replace(
        table,
        header=[table.header[j] for j in kept],
        rows=[[row[j] for j in kept] for row in table.rows],
        stubs=sum(j < table.stubs for j in kept),
        best=frozenset((i, kept.index(j)) for i, j in table.best if j in kept),
    )


def _without_constants(table: Table) -> Table:
    """A column with one value becomes a few words of the note, unless it holds the best figure."""
    marked, everything = {j for _, j in table.best}, range(len(table.header))
    constant = [j for j in everything if len({row[j] for row in table.rows}) == 1]
    constant = [j for j in constant if j not in marked]
    if len(table.rows) < 2 or len(constant) > len(table.header) - 2:
        return table
    said = [f"{table.header[j]}: {table.rows[0][j]}" for j in constant if table.rows[0][j]]
    note = f"In every row, {'; '.join(said)}. {table.note}".strip() if said else table.note
    return replace(_columns(table, [j for j in everything if j not in constant]), note=note)


def _widths(table: Table) -> list[int]:
    longest = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    return [2 + (LONG if j < table.stubs and n > _WRAPPED else n) for j, n in enumerate(longest)]


def _pieces(table: Table) -> list[Table]:
    """The table, cut where it would run off the page."""
    pieces = []
    for block in table.blocks(_widths(table), _ACROSS):
        part = _columns(table, [*range(table.stubs), *block])
        for start in range(0, len(part.rows), _ROWS):
            best = frozenset((i - start, j) for i, j in part.best)
            pieces.append(replace(part, rows=part.rows[start : start + _ROWS], best=best))
    return pieces


def _environment(table: Table, caption: str, label: str) -> list[str]:
    longest = [max(len(row[j]) for row in table.rows) for j in range(table.stubs)]
    stubs = "".join("p{3.6cm}" if size > _WRAPPED else "l" for size in longest)
    crowded = sum(_widths(table)) > _ROOMY or len(table.rows) > _FEW_ROWS
    rows = [
        [
            rf"\textbf{{{escaped(text)}}}" if (i, j) in table.best else escaped(text)
            for j, text in enumerate(row)
        ]
        for i, row in enumerate(table.shown())
    ]
    return [
        r"\begin{table}[htbp]",
        r"\centering" + (r"\scriptsize\setlength{\tabcolsep}{3pt}" if crowded else r"\small"),
        rf"\caption{{{escaped(caption)}}}",
        rf"\label{{tab:{label}}}",
        rf"\begin{{tabular}}{{{stubs}{'r' * (len(table.header) - table.stubs)}}}",
        r"\toprule",
        " & ".join(map(escaped, table.header)) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]


def render(table: Table, label: str, remark: str = "") -> str:
    """One table environment, or several if it is too wide or too long. `label` is a slug."""
    table, lines = _without_constants(table), []
    title = f"{table.title} ({table.setting})" if table.setting else table.title
    for number, piece in enumerate(_pieces(table), 1):
        words = [f"{title}.", table.note] if number == 1 else [f"{table.title}, continued."]
        caption = " ".join(filter(None, [*words, remark]))
        lines += _environment(piece, caption, label if number == 1 else f"{label}:{number}")
    return "\n".join(lines) + "\n"
