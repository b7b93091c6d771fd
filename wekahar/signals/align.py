"""Sensors that were worn together, brought onto one clock."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from wekahar.header import Floats
from wekahar.signals import resample
from wekahar.signals.pace import GAP
from wekahar.signals.segments import Segment, Stretch, cut_by, stretches
from wekahar.signals.sensors import Samples
from wekahar.signals.spool import Spool

SAME_TIME = 1e-5  # seconds
LONGEST_WAIT = 20_000  # samples of a live sensor, for another that has fallen silent
FASTER = 1.25  # A sensor this much faster than the clock is filtered first.


def _span(segment: Segment) -> tuple[float, float]:
    """The time that a segment covers on its file's clock. Each end stands for one period."""
    period = 1 / segment.rate if segment.samples > 1 else 0
    return segment.clock - period - SAME_TIME, segment.clock + segment.duration + period + SAME_TIME


def _activities(stretch: Stretch) -> set[str]:
    return {segment.activity for segment in stretch.labels} - {""}


def together(
    lead: Sequence[Segment], other: Sequence[Segment]
) -> Iterator[tuple[Stretch, list[Segment]]]:
    """Each stretch of one sensor, with those of another that were recorded at the same time.

    They are of one subject and one take. Files whose names do not pair them go together if their
    clocks are dated, or if they show the same activity.
    """
    takes = {(segment.subject, segment.take) for segment in lead}
    groups: dict[tuple[str, str | None], list[Stretch]] = defaultdict(list)
    for stretch in stretches(other):
        subject, take = stretch.whole.subject, stretch.whole.take
        groups[subject, take if (subject, take) in takes else None].append(stretch)
    spans = {
        key: np.array([(s.whole.clock, s.whole.clock + s.whole.duration) for s in group]).T
        for key, group in groups.items()
    }
    for stretch in stretches(lead):
        whole, found = stretch.whole, []
        paired = (whole.subject, whole.take) in groups
        if (key := (whole.subject, whole.take if paired else None)) in groups:
            starts, ends = spans[key]
            meets = (starts <= whole.clock + whole.duration) & (ends >= whole.clock)
            found = [groups[key][index] for index in np.flatnonzero(meets)]
        yield stretch, _best(stretch, found, paired)


def _best(lead: Stretch, found: list[Stretch], paired: bool) -> list[Segment]:
    """Where clocks restart, several stretches show the same times. Keep the likeliest of each."""
    activities, kept = _activities(lead), list[Segment]()
    for stretch in sorted(found, key=lambda each: each.whole.lap != lead.whole.lap):
        own, whole = _activities(stretch), stretch.whole
        dated = whole.dated and lead.whole.dated
        if not (activities & own or ((paired or dated) and not (activities and own))):
            continue
        end = whole.clock + whole.duration
        if not any(k.clock < end and whole.clock < k.clock + k.duration for k in kept):
            kept.append(whole)
    return sorted(kept, key=lambda whole: whole.clock)


def aligned(spool: Spool, lead: Sequence[Segment], other: Sequence[Segment]) -> list[Segment]:
    """The parts of the lead's segments that the other sensor covers, with it beside them."""
    result = []
    for stretch, partners in together(lead, other):
        reached = -np.inf
        for partner in partners:
            low, high = np.subtract(_span(partner), stretch.whole.epoch)
            low, reached, joined = max(low, reached), high, False
            for segment in stretch.labels:
                if segment.start >= high or segment.start + segment.duration < low:
                    continue
                pieces = spool.cut(segment.pieces, *spool.places(segment.pieces, [low, high]))
                if pieces:
                    part = segment if pieces == segment.pieces else segment.over(pieces)
                    result.append(replace(part, joined=joined, beside=(*part.beside, partner)))
                    joined = True
    return result


def sampled(spool: Spool, other: Segment, lead: Segment, times: Floats) -> Floats:
    """Another sensor's values, of shape (3, n), at these times of the lead's recording."""
    if not len(times):
        return np.empty((3, 0))
    times = times + (lead.epoch - other.epoch)
    ratio = other.rate / lead.rate if lead.samples > 1 and other.samples > 1 else 1
    reach = int(np.ceil(resample.FILTER_REACH * ratio)) if ratio > FASTER else 0
    margin = reach + resample.SPLINE_REACH
    first, last = (bisect_left(other.pieces, t, key=lambda p: p.last) for t in times[[0, -1]])
    near = replace(other, pieces=other.pieces[max(first - margin, 0) : last + margin + 1])
    low, high = spool.places(near.pieces, times[[0, -1]] - SAME_TIME)
    start = max(low - margin, 0)
    rows = near.rows(spool, start, high + margin + 1)
    own = rows[:, low - start :][:, : len(times)]
    if not reach and own.shape[1] == len(times) and np.abs(own[0] - times).max() <= SAME_TIME:
        return own[1:]
    if rows.shape[1] < 2:
        return np.repeat(rows[1:], len(times), axis=1)
    values = resample.low_pass(rows[1:], ratio, reach) if reach else rows[1:]
    return resample.interpolated(rows[0], values, np.clip(times, rows[0, 0], rows[0, -1]))


def labelled(spool: Spool, own: Sequence[Segment], other: Sequence[Segment]) -> list[Segment]:
    """Unlabelled segments, cut by the labels of another sensor that was worn with them."""
    labels = {stretch.whole.pieces[0]: stretch.labels for stretch in stretches(other)}
    result = []
    for stretch, partners in together(own, other):
        whole = stretch.whole
        found = [each for partner in partners for each in labels[partner.pieces[0]]]
        spans = [(each.clock - whole.epoch, _span(each)[1] - whole.epoch) for each in found]
        places = spool.places(whole.pieces, np.reshape(spans, (-1, 2)) - 2 * SAME_TIME)
        intervals = zip(*places.T.tolist(), [each.activity for each in found], strict=True)
        result += cut_by(spool, whole, intervals)
    return result


class Joiner:
    """Brings live sensors onto the first one's clock. Those that share it need no waiting."""

    def __init__(self, names: Sequence[str]) -> None:
        self._rows = {name: np.empty((4, 0)) for name in names}

    def push(self, name: str, times: Floats, values: Floats) -> None:
        if name in self._rows:
            self._rows[name] = np.hstack([self._rows[name], np.vstack([times, values])])

    def pull(self, final: bool = False) -> tuple[Floats, Samples]:
        """The first sensor's times that every other has passed, and all their samples then."""
        (first, lead), *others = self._rows.items()
        count = min([lead.shape[1], *(_passed(lead[0], rows[0], final) for _, rows in others)])
        count = max(count, lead.shape[1] - LONGEST_WAIT)
        times, found = lead[0, :count], {first: lead[1:, :count]}
        self._rows[first] = lead[:, count:]
        for name, rows in others:
            found[name] = _at(rows, times)
            used = int(np.searchsorted(rows[0], times[-1])) if count else 0
            start = max(used - resample.SPLINE_REACH, rows.shape[1] - LONGEST_WAIT, 0)
            restarts = np.flatnonzero(np.diff(rows[0]) < -GAP) + 1
            self._rows[name] = rows[:, max([start, *restarts]) :]
        return times, found


def _passed(lead: Floats, other: Floats, final: bool) -> int:
    """How many of the lead's times the other sensor's later samples have no bearing on."""
    if final or (len(lead) and len(other) and lead[-1] == other[-1]):
        return len(lead)
    if len(other) <= resample.SPLINE_REACH:
        return 0
    shared = len(lead) and lead[0] in other and np.isin(lead[lead <= other[-1]], other).all()
    return int(np.searchsorted(lead, other[-1 if shared else -resample.SPLINE_REACH], "right"))


def _at(rows: Floats, times: Floats) -> Floats:
    """A sensor's values at these times. They are NaN where it was not recording."""
    own = rows[:, max(rows.shape[1] - len(times), 0) :]
    if np.array_equal(own[0], times):
        return own[1:]
    rows = rows[:, np.unique(rows[0], return_index=True)[1]]
    if rows.shape[1] < 2 or not len(times):
        return np.full((3, len(times)), np.nan)
    values = resample.interpolated(rows[0], rows[1:], np.clip(times, rows[0, 0], rows[0, -1]))
    period = float(np.median(np.diff(rows[0])))
    edges = np.r_[rows[0, 0] - period, rows[0], rows[0, -1] + period]
    after = np.clip(np.searchsorted(edges, times), 1, len(edges) - 1)
    apart = (np.diff(edges)[after - 1] > GAP) | (times < edges[0]) | (times > edges[-1])
    return np.where(apart, np.nan, values)
