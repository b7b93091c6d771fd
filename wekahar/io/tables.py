"""Tables of ready features, from ARFF or CSV."""

import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from wekahar import files
from wekahar.bridge.instances import ArffFile
from wekahar.errors import DataError, listing, notice, unknown
from wekahar.features.table import FeatureTable, describe_rows, sidecar
from wekahar.header import Floats, Header
from wekahar.io import devices
from wekahar.io.text import columns
from wekahar.io.text.cells import numbers
from wekahar.io.text.dialect import filled, kind, sniff, under_header
from wekahar.options import Names
from wekahar.signals.recordings import SIMULATED, Origin
from wekahar.sources import Source, reading
from wekahar.text import distinct, match_key, natural, pick, spellings, tidy

Column = tuple[Floats, tuple[str, ...] | None]  # numbers, and the text that they index
_BOOKKEEPING = r"(unique |row |window )?(id|index)|unnamed \d+|start|end|recording|time ?(stamp)?"


class Roles:
    """Which column is the class, which the subject, and which are features."""

    def __init__(
        self, name: str, names: list[str], named: Mapping[str, str], ignore: Names
    ) -> None:
        ignored = pick("column", ignore, names) if ignore else []
        free = [j for j, column in enumerate(names) if column not in ignored]
        given = {role: columns.locate(wanted, names) for role, wanted in named.items()}
        for role, column in given.items():
            if column is None:
                raise unknown(f"column in {name}", named[role], names)
        free = [column for column in free if column not in given.values()]

        def find(role: str) -> int | None:
            found = [j for j in columns.with_role(role, names) if j in free]
            found.sort(key=lambda j: columns.words(names[j]).startswith(role))
            return given.get(role, found[-1] if found else None)

        self.label, self.subject = find("activity"), find("subject")
        self.named_label = self.label is not None
        self.label = free[-1] if self.label is None and free else self.label
        if self.subject == self.label:
            self.subject = None
        # A second column that names the class or the person would give the answer away.
        twins = [j for role in ("activity", "subject") for j in columns.with_role(role, names)]
        twins += [j for j in free if re.fullmatch(_BOOKKEEPING, columns.words(names[j]))]
        rest = [j for j in free if j not in (self.label, self.subject)]
        self.features = [j for j in rest if j not in twins]
        self.set_aside = [names[j] for j in rest if j in twins]


def _text(column: Column) -> Any:
    values, names = column
    if names is None:
        return np.array(["" if np.isnan(v) else f"{v:.15g}" for v in values], object)
    return np.array([*names, ""], object)[np.nan_to_num(values, nan=-1).astype(int)]


def _assemble(
    name: str, names: Sequence[str], roles: Roles, found: Mapping[int, Column], origin: Origin
) -> FeatureTable:
    if roles.label is None or not roles.features:
        raise DataError(f"{name} needs a class and at least one feature.")
    y, labels = found[roles.label]
    if labels is None:
        raise DataError(
            f"the class of {name}, {names[roles.label]}, is numeric. "
            "Name a nominal one with --label."
        )
    if roles.set_aside:
        notice(
            f"left out {listing(roles.set_aside)}: such columns identify a row, and are no feature."
        )
    X = np.column_stack([found[column][0] for column in roles.features])
    if np.isinf(X).any():
        row, column = np.argwhere(np.isinf(X))[0]
        raise DataError(
            f"{name} has infinity in column {names[roles.features[column]]}, data row {row + 1}. "
            "Mend it, or --ignore that column."
        )
    nominal = {names[j]: values for j in roles.features if (values := found[j][1]) is not None}
    subjects = "" if roles.subject is None else _text(found[roles.subject])
    return FeatureTable(
        Header(tuple(names[column] for column in roles.features), labels, nominal),
        X,
        np.nan_to_num(y, nan=-1).astype(np.int64),
        describe_rows(len(X), subject=subjects),
        origin,
    )


def _labelled(table: FeatureTable, name: str) -> FeatureTable:
    missing = np.flatnonzero(table.y < 0)
    if len(missing) == len(table):
        raise DataError(f"{name} has no row with a class.")
    if len(missing):
        notice(f"skipped {len(missing):,} rows of {name} with no class: {listing(missing + 1, 5)}.")
    return table.take(table.y >= 0)


def read_arff(
    source: Source, origin: Origin, named: Mapping[str, str], ignore: Names
) -> FeatureTable:
    text, origin = source.read(), replace(origin, paths=(source.path,))
    file = ArffFile(io.StringIO(text), source.name)
    roles = Roles(source.name, file.names, named, ignore)
    if roles.subject is None and "class" in roles.set_aside:  # WISDM 2019 calls its subject so.
        roles.subject = file.names.index("class")
        roles.set_aside.remove("class")
        notice(f"took the attribute 'class' of {source.name} as the subject.")
    for column in (*roles.features, *map(file.names.index, roles.set_aside), roles.label):
        if column is not None and file.kind(column) not in ("numeric", "nominal"):
            raise DataError(
                f"the attribute {file.names[column]} of {source.name} is of type "
                f"{file.kind(column)}, not numeric or nominal. Pass --ignore {file.names[column]}."
            )
    used = [j for j in (*roles.features, roles.label, roles.subject) if j is not None]
    if SIMULATED in text[:1000]:
        origin = replace(origin, name=f"{origin.name} (simulated)", simulated=True)
    table = _assemble(source.name, file.names, roles, {j: file.column(j) for j in used}, origin)
    if roles.subject is None and sidecar(source.path).is_file():
        table = _with_sidecar(table, source)
    return _labelled(table, source.name)


def _with_sidecar(table: FeatureTable, source: Source) -> FeatureTable:
    path = sidecar(source.path)
    with reading(path):
        text = path.read_text(encoding="utf-8-sig")
    dialect, _ = sniff(text, path.name, numbers=0)
    try:
        rows = files.read_csv(path, separator=dialect.separator).rename(columns=match_key)
        labels = _text((np.where(table.y < 0, np.nan, table.y), table.labels))
        fits = list(map(match_key, rows["activity"])) == list(map(match_key, labels))
        times = {name: numbers(rows[name].tolist()) for name in ("start", "end")}
        rows = rows[["subject", "recording"]].assign(**times)
    except (KeyError, ValueError):
        fits = False
    if not fits:
        raise DataError(
            f"{path.name} does not match the rows of {source.name}, so the subjects are unknown. "
            "Export both again, or move the CSV away."
        )
    return replace(
        table, rows=rows, origin=replace(table.origin, paths=(*table.origin.paths, path))
    )


def _nominal(cells: Sequence[str]) -> Column:
    counts = Counter(cells)
    weights: Counter[str] = Counter()
    for cell, count in counts.items():
        if cell.casefold() not in devices.BLANK:
            weights[tidy(cell)] += count
    spelt = spellings(weights)
    values = sorted(set(spelt.values()), key=natural)
    index = {value: position for position, value in enumerate(values)}
    codes = {cell: index.get(spelt.get(tidy(cell), ""), np.nan) for cell in counts}
    return np.array([codes[cell] for cell in cells], float), tuple(values)


def _feature(name: str, cells: Sequence[str], lines: Sequence[int], decimal: str) -> Column:
    values = numbers(cells, decimal)
    odd = [
        i
        for i in np.flatnonzero(np.isnan(values)).tolist()
        if cells[i].casefold() not in devices.BLANK
    ]
    if not odd:
        return values, None
    if np.count_nonzero(~np.isnan(values)) >= len(odd):
        raise DataError(
            f"line {lines[odd[0]]} has '{cells[odd[0]]}' in the numeric column {name}. "
            "Mend it, leave it empty, or --ignore that column."
        )
    if kind(cells[odd[0]]) == "d" or len(set(cells)) > max(20, len(cells) / 2):
        raise DataError(f"the column {name} holds dates or free text. Pass --ignore {name}.")
    return _nominal(cells)


def read_csv(
    source: Source, origin: Origin, named: Mapping[str, str], ignore: Names
) -> FeatureTable | None:
    """The table, or None if the file has no column that is plainly a class."""
    text, origin = source.read(), replace(origin, paths=(source.path,))
    dialect, head = sniff(text, source.name, numbers=1)
    width = Counter(filled(cells) for _, cells in head).most_common(1)[0][0] if head else 0
    first, header = next(((n, cells) for n, cells in head if filled(cells) >= width), (0, []))
    header = header[: filled(header)]
    names = distinct(tidy(name) or f"unnamed {j + 1}" for j, name in enumerate(header))
    if len(names) < 2 or all(kind(name) == "n" for name in names[:-1]):
        return None
    roles = Roles(source.name, names, named, ignore)
    timed = [j for j in columns.with_role("time", names) if names[j] in roles.set_aside]
    if not roles.named_label or (timed and 3 <= len(roles.features) < 7):
        return None  # A clock and a few columns are raw signals under names that we do not know.
    body = under_header([row for row in dialect.records(text, source.name) if row[0] > first])
    if not body:
        raise DataError(f"{source.name} has a header but no rows.")
    for line, cells in body:
        if len(cells) < len(names) or filled(cells) > len(names):
            raise DataError(
                f"{source.name}, line {line}: {len(cells)} cells under {len(names)} column names."
            )
    lines, cells_of = [line for line, _ in body], list(zip_longest(*(cells for _, cells in body)))
    sample = pd.Series([cell for j in roles.features for cell in cells_of[j][:200]], dtype=str)
    decimal = (
        ","
        if sample.str.fullmatch(r"-?\d*,\d+").any()
        and not sample.str.fullmatch(r"-?\d*\.\d+").any()
        else "."
    )
    try:
        found = {j: _feature(names[j], cells_of[j], lines, decimal) for j in roles.features}
    except DataError as error:
        raise DataError(f"in {source.name}, {error}") from None
    for column in (roles.label, roles.subject):
        if column is not None:
            found[column] = _nominal(cells_of[column])
    return _labelled(_assemble(source.name, names, roles, found, origin), source.name)
