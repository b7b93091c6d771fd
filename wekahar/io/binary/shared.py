"""What the readers of files that are not text share."""

import gzip
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO, Any

from wekahar import sources
from wekahar.io.reading import Reading
from wekahar.sources import Source, unzipped

CUT_SHORT = "the file is cut short here"


@contextmanager
def opened(source: Source) -> Iterator[IO[bytes]]:
    with sources.reading(source.name), source.open() as file:
        zipped: Any = gzip.GzipFile(fileobj=file)
        yield zipped if source.gzipped else file


def describe(reading: Reading, device: str, place: str, rate: float | None = None) -> None:
    """These devices all measure gravity too, and keep local time on a steady clock."""
    reading.device, reading.place, reading.rate = device, place, rate
    reading.gravity = reading.dated = reading.steady = True
    reading.columns["acc"] = "accelerometer"
    reading.units["acc"] = "g"


def standing_for(source: Source, text: Callable[[], AbstractContextManager[IO[bytes]]]) -> Source:
    """A file's content as text, under its name. It is no longer gzipped."""
    return Source(unzipped(source.name), source.path, text)
