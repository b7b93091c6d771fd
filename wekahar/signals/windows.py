"""Cutting segments into windows."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wekahar.errors import OptionError
from wekahar.header import Floats, Ints
from wekahar.keywords import settled
from wekahar.options import Cutting
from wekahar.signals.recordings import Recordings
from wekahar.signals.resample import Resampler, Timed
from wekahar.signals.segments import Segment
from wekahar.signals.sensors import Samples, Windows

BLOCK_SAMPLES = 60_000  # of each axis: small enough to stay in the processor's cache
FEW_SAMPLES, BRIEF_SECONDS = 16, 0.5  # A bare count within both was probably meant as seconds.
_COUNT = re.compile(r"(\d{1,12})( ?samples?)?")
_TIME = re.compile(r"(\d{0,9}[.,]?\d{1,9}) ?(s|ms|min)")


def to_seconds(span: str | float, option: str) -> float:
    """`4s`, `500ms` or `2min` in seconds."""
    text = str(span).strip().lower()
    if not (found := _TIME.fullmatch(text)):
        example = text if text.isdigit() else 30
        raise OptionError(f"{option} is '{span}'. Give a span with its unit, like {example}s.")
    return float(found[1].replace(",", ".")) * {"s": 1, "ms": 0.001, "min": 60}[found[2]]


def to_samples(length: str | float, rate: float, option: str) -> int:
    """`4s` or `500ms` in samples, rounded down. `204` and `8samples` are already in samples."""
    text = str(length).strip().lower()
    if found := _COUNT.fullmatch(text):
        return int(found[1])
    if not _TIME.fullmatch(text):
        raise OptionError(f"{option} is '{length}'. Give seconds, like 4s, or samples, like 204.")
    return math.floor(to_seconds(text, option) * rate + 1e-9)


def _check_unit(length: str | int, rate: float, option: str) -> None:
    if not str(length).strip().isdigit():
        return
    count = to_samples(length, rate, option)
    if 0 < count < FEW_SAMPLES and count <= BRIEF_SECONDS * rate:
        raise OptionError(
            f"{option} {count} counts samples, which is {count / rate:.2g} s at {rate:g} Hz. "
            f"Write {count}s for seconds, or {count}samples if you mean so few."
        )


@dataclass(frozen=True)
class Cut:
    """How windows are cut. Lengths are in samples at `rate`."""

    rate: float
    length: int
    step: int
    trim: int = 0

    @classmethod
    def of(cls, rate: float, window: str | int, overlap: float, trim: str | int) -> Cut:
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

    @classmethod
    def asked(cls, options: Cutting, recordings: Recordings) -> Cut:
        """As a user's options ask, by default at the recordings' own rate."""
        chosen = settled(Cutting, options)
        rate = recordings.rate if chosen["rate"] is None else chosen["rate"]
        for name in ("window", "trim"):
            _check_unit(chosen[name], rate, f"--{name}")
        return cls.of(rate, chosen["window"], chosen["overlap"], chosen["trim"])


@dataclass(frozen=True)
class Block:
    """Each sensor's windows, with the start and the segment of each."""

    windows: Windows
    starts: Floats
    segments: Ints  # positions in the list that was cut


def _views(samples: Floats, cut: Cut) -> Floats:
    return sliding_window_view(samples, cut.length, axis=1)[:, :: cut.step].transpose(1, 0, 2)


class Windower:
    """Cuts one stretch into windows at the working rate, as its samples come.

    `opening` is its first times. Run each iterator to its end before the next call.
    """

    def __init__(self, cut: Cut, opening: Floats, index: int) -> None:
        self.cut, self.index = cut, index
        self._resampler = Resampler(cut.rate, opening)
        self._names: list[str] = []
        self._held: list[Timed] = []
        self._count = 0
        self._skip = cut.trim  # held samples before the next window

    def push(self, times: Floats, samples: Samples) -> Iterator[Block]:
        self._names, rows = list(samples), list(samples.values())
        yield from self._windows(
            self._resampler.push(times, np.vstack(rows) if rows[1:] else rows[0])
        )

    def close(self) -> Iterator[Block]:
        yield from self._windows(self._resampler.close())

    def _windows(self, runs: Iterable[Timed]) -> Iterator[Block]:
        cut = self.cut
        for run in runs:
            self._held.append(run)
            self._count += len(run[0])
            if self._count - self._skip - cut.trim < cut.length:
                continue
            times, values = (
                np.concatenate(parts, axis=-1) if parts[1:] else parts[0]
                for parts in zip(*self._held, strict=True)
            )
            views = _views(values[:, self._skip : self._count - cut.trim], cut)
            starts = times[self._skip :: cut.step][: len(views)]
            used = self._skip + len(views) * cut.step
            self._held, self._count = [(times[used:], values[:, used:])], len(times[used:])
            self._skip = max(0, used - len(times))
            yield Block(_by_name(self._names, views), starts, np.full(len(views), self.index))


def _by_name(names: Iterable[str], views: Floats) -> Windows:
    return {name: views[:, 3 * place : 3 * place + 3] for place, name in enumerate(names)}


def within(recordings: Recordings, segments: Sequence[Segment], cut: Cut) -> Iterator[Block]:
    """Windows that never leave their segment, at the working rate, in bounded memory."""
    for index, segment in enumerate(segments):
        most = max(segment.samples, (segment.duration + 1) * cut.rate + 1)
        if most < cut.length + 2 * cut.trim:
            continue
        windower = None
        for times, samples in recordings.pages(segment):
            windower = windower or Windower(cut, times, index)
            yield from windower.push(times, samples)
        if windower:
            yield from windower.close()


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
        clock = times + np.array([s.epoch for s in segments])[owner]
        order = np.lexsort((clock, place[owner]))[:-1]
        samples = np.hstack([np.vstack(list(each[1].values())) for each in loaded])[:, order]
        owners = sliding_window_view(owner[order], cut.length)[:: cut.step]
        votes = [(labels[owners] == label).sum(axis=1) for label in range(labels.max() + 1)]
        first = (labels[owners] == np.argmax(votes, axis=0)[:, None]).argmax(axis=1)
        starts = times[order][:: cut.step][: len(owners)]
        windows = _by_name(loaded[0][1], _views(samples, cut))
        yield Block(windows, starts, owners[np.arange(len(owners)), first])


def rebatch(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same windows in contiguous blocks of even size, whatever the segments' lengths."""
    held: list[Block] = []
    count = 0
    for block in blocks:
        length = next(iter(block.windows.values())).shape[-1]
        size, start = max(1, BLOCK_SAMPLES // length), 0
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
