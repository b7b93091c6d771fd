"""Cutting segments into windows."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wekahar.errors import OptionError
from wekahar.header import Floats, Ints
from wekahar.signals.recordings import Recordings, Segment
from wekahar.signals.resample import at_rate
from wekahar.signals.sensors import Windows

BLOCK_SAMPLES = 60_000  # of each axis: small enough to stay in the processor's cache


def to_samples(length: str | float, rate: float, option: str) -> int:
    """`4s` or `500ms` in samples, rounded down. A bare whole number is already in samples."""
    found = re.fullmatch(
        r"(\d{1,12})|(\d{0,9}[.,]?\d{1,9}) ?(s|ms|min)", str(length).strip().lower()
    )
    if not found:
        raise OptionError(f"{option} is '{length}'. Give seconds, like 4s, or samples, like 204.")
    if found[1]:
        return int(found[1])
    seconds = float(found[2].replace(",", ".")) * {"s": 1, "ms": 0.001, "min": 60}[found[3]]
    return math.floor(seconds * rate + 1e-9)


@dataclass(frozen=True)
class Cut:
    """How windows are cut. Lengths are in samples at `rate`."""

    rate: float
    length: int
    step: int
    trim: int = 0

    @classmethod
    def of(cls, rate: float, window: str | int, overlap: float, trim: str | int) -> "Cut":
        if not 0 < rate < 1e6:
            raise OptionError(f"--rate is {rate:g}. Give a rate in Hz, such as 50.")
        if not 0 <= overlap < 1:
            raise OptionError(
                f"--overlap is {overlap:g}. Give a share from 0 to under 1, like 0.5."
            )
        rate = float(f"{rate:.3g}")
        length = to_samples(window, rate, "--window")
        if length < 2:
            raise OptionError(f"--window {window} is under 2 samples at {rate:g} Hz. Lengthen it.")
        step = max(1, math.floor(length * (1 - overlap) + 1e-9))
        return cls(rate, length, step, to_samples(trim, rate, "--trim"))


@dataclass(frozen=True)
class Block:
    """Each sensor's windows, with the start and the segment of each."""

    windows: Windows
    starts: Floats
    segments: Ints  # positions in the list that was cut


def _views(samples: Floats, cut: Cut) -> Floats:
    return sliding_window_view(samples, cut.length, axis=1)[:, :: cut.step].transpose(1, 0, 2)


def within(recordings: Recordings, segments: Sequence[Segment], cut: Cut) -> Iterator[Block]:
    """Windows that never leave their segment, at the working rate."""
    for index, segment in enumerate(segments):
        most = max(segment.samples, (segment.duration + 1) * cut.rate + 1)
        if most < cut.length + 2 * cut.trim:
            continue
        times, loaded = recordings.load(segment)
        times, samples = at_rate(times, loaded["acc"], cut.rate)
        kept = slice(cut.trim, max(len(times) - cut.trim, 0))
        if len(times[kept]) >= cut.length:
            views = _views(samples[:, kept], cut)
            starts = times[kept][:: cut.step][: len(views)]
            yield Block({"acc": views}, starts, np.full(len(views), index))


def across(
    recordings: Recordings, segments: Sequence[Segment], cut: Cut, parts: Iterable[set[str]]
) -> Iterator[Block]:
    """Windows over each part's subjects as one table sorted by subject and time, unresampled.

    A window gets its most frequent label. Starts lie strictly below rows − length.
    """
    labels = np.unique([segment.activity for segment in segments], return_inverse=True)[1]
    places: dict[tuple[str, str], int] = {}
    place = np.array([places.setdefault((s.subject, s.recording), len(places)) for s in segments])
    for subjects in parts:
        members = [index for index, s in enumerate(segments) if s.subject in subjects]
        sizes = [segments[index].samples for index in members]
        if sum(sizes) <= cut.length:
            continue
        loaded = [recordings.load(segments[index]) for index in members]
        owner, times = np.repeat(members, sizes), np.concatenate([each[0] for each in loaded])
        clock = times + np.array([s.clock - s.start for s in segments])[owner]
        order = np.lexsort((clock, place[owner]))[:-1]
        samples = np.concatenate([each[1]["acc"] for each in loaded], axis=1)[:, order]
        owners = sliding_window_view(owner[order], cut.length)[:: cut.step]
        votes = [(labels[owners] == label).sum(axis=1) for label in range(labels.max() + 1)]
        first = (labels[owners] == np.argmax(votes, axis=0)[:, None]).argmax(axis=1)
        starts = times[order][:: cut.step][: len(owners)]
        yield Block({"acc": _views(samples, cut)}, starts, owners[np.arange(len(owners)), first])


def rebatch(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same windows in contiguous blocks of even size, whatever the segments' lengths."""
    held: list[Block] = []
    count = 0
    for block in blocks:
        size, start = max(1, BLOCK_SAMPLES // block.windows["acc"].shape[-1]), 0
        while start < len(block.starts):
            rows = slice(start, start + size - count)
            held.append(
                Block(
                    {k: v[rows] for k, v in block.windows.items()},
                    block.starts[rows],
                    block.segments[rows],
                )
            )
            start, count = rows.stop, count + len(held[-1].starts)
            if count == size:
                yield _joined(held)
                held, count = [], 0
    if held:
        yield _joined(held)


def _joined(blocks: list[Block]) -> Block:
    return Block(
        {
            name: np.ascontiguousarray(np.concatenate([block.windows[name] for block in blocks]))
            for name in blocks[0].windows
        },
        np.concatenate([block.starts for block in blocks]),
        np.concatenate([block.segments for block in blocks]),
    )


def merged(stretch: Sequence[Segment]) -> Segment:
    """One unlabelled segment from segments that only their labels parted."""
    first, last = stretch[0], stretch[-1]
    duration = last.start + last.duration - first.start
    pieces = tuple(piece for segment in stretch for piece in segment.pieces)
    whole = replace(first, activity="", duration=duration, pieces=pieces)
    return replace(whole, rate=(whole.samples - 1) / duration) if len(stretch) > 1 else whole
