"""Timestamps as they were logged, to stretches of steadily rising seconds."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.signals.notes import Log

TO_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
GAP = 1.0  # seconds
PLAUSIBLE_HZ = (0.9, 3300)
EPOCH_SECONDS = (9e8, 4.2e9)  # 1998 to 2103
BURST_SAMPLES = 128


def step(times: Floats) -> tuple[float, float]:
    """The clock's usual tick, and the mean time for each sample. They differ if it is coarse."""
    steps = np.abs(np.diff(times[:200_000]))
    moving = steps[steps > 0]
    if not len(moving):
        return np.inf, np.inf
    # Samples that arrive in bursts leave many tiny steps and a few long ones.
    usual, long = np.quantile(moving[:: len(moving) // 2000 | 1], [0.5, 0.95], method="lower")
    return float(usual), float(np.mean(steps[steps <= 1.5 * long]))


def in_bursts(times: Floats) -> Floats | None:
    """Each burst's first time for all its samples, if they were stamped as they arrived.

    Most steps are then far under the mean, in short runs. A change of rate gives long runs.
    """
    steps = np.abs(np.diff(times))
    unbroken = steps[steps <= 1.5 * GAP]
    hurried = steps < unbroken.sum() / max(len(unbroken), 1) / 5
    if np.count_nonzero(hurried) < 0.4 * len(steps) or not steps[hurried].any():
        return None
    firsts = np.flatnonzero(np.r_[True, ~hurried])
    sizes = np.diff(firsts, append=len(times))
    short = sizes <= BURST_SAMPLES
    if len(sizes) < 6 or (sizes[short] - 1).sum() < 0.4 * len(steps):
        return None
    return np.where(np.repeat(short, sizes), np.repeat(times[firsts], sizes), times)


def wanders(ticks: Floats) -> bool:
    """Whether the values go down about as often as up, as a signal's do."""
    steps = np.diff(ticks[:10_000])
    falls, rises = np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)
    return bool(min(falls, rises) > max(5, 0.6 * max(falls, rises)))


def is_epoch(seconds: float) -> bool:
    return EPOCH_SECONDS[0] < seconds < EPOCH_SECONDS[1]


def unit(ticks: Floats, stated: str | None, given: str | None, name: str) -> str | None:
    """The header's unit, else the option's, else the only one that gives a plausible rate."""
    if given and not stated:
        return given
    ticks = ticks[np.isfinite(ticks)]
    ticks = ticks[ticks > 0] if np.count_nonzero(ticks > 0) > 2 else ticks
    period, (low, high) = step(ticks)[1], PLAUSIBLE_HZ
    rates = {unit: 1 / (period * scale) for unit, scale in TO_SECONDS.items()}
    for unit, scale in TO_SECONDS.items():
        if (bursts := in_bursts(ticks[:2000] * scale)) is not None:
            rates[unit] = 1 / step(bursts)[1]
    fits = [unit for unit, rate in rates.items() if low <= rate <= high and unit != "min"]
    if stated and fits and not low / 2 < rates[stated] < 3 * high:
        if given:
            return given
        raise DataError(
            f"{name} says that its time is in {stated}, which gives {rates[stated]:.3g} Hz. "
            f"If it is in {fits[0]}, pass --time-unit {fits[0]}."
        )
    if len(fits) > 1:
        fits = [unit for unit in fits if is_epoch(ticks[0] * TO_SECONDS[unit])]
    return stated or given or (fits[0] if len(fits) == 1 else None)


def line_fit(index: Any, times: Floats) -> tuple[Floats, float]:
    """The straight clock nearest to `times`, as its values at `index`, and its period."""
    centred = index - index.sum() / len(index)
    period = float((centred * (times - times[0])).sum() / (centred * centred).sum())
    return times.sum() / len(index) + period * centred, period


def jitter_allowance(period: float) -> float:
    return max(2 * period, 0.05)


def rate(times: Floats) -> float:
    """Samples over duration. A steady clock's duration is fitted, so that jitter cancels."""
    if len(times) < 2:
        return np.nan
    stride = len(times) // 1000 + 1
    line, period = line_fit(np.arange(0, len(times), stride, dtype=float), times[::stride])
    if np.abs(line - times[::stride]).max() > jitter_allowance(period):
        period = (times[-1] - times[0]) / (len(times) - 1)
    return 1 / period


def _spread(times: Floats, period: float, coarse: bool) -> Floats:
    """Space out samples that share a timestamp. A coarse clock's first tick may be partial."""
    index = np.arange(len(times))
    anchors = index[np.diff(times, prepend=np.nan) != 0]
    if coarse and len(anchors) > 1:
        anchors = anchors[1:]
    known = times[anchors]
    if len(anchors) > 1:
        line, period = line_fit(anchors, known)
        if coarse and np.abs(line - known).max() < 1.5 * period:
            known = line
    beyond = index - np.clip(index, anchors[0], anchors[-1])
    return np.asarray(np.interp(index, anchors, known) + beyond * period)


def _sort(rows: Floats, period: float, log: Log) -> None:
    """Mend small steps back: rows that arrived out of order, or else jitter in the clock."""
    order = np.argsort(rows[0], kind="stable")
    times = rows[0][order]
    late = rows[-1][1:][np.diff(rows[0]) < 0]
    if np.diff(times).min() > period / 2:
        log.repair("out of order in time, and moved", late)
        rows[:] = rows[:, order]
    else:
        log.repair("the clock jitters backwards; kept in the order written", late)
        rows[0] = times


def stretches(rows: Floats, name: str, source_rate: float | None, log: Log) -> Iterator[Floats]:
    """Split rows (seconds first, line last) at gaps and restarts, and make time rise in each."""
    steps = np.diff(rows[0])
    if np.count_nonzero(steps < 0) > 2 * np.count_nonzero(steps > 0) + 2:
        log.repair("the rows run newest first, and were reversed", rows[-1][:1])
        rows, steps = rows[:, ::-1], -steps[::-1]
    if (bursts := in_bursts(rows[0])) is not None:
        rows[0], steps = bursts, np.diff(bursts)
    tick, period = step(rows[0])
    coarse = bool(np.count_nonzero(steps == 0) > len(steps) / 4)
    useless = coarse and tick > GAP * 1.01
    if useless:
        if not source_rate:
            raise DataError(
                f"{name} has a clock that ticks less than once a second, so its sampling rate is "
                "unknown. Pass --source-rate, such as --source-rate 50."
            )
        period = 1 / source_rate
    longest = max(GAP, 1.5 * tick if coarse else 0) + 1e-6
    restarts = steps < -min(GAP - 1e-6, 10 * period)
    edges = [0, *(np.flatnonzero((steps > longest) | restarts) + 1), rows.shape[1]]
    log.remark("the clock restarts", rows[-1][1:][restarts])
    log.remark(f"a gap of over {GAP:g} s", rows[-1][1:][steps > longest])
    for start, end in pairwise(edges):
        part = rows[:, start:end]
        if useless:
            part[0] = part[0, 0] + np.arange(end - start) * period
        elif end - start > 1 and steps[start : end - 1].min() <= 0:
            if steps[start : end - 1].min() < 0:
                _sort(part, period, log)
            repeats = part[-1][1:][np.diff(part[0]) == 0]
            if len(repeats):
                fault = "repeats the time before it" if bursts is None else "arrived in a burst"
                log.repair(f"{fault}; spaced evenly", repeats)
                part[0] = _spread(part[0], period, coarse)
        yield part
