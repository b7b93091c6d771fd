"""Windows from samples as they arrive, by the same clock, resampler and windower as a file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from wekahar.errors import DataError, listing
from wekahar.header import Floats
from wekahar.signals import quality
from wekahar.signals.chunks import Chunk, joined
from wekahar.signals.clock import Clock, Part
from wekahar.signals.notes import Log
from wekahar.signals.sensors import Samples, Sensor
from wekahar.signals.windows import Block, Cut, Windower

OPENING_SECONDS = 5  # at most, from which a stretch's own rate is judged


class Live:
    """Push samples in SI units, and get the windows that they complete.

    A block's `segments` count the unbroken stretches from 0, and its `starts` are seconds since
    the first sample. Samples that are not finite are skipped. So are rows of 0, 0, 0 from an
    accelerometer with `gravity`, which end a stretch.
    """

    def __init__(
        self,
        cut: Cut,
        sensors: Sequence[str] = ("acc",),
        gravity: bool = True,
        source_rate: float | None = None,
    ) -> None:
        self.cut, self.sensors = cut, tuple(sensors)
        self.epoch = np.nan  # add it to the newest stretch's times for the stream's own clock
        self._filled = [name for name in sensors if gravity and Sensor.named(name).kind == "acc"]
        self._clock = Clock(Log("the stream", most=0), source_rate)
        self._first: float | None = None  # the first time pushed, until a window has passed
        self._started = False
        self._pushed = 0
        self._opening: list[Chunk] = []
        self._windower: Windower | None = None
        self._stretch = 0

    def push(self, times: Floats, samples: Samples) -> list[Block]:
        """Take times (n,) in seconds, and each sensor's samples (3, n)."""
        chunk = self._checked(times, samples)
        parts = list(self._clock.push(chunk))
        if len(chunk) and not self._started:  # Bursts show only over some time.
            self._first = chunk.times[0] if self._first is None else self._first
            self._pushed += len(chunk)
            self._started = self._enough(self._pushed, chunk.times[-1] - self._first)
        if self._started:
            parts += self._clock.release()
        return list(self._blocks(parts))

    def close(self) -> list[Block]:
        """The windows that were waiting for later samples."""
        return [*self._blocks(self._clock.close()), *self._end()]

    def _checked(self, times: Floats, samples: Samples) -> Chunk:
        if missing := [name for name in self.sensors if name not in samples]:
            raise DataError(f"the samples lack {listing(missing)}. They have {listing(samples)}.")
        times = np.array(times, float, ndmin=1)
        own = {name: np.array(samples[name], float) for name in self.sensors}
        for name, values in own.items():
            if values.shape != (3, len(times)):
                raise DataError(
                    f"{name} has the shape {values.shape}. For {len(times)} times it must be "
                    f"(3, {len(times)})."
                )
        usable = np.isfinite(np.vstack([times, *own.values()])).all(axis=0)
        return Chunk(times, own, np.zeros(len(times), np.int64))[usable]

    def _enough(self, count: int, seconds: float) -> bool:
        """Whether this much could hold a first window, or tells a rate well."""
        window = (self.cut.length - 1) / self.cut.rate
        return count >= self.cut.length or seconds >= min(window * 1.05, OPENING_SECONDS)

    def _blocks(self, parts: Iterable[Part]) -> Iterator[Block]:
        for part in parts:
            if part.fresh:
                yield from self._end()
            self.epoch, filler = part.epoch, np.zeros(len(part.chunk), bool)
            for name in self._filled:
                filler |= ~part.chunk.samples[name].any(axis=0)
            edges = np.unique([0, *np.concatenate(quality.spans(filler)), len(filler)])
            for start, stop in pairwise(edges):
                yield from self._end() if filler[start] else self._feed(part.chunk[start:stop])

    def _feed(self, chunk: Chunk) -> Iterator[Block]:
        if self._windower:
            yield from self._windower.push(chunk.times, chunk.samples)
            return
        self._opening = [joined([*self._opening, chunk])]
        times = self._opening[0].times
        if self._enough(len(times), times[-1] - times[0]):
            yield from self._begin()

    def _begin(self) -> Iterator[Block]:
        held = self._opening.pop()
        times = held.times[: self.cut.length]
        opening = times[: np.searchsorted(times, times[0] + OPENING_SECONDS) + 1]
        self._windower = Windower(self.cut, opening, self._stretch)
        yield from self._windower.push(held.times, held.samples)

    def _end(self) -> Iterator[Block]:
        if self._opening:
            yield from self._begin()
        if self._windower:
            yield from self._windower.close()
            self._windower, self._stretch = None, self._stretch + 1
