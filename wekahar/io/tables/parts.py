"""The columns of one ARFF file, text table or data frame, and of several as one."""

import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from wekahar.bridge.instances import ArffFile
from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.io import devices
from wekahar.io.text.dialect import filled, kind, sniff, under_header
from wekahar.signals.recordings import SIMULATED
from wekahar.sources import Source
from wekahar.text import distinct, natural, spellings, tidy

_SINGLE_QUOTED = re.compile(r"(?:^|(?<=,))'((?:[^'\\]|\\.)*)'(?=,|$)")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


@dataclass(frozen=True)
class Column:
    """Numbers, or indices into `names`. NaN is a missing value."""

    values: Floats
    names: tuple[str, ...] | None = None

    @classmethod
    def nominal(cls, cells: Sequence[str]) -> Column:
        counts = Counter(cells)
        weights: Counter[str] = Counter()
        for cell, count in counts.items():
            if cell.casefold() not in devices.BLANK:
                weights[tidy(cell)] += count
        spelt = spellings(weights)
        names = sorted(set(spelt.values()), key=natural)
        index = {name: position for position, name in enumerate(names)}
        codes = {cell: index.get(spelt.get(tidy(cell), ""), np.nan) for cell in counts}
        return cls(np.array([codes[cell] for cell in cells], float), tuple(names))

    def text(self) -> list[str]:
        if self.names is None:
            return ["" if np.isnan(value) else f"{value:.15g}" for value in self.values]
        names = (*self.names, "")
        return [names[code] for code in np.nan_to_num(self.values, nan=-1).astype(int)]


Cells = Column | Sequence[str]  # Text has yet to be given a type.


@dataclass(frozen=True)
class TablePart:
    """One file or frame. `lines` gives each row's line, where it has one."""

    name: str
    names: list[str]
    size: int
    cells: Callable[[int], Cells]
    lines: Sequence[int] = ()
    declared: Callable[[int], str] | None = None  # an ARFF attribute's type
    simulated: bool = False


def _names(header: Sequence[object]) -> list[str]:
    return distinct(tidy(str(name)) or f"unnamed {j + 1}" for j, name in enumerate(header))


def arff_part(source: Source) -> TablePart:
    text = source.read()
    _check_commas(text, source.name)
    file = ArffFile(io.StringIO(text), source.name)
    return TablePart(
        source.name,
        file.names,
        len(file.column(0)[0]),
        lambda j: Column(*file.column(j)),
        declared=file.kind,
        simulated=SIMULATED in text[:1000],
    )


def _check_commas(text: str, name: str) -> None:
    """Weka passes over an empty value, which moves the rest of the row into other columns."""
    data = re.search(r"(?im)^\s*@data\b", text)
    if not data:
        return
    for found in re.compile(r",[ \t]*,|\n[ \t]*,").finditer(text, data.end()):
        start = text.rfind("\n", 0, found.end()) + 1
        end = text.find("\n", start)
        line = _QUOTED.sub("x", text[start : end if end > 0 else None]).partition("%")[0]
        if re.search(r"(^|,)\s*,", line.rstrip(", \t")):
            number = text.count("\n", 0, start) + 1
            raise DataError(
                f"{name}, line {number}: a value is empty, and Weka would move the next into its "
                "column. Write ? for a missing value, or remove the spare comma."
            )


def _requoted(line: str) -> str:
    """Weka and OpenML write CSV with single quotes."""
    if "'" not in line or '"' in line:
        return line
    return _SINGLE_QUOTED.sub(lambda found: '"' + re.sub(r"\\(.)", r"\1", found[1]) + '"', line)


def text_header(source: Source) -> list[str] | None:
    """The column names in a text table or a sheet, if it has any."""
    for block in source.blocks():
        return _header("\n".join(map(_requoted, block.split("\n", 200)[:200])), source.name)[1]
    return None


def _header(text: str, name: str) -> tuple[int, list[str] | None]:
    _, head = sniff(text, name, numbers=1)
    width = Counter(filled(cells) for _, cells in head).most_common(1)[0][0] if head else 0
    line, header = next(((n, cells) for n, cells in head if filled(cells) >= width), (0, []))
    names = _names(header[: filled(header)])
    headed = len(names) > 1 and any(kind(cell) != "n" for cell in header[: len(names) - 1])
    return line, names if headed else None


def text_part(source: Source) -> TablePart:
    """The whole of a table for which `text_header` gave names."""
    text = "\n".join(map(_requoted, source.read().split("\n")))
    first, names = _header(text, source.name)
    assert names
    records = list(sniff(text, source.name, numbers=1)[0].records(text, source.name))
    header = next(cells for line, cells in records if line == first)
    body = under_header([row for row in records if row[0] > first and row[1] != header])
    if not body:
        raise DataError(f"{source.name} has a header but no rows.")
    for line, cells in body:
        if len(cells) < len(names) or filled(cells) > len(names):
            raise DataError(
                f"{source.name}, line {line}: {len(cells)} cells under {len(names)} column names."
            )
    columns = list(zip_longest(*(cells for _, cells in body)))
    return TablePart(source.name, names, len(body), columns.__getitem__, [line for line, _ in body])


def frame_part(frame: pd.DataFrame, name: str) -> TablePart:
    if any(level is not None for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)

    def cells(index: int) -> Cells:
        column = frame.iloc[:, index]
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes = column.cat.codes.to_numpy()
            names = tuple(map(str, column.cat.categories))
            return Column(np.where(codes < 0, np.nan, codes), names)
        if pd.api.types.is_numeric_dtype(column):
            return Column(column.to_numpy(float, na_value=np.nan))
        return ["" if gap else str(cell) for cell, gap in zip(column, column.isna(), strict=True)]

    return TablePart(name, _names(list(frame.columns)), len(frame), cells)


def joined(pieces: list[Cells]) -> Cells:
    """One column from the same column of several files."""
    if len(pieces) == 1:
        return pieces[0]
    typed = [piece for piece in pieces if isinstance(piece, Column)]
    if len(typed) == len(pieces) and all(piece.names is None for piece in typed):
        return Column(np.concatenate([piece.values for piece in typed]))
    cells = [cell for p in pieces for cell in (p.text() if isinstance(p, Column) else p)]
    if len(typed) < len(pieces) or any(piece.names is None for piece in typed):
        return cells
    names = tuple(dict.fromkeys(name for piece in typed for name in piece.names or ()))
    codes = {name: code for code, name in enumerate(names)}
    return Column(np.array([codes.get(cell, np.nan) for cell in cells]), names)
