"""Columns with their roles to a FeatureTable."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from wekahar.errors import DataError, listing, notice
from wekahar.features.table import FeatureTable, describe_rows
from wekahar.header import Floats, Header, Ints
from wekahar.io import devices, sites
from wekahar.io.rivals import Rivals
from wekahar.io.tables import leaks
from wekahar.io.tables.parts import Cells, Column, TablePart, joined
from wekahar.io.tables.roles import Roles
from wekahar.io.text.cells import numbers
from wekahar.io.text.columns import with_role
from wekahar.io.text.dialect import kind
from wekahar.io.typed import decimal_mark
from wekahar.signals.recordings import Origin
from wekahar.text import match_key


class Assembly:
    """Parts that have one header, in any order of its columns."""

    def __init__(
        self, parts: list[TablePart], roles: Roles, name: str, named_subject: bool
    ) -> None:
        self.parts, self.roles, self.name = parts, roles, name
        self.names, self.size = parts[0].names, sum(part.size for part in parts)
        self._named_subject = named_subject
        self.from_path: Mapping[str, Mapping[str, str]] = {}  # what a pattern said of each part
        self._places = [self._places_in(part) for part in parts]

    def _places_in(self, part: TablePart) -> Sequence[int]:
        if part.names == self.names:
            return range(len(self.names))
        own, wanted = ([match_key(name) for name in each] for each in (part.names, self.names))
        if sorted(own) != sorted(wanted):
            odd = listing(sorted(set(own) ^ set(wanted)), 5)
            raise DataError(
                f"{self.parts[0].name} and {part.name} have different columns ({odd}). Give one "
                "file, or a folder of tables with one header."
            )
        return [own.index(name) for name in wanted]

    def _cells(self, column: int) -> Cells:
        pairs = zip(self.parts, self._places, strict=True)
        return joined([part.cells(places[column]) for part, places in pairs])

    def _text(self, column: int) -> list[str]:
        cells = self._cells(column)
        return (cells if isinstance(cells, Column) else Column.nominal(cells)).text()

    def _with_sites(self, subjects: list[str]) -> list[str]:
        files = [part.name for part in self.parts for _ in range(part.size)]
        people = list(zip(files, subjects, strict=True))
        names = sites.subjects(people, self.from_path)
        subjects = [names.get(person, "") for person in people]
        for column in with_role("site", self.names)[:1]:
            if cause := sites.shared(set(zip(subjects, self._text(column), strict=True))):
                notice(
                    f"{cause}, and is taken as one person. If those are different people, give "
                    "them different names."
                )
        return subjects

    def _where(self, row: int) -> str:
        for part in self.parts:
            if row < part.size:
                break
            row -= part.size
        return f"{part.name}, " + (f"line {part.lines[row]}" if part.lines else f"row {row + 1}")

    def _check_types(self, label: int) -> None:
        for part, places in zip(self.parts, self._places, strict=True):
            if part.declared is None:
                continue
            for column in (*self.roles.features, label):
                name, found = self.names[column], part.declared(places[column])
                if found not in ("numeric", "nominal"):
                    raise DataError(
                        f"the attribute {name} of {part.name} is of type {found}, not numeric or "
                        f"nominal. Pass --ignore {name}."
                    )
            if part.declared(places[label]) == "numeric":
                raise DataError(
                    f"the class of {part.name}, {self.names[label]}, is numeric. "
                    "Name a nominal one with --label."
                )

    def _features(self) -> dict[int, Column]:
        found = {j: self._cells(j) for j in self.roles.features}
        texts = {j: cells for j, cells in found.items() if not isinstance(cells, Column)}
        decimal = decimal_mark(cell for cells in texts.values() for cell in cells[:200])
        return {
            j: cells if isinstance(cells, Column) else self._typed(self.names[j], cells, decimal)
            for j, cells in found.items()
        }

    def _typed(self, name: str, cells: Sequence[str], decimal: str) -> Column:
        values = numbers(cells, decimal)
        missing = np.flatnonzero(np.isnan(values)).tolist()
        odd = [i for i in missing if cells[i].casefold() not in devices.BLANK]
        if not odd:
            return Column(values)
        if len(values) - len(missing) >= len(odd):
            raise DataError(
                f"{self._where(odd[0])} has '{cells[odd[0]]}' in the numeric column {name}. "
                "Mend it, leave it empty, or --ignore that column."
            )
        if kind(cells[odd[0]]) == "d" or len(set(cells)) > max(20, len(cells) / 2):
            raise DataError(
                f"in {self.name}, the column {name} holds dates or free text. Pass --ignore {name}."
            )
        return Column.nominal(cells)

    def _subjects(self) -> list[str]:
        roles = self.roles
        spare = [j for j in roles.aside if self.names[j] == "class" and self.parts[0].declared]
        if roles.subject is None and spare and self._names_people(spare[0], roles.label):
            roles.subject = spare[0]  # WISDM 2019 calls its subject so.
            roles.aside.remove(roles.subject)
            notice(f"took the attribute 'class' of {self.name} as the subject.")
        if roles.subject is None:
            return [""] * self.size
        subjects, name = self._text(roles.subject), self.names[roles.subject]
        if not self._named_subject and set(subjects) <= {"0", "1", "False", "True"}:
            notice(
                f"took the column {name} as the subject, though it holds only "
                f"{listing(sorted(set(subjects)))}. If it is a feature, pass --keep {name}."
            )
        return self._with_sites(subjects)

    def _names_people(self, column: int, label: int | None) -> bool:
        """False if a column only repeats the class."""
        own = self._text(column)
        pairs = set(zip(own, self._text(label or 0), strict=True))
        return len(pairs) > len(set(own))

    def _check_rivals(self) -> None:
        own = {"subject": self.roles.subject, "activity": self.roles.label}
        for column, role in self.roles.rivals.items():
            if (first := own[role]) is not None and column not in own.values():
                rivals = Rivals(self.name, role, self.names[first], self.names[column])
                rivals.check(zip(self._text(first), self._text(column), strict=True))

    def _rows(self, subjects: list[str]) -> pd.DataFrame:
        """The subject, and the recording, start and end where the table has them all."""
        about = {self.names[j]: j for j in self.roles.aside}
        if not about.keys() >= {"recording", "start", "end"}:
            names = [part.name for part in self.parts] if len(self.parts) > 1 else [""]
            files = np.repeat(np.array(names, object), [part.size for part in self.parts])
            return describe_rows(self.size, subject=subjects, recording=files)
        used = [about[name] for name in ("recording", "start", "end")]
        self.roles.aside = [j for j in self.roles.aside if j not in used]
        recording, start, end = map(self._text, used)
        times = {"start": numbers(start), "end": numbers(end)}
        return describe_rows(self.size, subject=subjects, recording=recording, **times)

    def table(self, origin: Origin, beside: pd.DataFrame | None = None) -> FeatureTable:
        """`beside` describes the rows of a table that wekahar wrote, whose columns are trusted."""
        label = self.roles.label
        if label is None or not self.roles.features:
            raise DataError(f"{self.name} needs a class and at least one feature.")
        self._check_types(label)
        target = self.target(label)
        y = np.nan_to_num(target.values, nan=-1).astype(np.int64)
        rows = self._rows(self._subjects()) if beside is None else beside
        self._check_rivals()
        features = self._features()
        reasons = dict.fromkeys(self.roles.aside, "bookkeeping, or a class or subject again")
        if beside is None:
            reasons |= self._leaks(features, y, rows)
        self._announce(reasons)
        features = {j: column for j, column in features.items() if j not in reasons}
        if not features:
            raise DataError(f"{self.name} has no column left that is a feature. See --keep.")
        X = self._matrix(features)
        leaks.check_copies(self.name, X, rows["subject"].tolist())
        nominal = {self.names[j]: c.names for j, c in features.items() if c.names is not None}
        header = Header(tuple(self.names[j] for j in features), target.names or (), nominal)
        if any(part.simulated for part in self.parts):
            origin = replace(origin, name=f"{origin.name} (simulated)", simulated=True)
        return self._labelled(FeatureTable(header, X, y, rows, origin))

    def target(self, label: int) -> Column:
        cells = self._cells(label)
        if isinstance(cells, Column) and cells.names is not None:
            return cells
        return Column.nominal(cells.text() if isinstance(cells, Column) else cells)

    def _leaks(self, features: Mapping[int, Column], y: Ints, rows: pd.DataFrame) -> dict[int, str]:
        known = y >= 0
        classes = pd.factorize(y[known])[0]
        people = pd.factorize(rows["subject"][known])[0]
        found = {
            j: leaks.reason_to_leave_out(
                self.names[j], replace(column, values=column.values[known]), classes, people
            )
            for j, column in features.items()
            if j not in self.roles.kept
        }
        return {j: reason for j, reason in found.items() if reason}

    def _announce(self, reasons: Mapping[int, str]) -> None:
        groups = defaultdict(list)
        for column, reason in reasons.items():
            groups[reason].append(self.names[column])
        if groups:
            found = "; ".join(f"{listing(names)} ({reason})" for reason, names in groups.items())
            notice(f"left out {found}. Such columns give the answer away; --keep keeps one.")

    def _matrix(self, features: Mapping[int, Column]) -> Floats:
        X = np.column_stack([column.values for column in features.values()])
        if np.isinf(X).any():
            row, column = np.argwhere(np.isinf(X))[0]
            raise DataError(
                f"{self._where(row)} has infinity in column {self.names[list(features)[column]]}. "
                "Mend it, or --ignore that column."
            )
        return X

    def _labelled(self, table: FeatureTable) -> FeatureTable:
        missing = np.flatnonzero(table.y < 0)
        if len(missing) == len(table):
            raise DataError(f"{self.name} has no row with a class.")
        if len(missing):
            first = self._where(missing[0])
            notice(f"skipped {len(missing):,} rows with no class, the first at {first}.")
        return table.take(table.y >= 0)
