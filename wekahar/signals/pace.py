"""What a run of timestamps tells: its unit, its rate, its bursts and its holes."""

from typing import Any

import numpy as np

from wekahar.errors import DataError
from wekahar.header import Floats

TO_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "days": 86_400.0}
GAP = 1.0  # seconds
PLAUSIBLE_HZ = (0.9, 3300)
EPOCH_SECONDS = (9e8, 4.2e9)  # 1998 to 2103
SHEET_DAYS = (36_000, 74_000)  # the same years, as a spreadsheet counts days
SHEET_1970 = 25_569
BURST_SAMPLES = 128
SLOWER_RUN = 20  # long steps in a row that are a slower rate, and no holes


def step(times: Floats) -> tuple[float, float]:
    """The clock's usual tick, and the mean time for each sample. They differ if it is coarse."""
    steps = np.abs(np.diff(times[:200_000]))
    moving = steps[steps > 0]
    if not len(moving):
        return np.inf, np.inf
    # Samples that arrive in bursts leave many tiny steps and a few long ones.
    usual, long = np.quantile(moving[:: len(moving) // 2000 | 1], [0.5, 0.95], method="lower")
    return float(usual), float(np.mean(steps[steps <= 1.5 * long]))


def hurried(times: Floats) -> Any:
    """Which steps are far under the mean step."""
    steps = np.abs(np.diff(times))
    unbroken = steps[steps <= 1.5 * GAP]
    return steps < unbroken.sum() / max(len(unbroken), 1) / 5


def in_bursts(times: Floats) -> Floats | None:
    """Each burst's first time for all its samples, if they were stamped as they arrived.

    Most steps are then far under the mean, in short runs. A change of rate gives long runs.
    """
    quick = hurried(times)
    if np.count_nonzero(quick) < 0.4 * len(quick) or not np.diff(times)[quick].any():
        return None
    firsts = np.flatnonzero(np.r_[True, ~quick])
    sizes = np.diff(firsts, append=len(times))
    short = sizes <= BURST_SAMPLES
    if len(sizes) < 6 or (sizes[short] - 1).sum() < 0.4 * len(quick):
        return None
    return np.where(np.repeat(short, sizes), np.repeat(times[firsts], sizes), times)


def wanders(ticks: Floats) -> bool:
    """Whether the values go down about as often as up, as a signal's do."""
    steps = np.diff(ticks[:10_000])
    falls, rises = np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)
    return bool(min(falls, rises) > max(5, 0.6 * max(falls, rises)))


def is_epoch(seconds: float) -> bool:
    return EPOCH_SECONDS[0] < seconds < EPOCH_SECONDS[1]


def is_sheet_date(days: float) -> bool:
    return SHEET_DAYS[0] < days < SHEET_DAYS[1]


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


def measure(times: Floats) -> tuple[float, int]:
    """The rate of rising times, and how many samples were lost in holes.

    A steady clock is fitted by a line, so that jitter cancels. Holes do not lower the rate.
    """
    if len(times) < 2:
        return np.nan, 0
    stride = len(times) // 1000 + 1
    line, period = line_fit(np.arange(0, len(times), stride, dtype=float), times[::stride])
    straight = np.abs(line - times[::stride]).max() <= jitter_allowance(period)
    steps = np.diff(times[:500])
    lost = 0 if straight and steps.max() < 2.5 * steps.min() else _lost(np.diff(times))
    if lost or not straight:
        period = (times[-1] - times[0]) / (len(times) - 1 + lost)
    return float(1 / period), lost


def _lost(steps: Floats) -> int:
    """Samples missing from an even clock. Jitter and changes of rate give none."""
    ratios = steps / np.quantile(steps[:: len(steps) // 5000 | 1], 0.25, method="lower")
    even, long = np.abs(ratios - 1) < 0.3, ratios > 1.75
    if len(steps) < 8 or np.count_nonzero(~even & ~long) > 0.05 * len(steps):
        return 0
    if np.diff(np.flatnonzero(np.r_[True, ~long, True])).max() > SLOWER_RUN:
        return 0
    period = steps[even].mean()
    return max(0, round(float(steps[~even].sum() / period)) - int(np.count_nonzero(~even)))
