"""One sensor's stream of one recording, from chunks to segments in the spool."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wekahar.header import Floats, Ints
from wekahar.signals import quality
from wekahar.signals.chunks import Chunk
from wekahar.signals.clock import Clock, Part
from wekahar.signals.segments import Segment
from wekahar.signals.spool import Piece, Spool

LOOKS = 20  # at most, at the steady part of each page


@dataclass
class _Run:
    """An unbroken run, whose first sample is number `first` of its track."""

    first: int
    epoch: float
    lap: int
    pieces: list[Piece]


class Track:
    """Takes chunks of one sensor. It also keeps what tells their units and faults."""

    def __init__(self, clock: Clock, spool: Spool) -> None:
        self.clock, self.spool = clock, spool
        self.screen = quality.Screen()
        self.count = 0
        self.peak = 0.0  # a size that the values often reach
        self.whole_numbers = True
        self._means: list[tuple[Floats, Floats]] = [(np.empty((3, 0)), np.empty((3, 0)))]
        self._held = 0  # samples that are zeros or long repeats
        self._longest = 0.0  # seconds in a row of the others
        self._runs: list[_Run] = []
        self._changes: list[tuple[int, int]] = []  # each label's first sample, and its code
        self._lines: list[tuple[Ints, Ints]] = []  # samples and lines, where lines skip

    def push(self, chunk: Chunk) -> None:
        self._store(self.clock.push(chunk))

    def close(self) -> None:
        self._store(self.clock.close())

    def _store(self, parts: Iterable[Part]) -> None:
        for part in parts:
            chunk = part.chunk
            [values] = chunk.samples.values()
            if part.fresh:
                self.screen.gap()
                self._runs.append(_Run(self.count, part.epoch, part.lap, []))
            piece = self.spool.put([chunk.times, *values])
            self._runs[-1].pieces.append(piece)
            self._look(chunk.times, values, self.screen.push(chunk.times, values), piece.rate)
            if chunk.labels is not None:
                last = self._changes[-1][1] if self._changes else -1
                places = np.flatnonzero(chunk.labels != np.append(last, chunk.labels[:-1]))
                codes = chunk.labels[places].tolist()
                self._changes += zip((self.count + places).tolist(), codes, strict=True)
            places = np.append(np.arange(0, len(chunk), len(chunk) // 64 + 1), len(chunk) - 1)
            self._lines.append((self.count + places, chunk.lines[places]))
            self.count += len(chunk)

    def _look(self, times: Floats, values: Floats, held: quality.Mask, rate: float) -> None:
        some = np.abs(values[:, :: values.shape[1] // 100 + 1].astype(float)).ravel()
        self.peak = max(self.peak, float(np.sort(some)[len(some) * 98 // 100]))
        self.whole_numbers = self.whole_numbers and not (some % 1).any()
        longest = times[-1] - times[0]
        if held.any():  # Filler and a stuck value say nothing of gravity.
            starts, stops = quality.spans(~held)
            longest, values = (times[stops - 1] - times[starts]).max(initial=0), values[:, ~held]
        self._held += len(times) - values.shape[1]
        self._longest = max(self._longest, longest)
        if values.size:
            self._average(values, rate)

    def _average(self, values: Floats, rate: float) -> None:
        """Movement averages out of a second's mean, and gravity does not."""
        size = max(1, round(np.nan_to_num(rate)))
        span = min(4 * size, values.shape[1])
        count, seconds = values.shape[1] // span, max(1, span // size)
        spans = values[:, : count * span].reshape(3, count, span)[:, :: count // LOOKS + 1]
        size = span // seconds
        short = spans[:, :, : seconds * size].reshape(3, -1, seconds, size) @ np.full(
            size, 1 / size
        )
        self._means.append((short.reshape(3, -1), short.sum(axis=2) / seconds))

    @property
    def lifeless(self) -> bool:
        """Whether it is mostly zeros or long repeats, with no window's worth between them."""
        return self._held > self.count / 2 and self._longest < quality.IDLE_SECONDS

    @property
    def means(self) -> tuple[Floats, Floats]:
        """Mean vectors (3, n) of some single seconds, and of some spans of four."""
        short, long = map(np.hstack, zip(*self._means, strict=True))
        return short, long

    @property
    def labels(self) -> list[tuple[int, int, int]]:
        """The first sample, the end and the code of each run of one label."""
        stops = [*(start for start, _ in self._changes[1:]), self.count]
        return [(s, stop, code) for (s, code), stop in zip(self._changes, stops, strict=False)]

    def lines(self, start: int, stop: int) -> Ints:
        """The lines of a range of samples. They are exact where the lines run evenly."""
        if len(self._lines) > 1:
            places, lines = map(np.concatenate, zip(*self._lines, strict=True))
            self._lines = [(places, lines)]
        return np.interp(np.arange(start, stop), *self._lines[0]).round().astype(np.int64)

    def stretches(
        self, like: Segment, without: Sequence[quality.Run] = ()
    ) -> list[tuple[int, Segment]]:
        """Each unbroken stretch, less some runs, after the number of its first sample."""
        found, holes = [], [(run.first, run.first + run.samples) for run in reversed(without)]
        for run in self._runs:
            whole = replace(like, clock=like.clock + run.epoch, lap=run.lap)
            start, end = run.first, run.first + sum(piece.size for piece in run.pieces)
            while start < end:
                stop, resume = holes.pop() if holes and holes[-1][0] < end else (end, end)
                if start < stop:
                    pieces = self.spool.cut(run.pieces, start - run.first, stop - run.first)
                    found.append((start, whole.over(pieces)))
                start = resume
        return found
