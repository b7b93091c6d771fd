"""Timestamps as they were logged, to stretches of steadily rising seconds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.signals import pace
from wekahar.signals.chunks import Chunk, joined
from wekahar.signals.notes import Log
from wekahar.signals.pace import GAP
from wekahar.signals.spool import Shelf

PAGE = 2**18  # samples that are mended together
RECENT = 1024  # samples before a page that help to judge it
LIVE_SECONDS = 8  # of a coarse or bursty clock that a live stream waits for


@dataclass(frozen=True)
class Part:
    """Unbroken samples, whose times are seconds since the recording began."""

    chunk: Chunk
    fresh: bool  # whether a gap or a restart comes before it
    epoch: float  # add it for the file's own time
    lap: int  # how often the clock has restarted


class Clock:
    """Mends one stream's times, a page at a time, however the stream is cut into chunks.

    `steady` times are known to rise. Run each iterator to its end before the next call.
    """

    def __init__(self, log: Log, source_rate: float | None = None, steady: bool = False) -> None:
        self.log, self.source_rate, self.steady = log, source_rate, steady
        self.waiting = 0  # samples held in memory
        self._held: list[Chunk | int] = []  # or their places on the shelf
        self._count = 0
        self._shelf = Shelf()
        self._backwards: bool | None = None
        self._origin = np.nan
        self._recent = np.empty(0)  # the last times that were let go, as logged
        self._shift, self._reached, self._lap = 0.0, -np.inf, 0

    def push(self, chunk: Chunk) -> Iterator[Part]:
        self._hold(chunk)
        if self._count < PAGE or self._backwards:
            return
        held = self._take()
        if self._backwards is None:
            self._backwards = _runs_backwards(held.times[:PAGE])
        while len(held) >= PAGE and not self._backwards:
            size = PAGE if self.steady else _seam(held.times[:PAGE])
            yield from self._mend(held[:size])
            held = held[size:]
        self._hold(held)

    def release(self) -> Iterator[Part]:
        """For a live stream: let go of all that later samples can no longer change."""
        if not self._count:
            return
        held = self._take()
        times = np.concatenate([self._recent, held.times])
        if np.count_nonzero(pace.hurried(times)) < 0.4 * len(times):
            size = len(held) if (np.diff(times[-6:]) > 0).all() else 0
        else:
            size = _seam(held.times) if np.ptp(held.times) > LIVE_SECONDS else 0
        if size:
            yield from self._mend(held[:size])
        self._hold(held[size:])

    def close(self) -> Iterator[Part]:
        if self._count and self._backwards is None:
            held = self._take()
            self._backwards = _runs_backwards(held.times)
            self._hold(held)
        if self._backwards:
            reverse, self._backwards = self._held[::-1], False
            self._held, self._count = [], 0
            self.log.repair(
                "the rows run newest first, and were reversed", self._chunk(reverse[-1]).lines[:1]
            )
            for each in reverse:
                yield from self.push(self._chunk(each)[::-1])
        if self._count:
            yield from self._mend(self._take())

    def shelve(self, shelf: Shelf) -> None:
        """Move the samples that wait out of memory."""
        self._shelf, self.waiting = shelf, 0
        self._held = [shelf.put(each) if isinstance(each, Chunk) else each for each in self._held]

    def _hold(self, chunk: Chunk) -> None:
        if len(chunk):
            self._held.append(chunk)
            self._count += len(chunk)
            self.waiting += len(chunk)

    def _chunk(self, held: Chunk | int) -> Chunk:
        chunk: Chunk = held if isinstance(held, Chunk) else self._shelf.get(held)
        return chunk

    def _take(self) -> Chunk:
        held, self._held, self._count, self.waiting = self._held, [], 0, 0
        return joined([self._chunk(each) for each in held])

    def _mend(self, page: Chunk) -> Iterator[Part]:
        """Split a page at gaps and restarts, and make time rise in each part."""
        if not len(self._recent):
            self._origin = float(page.times[0])
        past = (self._recent - self._origin).round(6)  # A short page is judged along with these.
        before = past[-1] if len(past) else np.nan
        self._recent = np.concatenate([self._recent, page.times[-RECENT:]])[-RECENT:]
        times = page.times - self._origin
        page = replace(page, times=times if self.steady else times.round(6, out=times))
        tick, period, bursts, coarse = 0.0, GAP, None, False
        if not self.steady:
            page = self._undoubled(page)
            seen = np.concatenate([past, page.times]) if len(past) else page.times
            if (bursts := pace.in_bursts(seen)) is not None:
                page, seen = replace(page, times=bursts[len(past) :]), bursts
            tick, period = pace.step(seen)
            coarse = bool(np.count_nonzero(seen[1:] == seen[:-1]) > (len(seen) - 1) / 4)
        steps = np.diff(page.times, prepend=before)
        useless = coarse and tick > GAP * 1.01
        if useless:
            period = self._given_period()
        gaps = np.flatnonzero(steps > max(GAP, 1.5 * tick if coarse else 0) + 1e-6)
        back = steps <= 0 if self.steady else steps < -min(GAP - 1e-6, 10 * period)
        restarts = np.flatnonzero(back)
        self.log.remark("the clock restarts", page.lines[restarts])
        self.log.remark(f"a gap of over {GAP:g} s", page.lines[gaps])
        breaks = {*gaps.tolist(), *restarts.tolist(), *([0] if np.isnan(before) else [])}
        for start, end in pairwise(sorted({0, len(page), *breaks})):
            part, fresh = page[start:end], start in breaks
            if useless:
                first = part.times[0] if fresh else self._reached - self._shift + period
                part = replace(part, times=first + np.arange(len(part)) * period)
            elif not self.steady and end - start > 1 and steps[start + 1 : end].min() <= 0:
                part = self._rising(part, period, coarse, bursts is not None, fresh)
            yield self._placed(part, fresh, period)

    def _undoubled(self, page: Chunk) -> Chunk:
        """Less the second of each pair, if records come in exact pairs: it is no coarse clock."""
        again = np.r_[False, page.times[1:] == page.times[:-1]]
        if len(page) < 4 or not 0.45 < np.count_nonzero(again) / len(page) <= 0.5:
            return page
        changes = np.r_[True, np.diff(next(iter(page.samples.values()))).any(axis=0)]
        if np.mean(changes != again) <= 0.98:
            return page
        self.log.skip("every record is written twice", page.lines[again])
        return page[~again]

    def _given_period(self) -> float:
        if not self.source_rate:
            raise DataError(
                f"{self.log.file} has a clock that ticks less than once a second, so its sampling "
                "rate is unknown. Pass --source-rate, such as --source-rate 50."
            )
        return 1 / self.source_rate

    def _rising(self, part: Chunk, period: float, coarse: bool, bursts: bool, fresh: bool) -> Chunk:
        """Mend small steps back (rows out of order, or jitter), then space out repeated times."""
        if len(late := part.lines[1:][np.diff(part.times) < 0]):
            order = np.argsort(part.times, kind="stable")
            if np.diff(part.times[order]).min() > period / 2:
                self.log.repair("out of order in time, and moved", late)
                part = part[order]
            else:
                self.log.repair("the clock jitters backwards; kept in the order written", late)
                part = replace(part, times=part.times[order])
        if len(repeats := part.lines[1:][np.diff(part.times) == 0]):
            fault = "arrived in a burst" if bursts else "repeats the time before it"
            self.log.repair(f"{fault}; spaced evenly", repeats)
            part = replace(part, times=_spread(part.times, period, coarse, fresh))
        return part

    def _placed(self, part: Chunk, fresh: bool, period: float) -> Part:
        """A part on the recording's own time, which runs on after a restart."""
        if self._reached == -np.inf:
            self._shift = -part.times[0]
        elif fresh and part.times[0] + self._shift <= self._reached:
            self._shift, self._lap = self._reached + GAP - part.times[0], self._lap + 1
        times = part.times + self._shift if self._shift else part.times
        if times[0] <= self._reached:  # It was mended apart from the page before.
            early = int(np.searchsorted(times, self._reached, "right"))
            limit = times[early] if early < len(times) else self._reached + min(period, GAP) / 2
            times[:early] = np.linspace(self._reached, limit, early + 2)[1:-1]
        self._reached = times[-1]
        return Part(replace(part, times=times), fresh, self._origin - self._shift, self._lap)


def _runs_backwards(times: Floats) -> bool:
    steps = np.diff(times)
    return bool(np.count_nonzero(steps < 0) > 2 * np.count_nonzero(steps > 0) + 2)


def _seam(times: Floats) -> int:
    """Where to end a page: at a long step near its end, which parts two ticks or two bursts."""
    low, high = len(times) * 3 // 4, len(times) * 15 // 16
    low = min(low, max(high - RECENT // 4, len(times) // 2))
    near = times[low : high + 1]
    clear = np.minimum.accumulate(near[::-1])[::-1][1:] - np.maximum.accumulate(near)[:-1]
    return low + 1 + int(clear.argmax()) if len(clear) else len(times)


def _spread(times: Floats, period: float, coarse: bool, fresh: bool) -> Floats:
    """Space out samples that share a timestamp. A coarse clock's first tick may be partial."""
    index = np.arange(len(times))
    anchors = index[np.diff(times, prepend=np.nan) != 0]
    if coarse and fresh and len(anchors) > 1:
        anchors = anchors[1:]
    known = times[anchors]
    if len(anchors) > 1:
        line, period = pace.line_fit(anchors, known)
        if coarse and np.abs(line - known).max() < 1.5 * period:
            known = line
    beyond = index - np.clip(index, anchors[0], anchors[-1])
    return np.asarray(np.interp(index, anchors, known) + beyond * period)
