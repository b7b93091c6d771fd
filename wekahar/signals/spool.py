"""Where samples wait: in memory at first, and in a temporary file once they grow large."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import IO, Any, NamedTuple

import numpy as np

from wekahar.errors import WekaharError
from wekahar.header import Floats
from wekahar.signals import pace

IN_MEMORY = 128 * 2**20  # bytes


class Piece(NamedTuple):
    """A range of samples in the spool, and what its clock does."""

    entry: int
    offset: int
    size: int
    first: float  # the times of its first and last samples
    last: float
    rate: float
    lost: int  # samples missing in short holes


class _OnDisk(NamedTuple):
    position: int
    size: int
    dtype: Any

    def read(self, file: IO[bytes], start: int, stop: int) -> Any:
        row = np.empty(stop - start, self.dtype)
        file.seek(self.position + start * row.itemsize)
        file.readinto(row.data)  # type: ignore[attr-defined]
        return row


class _Scratch:
    """Has a temporary file, from when it is first needed."""

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    @contextmanager
    def _appending(self) -> Iterator[IO[bytes]]:
        try:
            self._file.seek(0, 2)
            yield self._file
            self._file.flush()
        except OSError as error:
            raise WekaharError(
                f"cannot keep samples in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room."
            ) from error


class Shelf(_Scratch):
    """Objects put aside on disk, for one thread."""

    def put(self, thing: object) -> int:
        with self._appending() as file:
            position = file.tell()
            pickle.dump(thing, file)
        return position

    def get(self, position: int) -> Any:
        self._file.seek(position)
        return pickle.load(self._file)


class Spool(_Scratch):
    """Entries of four rows: times, x, y and z. Each row keeps its own type of number."""

    def __init__(self) -> None:
        self._entries: list[list[Any]] = []
        self._room = IN_MEMORY
        self._lock = threading.Lock()

    def __deepcopy__(self, memo: object) -> Spool:
        return self  # An entry never changes.

    def __getstate__(self) -> list[list[Any]]:
        return [[self._row(row, 0, row.size) for row in rows] for rows in self._entries]

    def __setstate__(self, entries: list[list[Any]]) -> None:
        Spool.__init__(self)
        for rows in entries:
            self.put(rows)

    def put(self, rows: Any) -> Piece:
        """Keep four rows of one length, which the caller must leave alone."""
        kept = list(rows)
        with self._lock:
            self._room -= sum(row.nbytes for row in kept)
            self._entries.append(kept if self._room > 0 else [self._write(row) for row in kept])
            entry = len(self._entries) - 1
        return _measured(entry, 0, kept[0])

    def _write(self, row: Any) -> _OnDisk:
        with self._appending() as file:
            position = file.tell()
            file.write(np.ascontiguousarray(row).data)
        return _OnDisk(position, len(row), row.dtype)

    def _row(self, row: Any, start: int, stop: int) -> Any:
        if not isinstance(row, _OnDisk):
            return row[start:stop]
        with self._lock:
            return row.read(self._file, start, stop)

    def times(self, piece: Piece) -> Floats:
        """A piece's times, which must be left alone."""
        row = self._entries[piece.entry][0]
        return np.asarray(self._row(row, piece.offset, piece.offset + piece.size))

    def get(self, pieces: Sequence[Piece], start: int = 0, stop: int | None = None) -> Floats:
        """A copy, of shape (4, n), of this range of the pieces laid end to end."""
        ranges = list(_ranges(pieces, start, stop))
        array, place = np.empty((4, sum(high - low for _, low, high in ranges))), 0
        for piece, low, high in ranges:
            for target, row in zip(array, self._entries[piece.entry], strict=True):
                values = self._row(row, piece.offset + low, piece.offset + high)
                target[place : place + high - low] = values
            place += high - low
        return array

    def cut(self, pieces: Sequence[Piece], start: int, stop: int) -> tuple[Piece, ...]:
        """The pieces for this range of these pieces laid end to end."""
        found = []
        for piece, low, high in _ranges(pieces, start, stop):
            part = piece._replace(offset=piece.offset + low, size=high - low)
            whole = part == piece
            found.append(piece if whole else _measured(part.entry, part.offset, self.times(part)))
        return tuple(found)

    def places(self, pieces: Sequence[Piece], times: Any) -> Any:
        """For each time, how many of the pieces' samples come before it."""
        times = np.asarray(times, float)
        edges = np.cumsum([0, *(piece.size for piece in pieces)])
        owners = np.searchsorted([piece.last for piece in pieces], times)
        places = edges[owners]
        for owner in np.unique(owners[owners < len(pieces)]):
            inside = (owners == owner) & (times > pieces[owner].first)
            if inside.any():
                places[inside] += np.searchsorted(self.times(pieces[owner]), times[inside])
        return places


def _measured(entry: int, offset: int, times: Floats) -> Piece:
    return Piece(entry, offset, len(times), float(times[0]), float(times[-1]), *pace.measure(times))


def _ranges(
    pieces: Sequence[Piece], start: int, stop: int | None
) -> Iterator[tuple[Piece, int, int]]:
    """Each piece that a range meets, with the part of it that is in the range."""
    before = 0
    for piece in pieces:
        if stop is not None and before >= stop:
            return
        low = max(start - before, 0)
        high = piece.size if stop is None else min(stop - before, piece.size)
        if low < high:
            yield piece, low, high
        before += piece.size
