"""What the readers of devices' own files share."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from wekahar import sources
from wekahar.errors import DataError
from wekahar.io.reading import Reading
from wekahar.sources import Source

CUT_SHORT = "the file is cut short here"


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes]]:
    with sources.reading(source.name), source.open() as file:
        zipped: Any = gzip.GzipFile(fileobj=file)
        yield zipped if source.name.lower().endswith(".gz") else file


def describe(reading: Reading, device: str, place: str, rate: float | None = None) -> None:
    """These devices all measure gravity too, and keep local time on a steady clock."""
    reading.device, reading.place, reading.rate = device, place, rate
    reading.gravity = reading.dated = reading.steady = True
    reading.columns["acc"] = "accelerometer"
    reading.units["acc"] = "g"


def whole(source: Source, most: int, remedy: str) -> bytes:
    """The content of a file whose format cannot be read in parts."""
    with opened(source) as file:
        content = file.read(most + 1)
    if len(content) > most:
        raise DataError(f"{source.name} is over {most // 2**20} MB, the limit. {remedy}")
    return content
