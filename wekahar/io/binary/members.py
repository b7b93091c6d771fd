"""The members of a zip that may be damaged or cut short. zipfile gives all of one, or nothing."""

import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from wekahar import sources

PIECE_BYTES = 2**20
_HEADER = struct.Struct("<4s2xHH4xII4xHH")  # before each member, with its name
_SIGNATURE = b"PK\x03\x04"
_SIZE_FOLLOWS = 8  # a flag


@dataclass
class Member:
    file: IO[bytes]
    start: int
    size: int  # as packed
    deflated: bool
    checksum: int
    sound: bool = False  # known once it has been read

    def pieces(self, name: str) -> Iterator[bytes]:
        """Its content, as far as that can be unpacked."""
        checksum = total = 0
        for piece in self._unpacked():
            checksum, total = zlib.crc32(piece, checksum), total + len(piece)
            sources.check_size(name, total, self.file.tell() - self.start)
            yield piece
        self.sound = checksum == self.checksum

    def _unpacked(self) -> Iterator[bytes]:
        inflater, left = zlib.decompressobj(-zlib.MAX_WBITS), self.size
        self.file.seek(self.start)
        # A step that fails gives nothing, so deflated content is taken in small ones.
        step = 2**12 if self.deflated else PIECE_BYTES
        while not inflater.eof and (packed := self.file.read(min(step, left))):
            left -= len(packed)
            try:
                yield inflater.decompress(packed) if self.deflated else packed
            except zlib.error:
                return

    @property
    def cut(self) -> bool:
        """Whether the file ends within it."""
        return self.file.seek(0, 2) < self.start + self.size


def members(file: IO[bytes]) -> dict[str, Member]:
    """By name: from the zip's directory, or if that is lost, by walking from the start."""
    try:
        listed = zipfile.ZipFile(file).infolist()
    except zipfile.BadZipFile, NotImplementedError, ValueError, OSError:
        listed = []
    found = {}
    for info in listed:
        if info.header_offset >= 0 and (entry := _entry(file, info.header_offset)):
            entry[1].size, entry[1].checksum = info.compress_size, info.CRC
            found[entry[0]] = entry[1]
    place = 0
    while len(found) < 100 and (entry := _entry(file, place)):
        member = found.setdefault(*entry)
        place = max(place + 1, member.start + member.size)
    return found


def _entry(file: IO[bytes], place: int) -> tuple[str, Member] | None:
    if place > file.seek(0, 2):
        return None
    file.seek(place)
    header = file.read(_HEADER.size)
    if len(header) < _HEADER.size or not header.startswith(_SIGNATURE):
        return None
    _, flags, method, checksum, size, name_bytes, extra_bytes = _HEADER.unpack(header)
    name = re.split(r"[/\\]", file.read(name_bytes).decode("latin-1"))[-1]
    start = place + _HEADER.size + name_bytes + extra_bytes
    size = 2**40 if flags & _SIZE_FOLLOWS else size
    return name, Member(file, start, size, method == zipfile.ZIP_DEFLATED, checksum)
