"""All that wekahar needs to know of a public data set."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from wekahar.errors import DataError
from wekahar.features.table import FeatureTable
from wekahar.header import Floats
from wekahar.io.reading import Options
from wekahar.signals.recordings import Origin
from wekahar.sources import Source, reading


@dataclass(frozen=True)
class Dataset:
    """Files are named by regular expressions, which match the ends of their paths."""

    name: str
    title: str
    citation: str
    url: str
    rate: float
    signals: str  # the files of acceleration
    header: str = ""  # how those begin, if their names could be anyone's
    gyroscopes: str = ""  # files that a copy may lack
    key: str = ""  # the file that names the activities' codes
    key_form: str = r"(?P<code>\S+)[ \t]+(?P<name>\S+)"  # of a line in it
    activities: Mapping[str, str] = field(default_factory=dict)  # by code, if no file has them
    diary: str = ""  # a file of experiment, subject, activity, first sample and last sample
    diary_names: str = ""  # the name of the recording that a line of it labels
    others: tuple[str, ...] = ()  # further files that it needs
    options: Options = field(default_factory=Options)
    pattern: str | None = None
    table: Callable[[Dataset, list[Source]], FeatureTable] | None = None  # if it is a ready one
    scenarios: dict[str, list[str]] = field(default_factory=dict)
    sha256: str | None = None  # of the archive

    @property
    def needed(self) -> list[str]:
        return list(filter(None, (self.signals, self.key, self.diary, *self.others)))

    def is_in(self, sources: list[Source]) -> bool:
        if not all(named(files, sources) for files in self.needed):
            return False
        return all(_begins(source, self.header) for source in named(self.signals, sources))

    def files(self, sources: list[Source]) -> list[Source]:
        """Those that belong to it."""
        return named("|".join(filter(None, [*self.needed, self.gyroscopes])), sources)

    def names(self, sources: list[Source]) -> dict[str, str]:
        """The activities by their codes, in the publisher's order."""
        if not self.key:
            return dict(self.activities)
        lines = re.finditer(rf"(?m)^\s*{self.key_form}", named(self.key, sources)[0].read())
        return {line["code"]: line["name"] for line in lines}

    def origin(self, sources: list[Source]) -> Origin:
        return Origin(
            self.title,
            self.name,
            self.citation,
            rate=self.rate,
            scenarios=self.scenarios,
            paths=tuple({source.path: None for source in sources}),
        )


def named(files: str, sources: list[Source]) -> list[Source]:
    return [source for source in sources if files and re.search(f"(^|/)({files})$", source.name)]


def _begins(source: Source, header: str) -> bool:
    if not header:
        return True
    with reading(source.name), source.open() as file:
        return file.read(len(header)) == header.encode()


def numbers(source: Source) -> Floats:
    """A file of numbers parted by spaces, as UCI writes them."""
    lines = source.read().splitlines()
    try:
        return np.loadtxt(lines, ndmin=2)
    except ValueError as error:
        raise DataError(f"{source.name} is damaged: {error}") from None
