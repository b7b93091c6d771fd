"""--rename: new names for activities."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wekahar.errors import DataError, OptionError, listing, notice
from wekahar.features.table import FeatureTable
from wekahar.io.typed import typed_rows
from wekahar.options import PathLike
from wekahar.sources import file_source
from wekahar.text import match_key, tidy

_OLD = {"old", "from", "code", "id", "label", "activity", "class", "original", "old name", "value"}


@dataclass(frozen=True)
class Renaming:
    """Call it with a name for the new one, which is "" for no label. Rules do not chain."""

    rules: dict[str, str]  # by the match key of the old name
    path: Path | None = None  # of the file that holds them

    @classmethod
    def parse(
        cls, option: PathLike | Mapping[str, str] | None, encoding: str | None = None
    ) -> Renaming:
        """From `wlk=walking,0=`, a mapping, or a table of two columns."""
        if option is None:
            return cls({})
        if isinstance(option, Mapping):
            return cls(_rules((str(old), str(new or "")) for old, new in option.items()))
        if isinstance(option, str) and "=" in option:
            pairs = [item.partition("=") for item in option.split(",") if item.strip()]
            if not all(old.strip() and sign for old, sign, _ in pairs):
                raise OptionError(
                    f"--rename is '{option}'. Write it like 'wlk=walking,0=', or, for names with "
                    "commas, as a CSV of two columns."
                )
            return cls(_rules((old, new) for old, _, new in pairs))
        path = Path(option).expanduser()
        if not path.is_file():
            raise OptionError(f"--rename is '{option}': give a file, or text like 'wlk=walking'.")
        return cls(_rules(_pairs(path, encoding)), path)

    def __call__(self, name: str) -> str:
        return self.rules.get(match_key(name), name)

    def check(self, names: Iterable[str]) -> None:
        """Say which rules match none of these names."""
        seen = dict.fromkeys(filter(None, names))
        keys = set(map(match_key, seen))
        if idle := [old for old in self.rules if old not in keys]:
            notice(f"--rename matched no activity for {listing(idle, 5)}. Found: {listing(seen)}.")

    def table(self, table: FeatureTable) -> FeatureTable:
        """A ready table with its classes renamed, less the rows that lose their label."""
        if not self.rules:
            return table
        self.check(table.labels)
        new = [self(label) for label in table.labels]
        labels = {match_key(name): name for name in new if name}
        if not labels:
            raise DataError(f"--rename leaves no row of {table.origin.name} with a class.")
        codes = np.array([list(labels).index(match_key(name)) if name else -1 for name in new])
        scenarios = {
            name: list(dict.fromkeys(filter(None, map(self, members))))
            for name, members in table.origin.scenarios.items()
        }
        recordings = table.recordings
        if recordings:
            names = {old: self(old) for old in (*recordings.activities, *recordings.origin.labels)}
            spelt = {old: labels.get(match_key(name), name) for old, name in names.items()}
            recordings = recordings.renamed(spelt)
        table = replace(
            table,
            header=replace(table.header, labels=tuple(labels.values())),
            y=codes[table.y],
            origin=replace(table.origin, scenarios=scenarios),
            recordings=recordings,
        )
        return table.take(table.y >= 0)


def _rules(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    rules: dict[str, str] = {}
    for old, new in pairs:
        if rules.setdefault(match_key(old), tidy(new)) != tidy(new):
            raise OptionError(
                f"--rename gives '{old}' two names: '{rules[match_key(old)]}' and '{new}'."
            )
    return rules


def _pairs(path: Path, encoding: str | None) -> list[tuple[str, str]]:
    rows = typed_rows(file_source(path, encoding=encoding))
    for line, cells in rows:
        if any(cells[2:]) or not cells[0]:
            raise DataError(f"{path.name}, line {line}: write an old name, and then a new one.")
    if not any(len(cells) > 1 for _, cells in rows):
        raise DataError(f"{path.name} needs two columns: old names, and new ones.")
    pairs = [(cells[0], "".join(cells[1:2])) for _, cells in rows]
    return pairs[1:] if match_key(pairs[0][0]) in _OLD else pairs
