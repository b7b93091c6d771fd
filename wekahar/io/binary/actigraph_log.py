"""The records in log.bin, as ActiGraph's GT3X-File-Format lays them out."""

import struct
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from wekahar.io.binary.shared import CUT_SHORT
from wekahar.signals.notes import Log

BATCH_BYTES = 2**20
_HEADER = struct.Struct("<BBIH")  # the separator, the type, the second and the payload's size
_SEPARATOR = 0x1E
_LONGEST = _HEADER.size + 2**16 + 1
_NEAR = 90 * 86_400  # seconds: no battery lasts longer


class Record(NamedTuple):
    number: int  # from 1. A damaged stretch counts as one.
    type: int
    second: int
    payload: bytes


def records(pieces: Iterable[bytes], log: Log) -> Iterator[Record]:
    """The records whose checksum holds. After damage, it looks for the next that does."""
    content, number, latest, lost = bytearray(), 0, 0, False
    for piece in chain(pieces, [None]):
        content += piece or b""
        if piece is not None and len(content) < BATCH_BYTES:
            continue
        data, place = bytes(content), 0
        # The exclusive or of any stretch is that of two of these.
        running = b"\0" + np.bitwise_xor.accumulate(np.frombuffer(data, np.uint8)).tobytes()
        stop = len(data) - (_HEADER.size if piece is None else _LONGEST)
        while place < stop:
            separator, kind, second, size = _HEADER.unpack_from(data, place)
            end = place + _HEADER.size + size + 1
            sound = separator == _SEPARATOR and end <= len(data)
            sound = sound and running[place] ^ running[end] == 0xFF
            if sound and lost:  # One checksum in 256 holds by chance, so ask for more.
                follows = data[end : end + 1] in (b"", b"\0", bytes([_SEPARATOR]))
                sound = follows and (not latest or abs(second - latest) < _NEAR)
            if sound:
                if lost:
                    number += 1
                    log.skip("a damaged record", [number])
                number, latest, lost = number + 1, second, False
                yield Record(number, kind, second, data[place + _HEADER.size : end - 1])
            else:
                end = data.find(_SEPARATOR, place + 1)
                end = len(data) if end < 0 else end
                lost = lost or bool(data[place:end].strip(b"\0"))  # Zeros are only padding.
            place = end
        del content[:place]
    if lost or content.strip(b"\0"):
        log.skip(CUT_SHORT, [number + 1])


def parameter(payload: bytes, space: int, identifier: int) -> int | None:
    """One value in a record of parameters."""
    entries = struct.iter_unpack("<HHI", payload[: len(payload) // 8 * 8])
    return next((value for *key, value in entries if key == [space, identifier]), None)


def as_float(value: int) -> float:
    """A parameter's top byte is a signed power of two, and the rest a signed fraction."""
    content = value.to_bytes(4, "big")
    exponent = int.from_bytes(content[:1], signed=True)
    return int.from_bytes(content[1:], signed=True) * 2.0 ** (exponent - 23)
