"""A phone app's export: a zip or a folder whose files are all of one recording."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property

from wekahar.errors import DataError
from wekahar.io import devices, zones
from wekahar.io.text.cells import numbers
from wekahar.io.typed import decimal_mark
from wekahar.sources import Source

_MEMBER = re.compile(
    rf"(?i)(|.*/)(({devices.LOGGER_SENSORS})\.csv|{devices.LOGGER_SIDE_FILES})(?:\.gz)?"
)


@dataclass(frozen=True)
class Export:
    folder: str  # its path in the data that was given, or "" if it is all of that
    location: str  # its whole path
    files: dict[str, Source]  # by their paths in it, in lower case

    @property
    def name(self) -> str:
        return self.folder or self.location.rpartition("/")[2]

    def recording(self, source: Source) -> str:
        """The export's name for the phone's acceleration. Other files keep their own times."""
        file = source.name.rpartition("/")[2]
        if re.match(rf"(?i)({devices.LOGGER_ACCELERATION})\.csv", file):
            return self.name
        return f"{self.name}/{file}"

    @cached_property
    def _starts(self) -> list[dict[str, str]]:
        events = records(self.files.get("meta/time.csv"))
        return [event for event in events if event.get("event") == "START"]

    @cached_property
    def epoch(self) -> float | None:
        """When phyphox's clock showed zero, in UTC. That clock stops in a pause, so has no one."""
        if len(self._starts) != 1:
            return None
        cells = [self._starts[0].get(name, "") for name in ("system time", "experiment time")]
        system, own = numbers(cells, decimal_mark(cells))
        return float(system - own) if system > own else None

    @cached_property
    def timezone(self) -> str | None:
        """The phone's own, as --timezone would name it."""
        names = [row.get("recording timezone") for row in records(self.files.get("metadata.csv"))]
        names += [row.get("system time text", "").rpartition(" ")[2] for row in self._starts]
        return next((name for name in names if name and zones.written(name)), None)


def exports(sources: Iterable[Source]) -> dict[str, Export]:
    """The export that each of an app's own files is in, by the file's name."""
    folders: dict[str, dict[str, Source]] = defaultdict(dict)
    for source in sources:
        if member := _MEMBER.fullmatch(source.name):
            folders[member[1]][member[2].lower()] = source
    found: dict[str, Export] = {}
    for folder, files in folders.items():
        if sensors := [source for source in files.values() if not is_side_file(source)]:
            location = sensors[0].location.rpartition("/")[0]
            export = Export(_unwrapped(folder.removesuffix("/")), _unwrapped(location), files)
            found |= {source.name: export for source in files.values()}
    return found


def is_side_file(source: Source) -> bool:
    """Whether a file of an export is one that the app adds beside its motion sensors."""
    return bool(re.fullmatch(rf"(?i)(.*/)?({devices.LOGGER_SIDE_FILES})(\.gz)?", source.name))


def _unwrapped(path: str) -> str:
    """Zipping the folder `walk` gives `walk.zip/walk`, which is one name."""
    return re.sub(r"(?i)(?<![^/])(([^/]+)\.zip)/\2$", r"\1", path)


def records(source: Source | None) -> list[dict[str, str]]:
    """The rows of a small table about a recording, by lower-case column name, if it has any."""
    if source:
        with suppress(DataError, csv.Error), closing(source.blocks()) as blocks:
            header, *lines = next(blocks, "").split("\n")
            separator = max(",;\t", key=header.count)
            return list(csv.DictReader([header.lower(), *lines], delimiter=separator, restval=""))
    return []
