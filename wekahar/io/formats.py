"""The one table from suffixes to readers. To add a format, write a reader and give it a row."""

from dataclasses import dataclass
from importlib import import_module

from wekahar.io.reading import Reader
from wekahar.sources import Source


@dataclass(frozen=True)
class Format:
    """`module` has a function `read(source, reading)`, which yields chunks."""

    name: str
    module: str
    suffixes: tuple[str, ...]

    @property
    def read(self) -> Reader:
        reader: Reader = import_module(self.module).read
        return reader


TEXT = Format("text", "wekahar.io.text.reader", (".csv", ".tsv", ".txt", ".dat", ".tab"))
FORMATS = (
    TEXT,
    Format("Axivity", "wekahar.io.binary.axivity", (".cwa",)),
    Format("GENEActiv", "wekahar.io.binary.geneactiv", (".bin",)),
    Format("ActiGraph", "wekahar.io.binary.actigraph", (".gt3x",)),
)
SUFFIXES = {suffix: each for each in FORMATS for suffix in each.suffixes}


def format_of(source: Source) -> Format:
    """The format of a file that is to be read. An unknown suffix is tried as text."""
    return SUFFIXES.get(source.suffix, TEXT)
