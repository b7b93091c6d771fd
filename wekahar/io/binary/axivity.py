"""Axivity's .cwa files, from the AX3 and the AX6, as Open Movement's cwa.h lays them out."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from wekahar.errors import DataError
from wekahar.header import Floats, Ints
from wekahar.io.binary.shared import CUT_SHORT, describe, opened
from wekahar.io.reading import Reading
from wekahar.signals.chunks import Chunk
from wekahar.signals.sensors import GRAVITY
from wekahar.sources import Source

HEADER_BYTES, BLOCK_BYTES = 1024, 512
BATCH = 1024  # blocks: their samples stay in the processor's cache
_FIELDS = [
    ("mark", "S4"),
    ("fraction", "<u2"),  # of a second, if the top bit is set
    ("session", "<u4"),
    ("sequence", "<u4"),
    ("stamp", "<u4"),
    ("scales", "<u2"),  # above ten bits of light
    ("others", "V4"),
    ("rate", "u1"),
    ("packing", "u1"),
    ("offset", "<i2"),  # the sample at which the stamp was taken
    ("count", "<u2"),
]
HEAD = np.dtype(_FIELDS)
BLOCK = np.dtype([("head", HEAD), ("samples", "u1", 480), ("checksum", "<u2")])
_PACKED = 0x30  # three axes of ten bits, and a shared exponent
# By packing: the samples in a full block, and the sensors in a sample.
_PACKINGS = {
    _PACKED: (120, ("acc",)),
    0x32: (80, ("acc",)),
    0x62: (40, ("gyro", "acc")),
    0x92: (26, ("gyro", "acc", "mag")),
}


def read(source: Source, reading: Reading) -> Iterator[Chunk]:
    """The first pass checks the blocks and fits the clock. The second decodes the samples."""
    heads, numbers = _sound_blocks(source, reading)
    packing, counts = int(heads["packing"][0]), heads["count"].astype(np.int64)
    full, kinds = _PACKINGS[packing]
    _describe(reading, heads[0], kinds)
    starts, periods = _clock(heads, numbers)
    steps = np.arange(float(full))
    for first, blocks, _ in _batches(source):
        own = slice(*np.searchsorted(numbers, [first, first + len(blocks)]))
        if own.start == own.stop:
            continue
        if own.stop - own.start < len(blocks):
            blocks = blocks[numbers[own] - first]
        times = periods[own, None] * steps
        times += starts[own, None]
        decoded = _decode(blocks["samples"], packing)
        samples = {kind: decoded[kind] for kind in kinds if kind not in reading.unread}
        chunk = Chunk(times.ravel(), samples, np.repeat(numbers[own], full))
        yield chunk if counts[own].min() == full else chunk[(steps < counts[own, None]).ravel()]


def _batches(source: Source) -> Iterator[tuple[int, Any, bool]]:
    """The first block's number, from 1; the blocks; and whether part of another follows."""
    with opened(source) as file:
        file.read(HEADER_BYTES)
        first = 1
        while content := file.read(BATCH * BLOCK_BYTES):
            count, rest = divmod(len(content), BLOCK_BYTES)
            yield first, np.frombuffer(content, BLOCK, count), rest > 0
            first += count


def _sound_blocks(source: Source, reading: Reading) -> tuple[Any, Ints]:
    """The head and the number of each block that can be trusted."""
    found, places, total = [], [np.empty(0, np.int64)], 0
    for first, blocks, cut in _batches(source):
        sums = blocks.view("<u2").reshape(-1, BLOCK_BYTES // 2).sum(axis=1, dtype=np.uint16)
        sound = np.flatnonzero((sums == 0) & (blocks["head"]["mark"] == b"AX\xfc\x01"))
        found.append(blocks["head"].view(f"V{HEAD.itemsize}")[sound].tobytes())
        places.append(first + sound)
        total += len(blocks)
        if cut:
            reading.log.skip(CUT_SHORT, [total + 1])
    heads = np.frombuffer(b"".join(found), HEAD)
    numbers = np.concatenate(places)
    usable = np.isin(heads["packing"], list(_PACKINGS)) & (heads["rate"] > 0)
    usable &= np.isfinite(_seconds(heads["stamp"])) & (heads["count"] > 0)
    if usable.any():
        model = heads[usable.argmax()]
        usable &= (heads["packing"] == model["packing"]) & (heads["rate"] == model["rate"])
        usable &= heads["scales"] >> 10 == model["scales"] >> 10
        usable &= heads["count"] <= _PACKINGS[model["packing"]][0]
    if not usable.any():
        raise DataError(
            f"{source.name} holds no sound block of Axivity samples: it is empty, damaged or not "
            "a .cwa file. Download it from the device again."
        )
    damaged = np.ones(total, bool)
    damaged[numbers[usable] - 1] = False
    reading.log.skip("a damaged block", np.flatnonzero(damaged) + 1)
    return (heads, numbers) if usable.all() else (heads[usable], numbers[usable])


def _describe(reading: Reading, head: Any, kinds: tuple[str, ...]) -> None:
    describe(reading, "Axivity AX6" if "gyro" in kinds else "Axivity", "block")
    acc, gyro = int(head["scales"]) >> 13, int(head["scales"]) >> 10 & 7
    gyro_range = 8000 / 2**gyro if gyro else 2000
    sensors = {
        "acc": ("accelerometer", "g", GRAVITY / 2 ** (8 + acc)),
        "gyro": ("gyroscope", "deg/s", math.radians(gyro_range / 32768)),
        "mag": ("magnetometer", "uT", 1 / 16),
    }
    for kind in kinds:
        if kind in reading.options.kinds:
            reading.columns[kind], reading.units[kind], reading.scales[kind] = sensors[kind]
        else:
            reading.unread.add(kind)


def _seconds(stamps: Any) -> Floats:
    """Seconds since 1970, or NaN. From the top, the bits hold year, month, day and time."""
    stamps = stamps.astype(np.int64)
    year, month, day = stamps >> 26, stamps >> 22 & 15, stamps >> 17 & 31
    hour, minute, second = stamps >> 12 & 31, stamps >> 6 & 63, stamps & 63
    first_days = (np.datetime64("2000-01") + np.arange(-1, 65 * 12)).astype("M8[D]").astype(int)
    days = first_days[year * 12 + month] + day - 1
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (hour < 24) & (minute < 60) & (second < 60)
    return np.where(valid, days * 86_400 + hour * 3600 + minute * 60 + second, np.nan)


def _clock(heads: Any, numbers: Ints) -> tuple[Floats, Floats]:
    """The time of each block's first sample, and the seconds between its samples.

    The sensor runs a percent or two off its nominal rate. Each block says when one sample near it
    was taken, and the others lie evenly between those.
    """
    rate = 3200 / 2 ** (15 - int(heads["rate"][0]) % 16)
    fractions = np.where(heads["fraction"] >> 15, heads["fraction"] & 0x7FFF, 0) / 2**15
    stamps = _seconds(heads["stamp"]) + fractions
    # For old readers' sake, the device moved the offset back to the whole second.
    offsets = heads["offset"] + np.floor(fractions * int(rate))
    counts = heads["count"].astype(np.int64)
    edges = np.r_[0, np.cumsum(counts)].astype(float)
    places = edges[:-1] + offsets
    slips = np.abs(np.diff(stamps) - np.diff(places) / rate)
    broken = (np.diff(heads["sequence"]) != 1) | (np.diff(numbers) != 1)
    broken |= slips > 0.25 + 0.1 * counts[:-1] / rate
    starts, ends = np.empty((2, len(heads)))
    for first, stop in pairwise([0, *(np.flatnonzero(broken) + 1), len(heads)]):
        times = _between(edges[first : stop + 1], places[first:stop], stamps[first:stop], rate)
        starts[first:stop], ends[first:stop] = times[:-1], times[1:]
    return starts, (ends - starts) / counts


def _between(wanted: Floats, places: Floats, stamps: Floats, rate: float) -> Floats:
    """The times of samples, from the stamps of others. Past the ends, the mean rate holds."""
    rising = np.ones(len(places), bool)
    for series in (places, stamps):
        rising[1:] &= series[1:] > np.maximum.accumulate(series)[:-1]
    places, stamps = places[rising], stamps[rising]
    if stamps[-1] - stamps[0] >= 1:
        rate = (places[-1] - places[0]) / (stamps[-1] - stamps[0])
    beyond = wanted - np.clip(wanted, places[0], places[-1])
    return np.asarray(np.interp(wanted, places, stamps) + beyond / rate)


def _decode(payloads: Any, packing: int) -> dict[str, Any]:
    """Each sensor's integer codes, of shape (3, samples), as if every block were full."""
    full, kinds = _PACKINGS[packing]
    if packing != _PACKED:
        words = payloads.view("<i2")[:, : full * 3 * len(kinds)]
        axes = np.ascontiguousarray(words.reshape(-1, 3 * len(kinds)).T)
        return dict(zip(kinds, axes.reshape(len(kinds), 3, -1), strict=True))
    packed = np.ascontiguousarray(payloads).view("<u4").ravel()
    codes = np.empty((3, len(packed)), np.int16)
    # Each axis goes to the top of 16 bits, so that the shift back down keeps its sign.
    codes[0], codes[1], codes[2] = packed << 6, packed >> 4, packed >> 14
    codes >>= 6
    codes *= np.left_shift(1, packed >> 30).astype(np.int16)
    return {"acc": codes}
