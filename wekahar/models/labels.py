"""Labelled windows: as bouts, as totals, as a file, and against the data's own labels."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wekahar.csvs import write_csv
from wekahar.errors import DataError, OptionError, listing
from wekahar.files import staged_file
from wekahar.io import formats
from wekahar.learning.confusion import Confusion
from wekahar.models import summary, wear
from wekahar.models.decoder import NON_WEAR, UNKNOWN, Decoder
from wekahar.models.model import Model
from wekahar.models.stretches import Stretches
from wekahar.options import PathLike
from wekahar.signals.recordings import SIMULATED
from wekahar.signals.windows import Cut
from wekahar.text import match_key

COLUMNS = ["recording", "start", "end", "activity", "confidence"]
FOREIGN_SHARE = 0.5
_NOT_CSV = {
    *(formats.SUFFIXES.keys() - {".csv", ".txt", ".dat"}),
    *formats.NOT_READ,
    *(".zip", ".tar", ".gz", ".tgz", ".arff", ".html", ".htm", ".png", ".svg", ".pdf", ".wekahar"),
}


@dataclass(frozen=True, repr=False)
class Labels:
    """`windows` has a row for each window. Times are seconds since the recording's start.

    Beside COLUMNS it holds `subject`, `stretch` (of unbroken signal), `epoch` (the recording's
    start in seconds since 1970, if known), `zone` ("Z" for UTC), `time_of_day` (its start in
    seconds since midnight, if it has such times but no dates), `truth` (the data's own label at the
    centre), `unsmoothed`, `unfamiliarity`, `size` (of the signal, in m/s²) and `turned`.
    """

    windows: pd.DataFrame
    activities: tuple[str, ...]  # the model's
    simulated: bool = False
    paths: tuple[Path, ...] = ()
    scored: str = "activity"  # the column that it is fair to score
    timezone: str | None = None  # for hours and days, where the recordings' clock is UTC
    trained_on: tuple[str, ...] = ()  # recordings that the model has seen, if any is labelled

    @cached_property
    def bouts(self) -> pd.DataFrame:
        """Runs of one label. Where windows overlap, bouts meet in the middle of the overlap."""
        rows = self.windows
        follows = rows["stretch"] == rows["stretch"].shift()
        start = rows["start"].where(~follows, (rows["start"] + rows["end"].shift()) / 2).round(3)
        end = start.shift(-1).where(follows.shift(-1, fill_value=False), rows["end"])
        runs = (~follows | (rows["activity"] != rows["activity"].shift())).cumsum()
        how = dict.fromkeys([*COLUMNS, "subject", "epoch", "zone", "time_of_day"], "first")
        how |= {"end": "last", "confidence": "mean"}
        merged = rows.assign(start=start, end=end).groupby(runs.to_numpy()).agg(how)
        return merged.round({"confidence": 4}).reset_index(drop=True)

    @property
    def totals(self) -> pd.Series:
        """Seconds spent in each activity, longest first."""
        bouts = self.bouts
        seconds = (bouts["end"] - bouts["start"]).groupby(bouts["activity"], observed=True).sum()
        return seconds.round(3).sort_values(ascending=False)

    def summary(self, by: str = "day") -> pd.DataFrame:
        """Seconds in each activity, and of wear, for each recording and "hour" or "day"."""
        return summary.by_period(self.bouts, by, self.timezone)

    @property
    def confusion(self) -> Confusion | None:
        """Against the data's own labels, over the windows whose label the model knows."""
        known = self.windows[self.windows["truth"].isin(self.activities)]
        if known.empty:
            return None
        return Confusion.of(known["truth"], known[self.scored], self.activities)

    @property
    def other_labels(self) -> dict[str, int]:
        """The data's own labels that the model does not know, with their windows."""
        counts = self.windows["truth"].value_counts(sort=False)
        return {k: int(n) for k, n in counts.items() if n and k not in self.activities}

    @property
    def scores(self) -> dict[str, Any] | None:
        """`confusion` in figures. `overall_accuracy` counts the other labels' windows as wrong."""
        if (confusion := self.confusion) is None:
            return None
        found, others = confusion.to_dict(), self.other_labels
        labelled = found["windows"] + sum(others.values())
        overall = found["accuracy"] * found["windows"] / labelled
        return found | {
            "labelled_windows": labelled,
            "overall_accuracy": overall,
            "other_labels": others,
            "before_smoothing": self.scored == "unsmoothed",
            "trained_on": list(self.trained_on),
        }

    def remarks(self) -> list[str]:
        """What a user should hear of: devices turned back, and recordings too new or too known."""
        rows, found = self.windows, []
        for how, own in rows[rows["turned"] != ""].groupby("turned", observed=True):
            firsts = own.drop_duplicates("recording")
            where = (f"{r.recording} from {r.start:.0f} s" for r in firsts.itertuples())
            found.append(
                f"{listing(where, 3)}: the device was worn with {how}, and was turned back. "
                "--as-worn leaves it."
            )
        worn = rows[(rows["activity"] != NON_WEAR) & rows["unfamiliarity"].notna()]
        shares = (worn["activity"] == UNKNOWN).groupby(worn["recording"], sort=False).mean()
        if UNKNOWN not in self.activities and len(foreign := shares[shares > FOREIGN_SHARE]):
            found.append(
                f"most of {listing(foreign.index, 3)} is unlike anything that the model trained "
                "on. The device was probably worn elsewhere on the body."
            )
        if known := self.trained_on:
            found.append(f"the model trained on {listing(known, 3)}, so a score here flatters it.")
        return found

    def to_csv(self, path: PathLike, *, bouts: bool = False, clock: bool = False) -> None:
        """Write a row for each window, or with `bouts` for each bout.

        With `clock`, start and end are dates: in UTC if the recording gave a zone.
        """
        self._write(written(self.bouts if bouts else self.windows, clock), path)

    def summary_to_csv(self, path: PathLike, by: str = "day") -> None:
        """Write `summary(by)`."""
        self._write(self.summary(by), path)

    def _write(self, frame: pd.DataFrame, path: PathLike) -> None:
        with staged_file(path, self.paths) as scratch:
            check_csv_name(path)
            write_csv(frame, scratch)

    def __repr__(self) -> str:
        table = repr(self.bouts[COLUMNS])
        return f"{table}\n{SIMULATED}" if self.simulated else table

    def _repr_html_(self) -> str:
        table = self.bouts[COLUMNS].to_html(max_rows=40)
        return f"{table}<p>{SIMULATED if self.simulated else ''}</p>"


def check_csv_name(path: PathLike) -> None:
    """Refuse a name that promises another format."""
    if Path(path).suffix.lower() in _NOT_CSV:
        raise OptionError(f"{path} would hold CSV text. Give a name that ends in .csv.")


def written(rows: pd.DataFrame, clock: bool) -> pd.DataFrame:
    """The columns of a file of labels."""
    if not clock:
        return rows[COLUMNS]
    if len(names := rows.loc[rows["epoch"].isna(), "recording"].unique()):
        raise DataError(
            f"--clock needs dates, and found none in {listing(names, 3)}. Seconds or times of day "
            "are not enough: drop --clock. Dates such as 03/04/2026 need --date-order."
        )
    return rows.assign(start=_dates(rows, "start"), end=_dates(rows, "end"))[COLUMNS]


def _dates(frame: pd.DataFrame, column: str) -> pd.Series:
    stamps = np.round((frame["epoch"] + frame[column]).to_numpy() * 1000).astype("datetime64[ms]")
    return pd.Series(np.datetime_as_string(stamps), frame.index) + frame["zone"].astype(str)


def assemble(
    rows: pd.DataFrame, stretches: Stretches, cut: Cut, model: Model, decoder: Decoder
) -> Labels:
    """Add each window's clock and true label, and rows for signal that was stuck or invented."""
    segments, owners = stretches.segments, rows["stretch"].to_numpy()
    recordings, centres = stretches.recordings, (rows["start"] + rows["end"]).to_numpy() / 2
    spelt = {match_key(label): label for label in model.card.labels}
    names = [spelt.get(match_key(name), name) for name in recordings.activities]
    truth = np.array([*names, None])[stretches.codes(owners, centres, recordings.activities)]
    rows = rows.assign(
        epoch=np.array([s.epoch if s.dated else np.nan for s in segments])[owners],
        time_of_day=np.array([s.epoch if s.time_of_day else np.nan for s in segments])[owners],
        zone=np.array(["Z" if segment.utc else "" for segment in segments], object)[owners],
        truth=pd.Categorical(truth, list(dict.fromkeys([*model.card.labels, *names]))),
    )
    scored = "activity"
    if decoder.smooths and not stretches.continuous:  # Separate bouts would flatter any smoothing.
        scored = "unsmoothed"
    return Labels(
        _with_faults(rows, stretches, cut)[[*COLUMNS, *rows.columns.difference(COLUMNS)]],
        decoder.activities,
        model.card.simulated or recordings.origin.simulated,
        (*model.paths, *recordings.origin.paths),
        scored,
    )


def _with_faults(rows: pd.DataFrame, stretches: Stretches, cut: Cut) -> pd.DataFrame:
    """Add rows, as long as a window, for the signal that was left out.

    A sensor that is stuck or gives filler measures nobody, which is non-wear. One in idle sleep
    is only still: its activity is unknown, unless the stillness about it lasts long enough.
    """
    length, frames = cut.length / cut.rate, list[pd.DataFrame]()
    for fault in stretches.cuts():
        if fault.end - fault.start >= 1:
            starts = np.arange(fault.start, fault.end - 1e-3, length)
            about = {
                "recording": fault.recording,
                "subject": fault.subject,
                "start": starts.round(3),
                "end": np.minimum(starts + length, fault.end).round(3),
                "stretch": len(stretches.segments) + len(frames),
                "epoch": fault.epoch if fault.dated else np.nan,
                "time_of_day": fault.epoch if fault.time_of_day else np.nan,
                "zone": "Z" if fault.utc else "",
                "broken": fault.kind != "idle",
            }
            frames.append(pd.DataFrame(about))
    if not frames:
        return rows
    added = pd.concat(frames).assign(
        activity=UNKNOWN, unsmoothed=UNKNOWN, confidence=0.0, size=0.0, turned=""
    )
    rows = rows.assign(broken=False)
    added = added.reindex(columns=rows.columns).astype(rows.dtypes.drop("turned"))
    whole = pd.concat([rows, added], ignore_index=True)
    order = np.lexsort((whole["start"], pd.factorize(whole["recording"])[0]))
    whole = whole.iloc[order].reset_index(drop=True)
    off = whole.pop("broken").to_numpy(copy=True)
    off[~off] = _not_worn(whole[~off])
    whole.loc[off, ["activity", "unsmoothed"]] = NON_WEAR
    whole.loc[off, "confidence"] = 1.0
    return whole


def _not_worn(rows: pd.DataFrame) -> NDArray[np.bool_]:
    starts, ends, size = (rows[name].to_numpy() for name in ("start", "end", "size"))
    return wear.not_worn(pd.factorize(rows["recording"])[0], starts, ends, size)
