"""A table as LaTeX that needs only booktabs, and fits the page."""

import re
from dataclasses import replace

from wekahar.report.table import Table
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
# Each size of type, with the characters across and the rows down that fit an article's page.
_SIZES = (
    (r"\small", 68, 36),
    (r"\scriptsize\setlength{\tabcolsep}{3pt}", 88, 50),
    (r"\tiny\setlength{\tabcolsep}{3pt}", 104, 50),
)
_, _ACROSS, _DOWN = _SIZES[-1]
_WRAPPED = 48  # characters, past which a name wraps in a column of 4 cm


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
    values = {table.header[j]: table.rows[0][j] for j in constant}
    told = f"{table.title} {table.setting} {table.note}".casefold()
    said = [
        f"{name}: {value}"
        for name, value in values.items()
        if not re.search(rf"(?<![\w.]){re.escape(value.casefold())}(?!\w|\.\d)", told) and value
    ]
    note = f"In every row, {'; '.join(said)}. {table.note}".strip() if said else table.note
    return replace(_columns(table, [j for j in everything if j not in constant]), note=note)


def _widths(table: Table) -> list[int]:
    longest = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    return [2 + (32 if j < table.stubs and n > _WRAPPED else n) for j, n in enumerate(longest)]


def _pieces(table: Table) -> list[Table]:
    """The table, cut where it would run off the page."""
    pieces = []
    for block in table.blocks(_widths(table), _ACROSS):
        part = _columns(table, [*range(table.stubs), *block])
        for start in range(0, len(part.rows), _DOWN):
            best = frozenset((i - start, j) for i, j in part.best)
            pieces.append(replace(part, rows=part.rows[start : start + _DOWN], best=best))
    return pieces


def _environment(table: Table, caption: str, label: str) -> list[str]:
    longest = [max(len(row[j]) for row in table.rows) for j in range(table.stubs)]
    stubs = "".join("p{4cm}" if size > _WRAPPED else "l" for size in longest)
    width = sum(_widths(table))
    fitting = [size for size, across, down in _SIZES if width <= across and len(table.rows) <= down]
    rows = [
        [
            rf"\textbf{{{escaped(text)}}}" if (i, j) in table.best else escaped(text)
            for j, text in enumerate(row)
        ]
        for i, row in enumerate(table.shown())
    ]
    return [
        r"\begin{table}[htbp]",
        r"\centering" + (fitting[0] if fitting else _SIZES[-1][0]),
        rf"\caption{{{escaped(caption)}}}",
        rf"\label{{tab:{label}}}\smallskip",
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
