"""The reader of text tables, in any layout."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

from wekahar.io.reading import Reading
from wekahar.io.text.cells import Splitter
from wekahar.io.text.layout import detect
from wekahar.io.text.records import Records
from wekahar.signals.chunks import Chunk
from wekahar.sources import Source


def read(source: Source, reading: Reading) -> Iterator[Chunk]:
    with closing(source.blocks()) as blocks:
        yield from from_text(blocks, reading)


def from_text(blocks: Iterable[str], reading: Reading) -> Iterator[Chunk]:
    """Chunks from blocks of whole lines. The first must hold the header and some records."""
    blocks = iter(blocks)
    first = next(blocks, "")
    layout = detect(first, reading.name, reading.options.columns)
    records = Records(layout, reading, layout.first_line)
    splitter, line = Splitter(layout, reading.name, reading.log), layout.first_line
    for block in chain([first.split("\n", line - 1)[-1]], blocks):
        found, lines, count = splitter.split(block, line)
        line += count
        yield from records.chunks(found, lines)
    records.close()
