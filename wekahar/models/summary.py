"""Time in each activity, hour by hour or day by day."""

import numpy as np
import pandas as pd

from wekahar.errors import listing, notice, unknown
from wekahar.header import Floats
from wekahar.io import zones
from wekahar.models.decoder import NON_WEAR
from wekahar.text import distinct

PERIODS = {"hour": 3600, "day": 86_400}


def check_period(by: str) -> None:
    if by not in PERIODS:
        raise unknown("--by", by, PERIODS)


def periods(bouts: pd.DataFrame, by: str, timezone: str | None) -> tuple[Floats, list[str]]:
    """The edges of the hours or days that one recording's bouts touch, on its own time, and names.

    With no dates or times of day, they count from its start. A day may have 23 or 25 hours.
    """
    epoch, utc = bouts["epoch"].iloc[0], bouts["zone"].iloc[0] == "Z"
    first, last = bouts["start"].min(), bouts["end"].max()
    if np.isnan(epoch):
        return _undated_periods(first, last, by, bouts["time_of_day"].iloc[0])
    # Every zone's hours and days begin on a quarter of an hour of UTC.
    grid = np.arange((epoch + first) // 900 - 104, (epoch + last) // 900 + 105) * 900
    stamps = pd.to_datetime(grid, unit="s", utc=utc)
    if utc and timezone:
        stamps = stamps.tz_convert(zones.named(timezone))
    names = np.array(stamps.strftime("%Y-%m-%d" if by == "day" else "%Y-%m-%dT%H:00%z"))
    begins = np.flatnonzero(names[1:] != names[:-1]) + 1
    edges = grid[begins] - epoch
    low, high = np.searchsorted(edges, first + 1e-3) - 1, np.searchsorted(edges, last - 1e-3)
    zone = " UTC" if utc and not timezone and by == "day" else ""
    return edges[low : high + 1], [name + zone for name in names[begins[low:high]]]


def _undated_periods(first: float, last: float, by: str, clock: float) -> tuple[Floats, list[str]]:
    """`clock` is the time of day at the recording's start, or NaN."""
    size, ahead = PERIODS[by], np.nan_to_num(clock)
    numbers = np.arange((first + ahead) // size, np.ceil((last + ahead) / size) + 1).astype(int)
    if by == "hour" and not np.isnan(clock):
        names = [f"day {hour // 24 + 1} {hour % 24:02}:00" for hour in numbers[:-1]]
    else:
        names = [f"{by} {number + 1}" for number in numbers[:-1]]
    return numbers * float(size) - ahead, names


def by_period(bouts: pd.DataFrame, by: str, timezone: str | None) -> pd.DataFrame:
    """A row for each recording and period. `wear` is all its labelled seconds but `non-wear`."""
    check_period(by)
    _notice_clocks(bouts, by, timezone)
    labels, frames = list(bouts["activity"].cat.categories), []
    for recording, own in bouts.groupby("recording", sort=False):
        edges, names = periods(own, by, timezone)
        seconds = np.column_stack([seconds_in(own[own["activity"] == a], edges) for a in labels])
        wear = np.delete(seconds, labels.index(NON_WEAR), axis=1).sum(axis=1)
        about = {"recording": recording, "subject": own["subject"].iloc[0], by: names}
        frame = pd.DataFrame(about | {"wear": wear.round(3)})
        frames.append(pd.concat([frame, pd.DataFrame(seconds.round(3))], axis=1))
    columns = distinct(["recording", "subject", by, "wear", *labels])
    return pd.concat(frames, ignore_index=True).set_axis(columns, axis=1)


def unclocked(bouts: pd.DataFrame) -> list[str]:
    """The recordings among these bouts that have neither dates nor times of day."""
    lacking = bouts["epoch"].isna() & bouts["time_of_day"].isna()
    return list(bouts.loc[lacking, "recording"].unique())


def _notice_clocks(bouts: pd.DataFrame, by: str, timezone: str | None) -> None:
    """Say where the periods are not those of the wearer's clock."""
    if names := unclocked(bouts):
        notice(f"with no clock, the {by}s of {listing(names, 3)} count from the first sample.")
    in_utc = bouts.loc[bouts["epoch"].notna() & (bouts["zone"] == "Z"), "recording"].unique()
    if len(in_utc) and not timezone:
        notice(
            f"the {by}s of {listing(in_utc, 3)} are in UTC. Pass --timezone, such as "
            "--timezone Europe/Oslo, for local ones."
        )


def seconds_in(bouts: pd.DataFrame, edges: Floats) -> Floats:
    """How much of these bouts lies between each edge and the next."""
    if bouts.empty:
        return np.zeros(len(edges) - 1)
    times = bouts[["start", "end"]].to_numpy()
    lengths = np.diff(times).ravel()
    elapsed = np.column_stack([lengths.cumsum() - lengths, lengths.cumsum()])
    return np.asarray(np.diff(np.interp(edges, times.ravel(), elapsed.ravel())))
