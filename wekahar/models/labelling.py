"""Labels for new recordings, from a saved model."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from threading import get_ident
from typing import Any

import numpy as np
import pandas as pd

from wekahar.data import Data, read
from wekahar.errors import DataError, OptionError, notice
from wekahar.features.extract import describe, notice_unused
from wekahar.features.table import FeatureTable, describe_rows
from wekahar.files import check_ours, staged_file, write_csv
from wekahar.header import Floats, Ints
from wekahar.learning import metrics
from wekahar.learning.learners import DEFAULT
from wekahar.models.model import Model, load_model
from wekahar.options import PathLike
from wekahar.signals import windows
from wekahar.signals.recordings import SIMULATED, Origin, Recordings, Segment, median_rate
from wekahar.text import match_key
from wekahar.threads import in_order

_EXPORTED = "Matches an exported wekahar model."
COLUMNS = ["recording", "start", "end", "activity", "confidence"]


@dataclass(frozen=True, repr=False)
class Labels:
    """`windows` has a row for each window. Times are seconds since the recording's start.

    Beside COLUMNS it holds `subject`, `stretch` (of unbroken signal), `epoch` (the recording's
    start in seconds since 1970, if known), `zone` ("Z" for UTC) and `truth` (the data's own label
    at the centre).
    """

    windows: pd.DataFrame
    simulated: bool
    paths: tuple[Path, ...] = ()

    @property
    def bouts(self) -> pd.DataFrame:
        """Runs of one label. Where windows overlap, bouts meet in the middle of the overlap."""
        rows = self.windows
        follows = rows["stretch"] == rows["stretch"].shift()
        start = rows["start"].where(~follows, (rows["start"] + rows["end"].shift()) / 2).round(3)
        end = start.shift(-1).where(follows.shift(-1, fill_value=False), rows["end"])
        runs = (~follows | (rows["activity"] != rows["activity"].shift())).cumsum()
        how = dict.fromkeys([*COLUMNS, "subject", "epoch", "zone"], "first")
        how |= {"end": "last", "confidence": "mean"}
        merged = rows.assign(start=start, end=end).groupby(runs.to_numpy()).agg(how)
        return merged.round({"confidence": 4}).reset_index(drop=True)

    @property
    def totals(self) -> pd.Series:
        """Seconds spent in each activity, longest first."""
        bouts = self.bouts
        seconds = (bouts["end"] - bouts["start"]).groupby(bouts["activity"], observed=True).sum()
        return seconds.round(3).sort_values(ascending=False)

    @property
    def scores(self) -> dict[str, float] | None:
        """Agreement with the data's own labels, over the windows whose label the model knows."""
        known = self.windows.dropna(subset="truth")
        if known.empty:
            return None
        true, predicted = (known[name].cat.codes.to_numpy() for name in ("truth", "activity"))
        matrix = metrics.confusion(true, predicted, len(known["truth"].cat.categories))
        found = metrics.scores(metrics.tally(matrix))
        return {"windows": len(known)} | {name: float(found[name]) for name in metrics.METRICS}

    def to_csv(self, path: PathLike, *, bouts: bool = False, clock: bool = False) -> None:
        """With `clock`, start and end are dates: in UTC if the recording gave a zone."""
        frame = self.bouts if bouts else self.windows
        if clock:
            if frame["epoch"].isna().any():
                raise DataError(
                    "--clock needs dates in every recording. If day and month could be swapped, "
                    "pass --date-order."
                )
            stamps = {k: pd.to_datetime(frame["epoch"] + frame[k], unit="s") for k in COLUMNS[1:3]}
            text = {
                k: v.dt.round("ms").dt.strftime("%Y-%m-%dT%H:%M:%S.%f") for k, v in stamps.items()
            }
            frame = frame.assign(
                **{name: column.str[:-3] + frame["zone"] for name, column in text.items()}
            )
        with staged_file(path, self.paths) as scratch:
            write_csv(frame[COLUMNS], scratch)

    def __repr__(self) -> str:
        return "\n".join([repr(self.bouts[COLUMNS]), *([SIMULATED] if self.simulated else [])])

    def _repr_html_(self) -> str:
        table = self.bouts[COLUMNS].to_html(max_rows=40)
        return f"{table}<p>{SIMULATED if self.simulated else ''}</p>"


def _suitable(model: Model, data: PathLike | Data) -> Recordings:
    recordings, card = read(data), model.card
    name = recordings.origin.name
    if not isinstance(recordings, Recordings):
        raise DataError(f"{name} is a table of features. A model labels raw recordings.")
    if card.gravity and not recordings.origin.gravity:
        raise DataError(
            f"{name} has no gravity in it, but the model was trained with gravity. Export the "
            "total acceleration, not the linear one, or check its units."
        )
    if recordings.origin.gravity and not card.gravity:
        raise DataError(f"{name} has gravity in it, but the model was trained without gravity.")
    by_recording = defaultdict(list)
    for segment in recordings.segments:
        if segment.samples > 1:
            by_recording[segment.recording].append(segment)
    for recording, segments in by_recording.items():
        if (rate := median_rate(segments)) < 0.49 * card.rate:
            raise DataError(
                f"{recording} is sampled at {rate:g} Hz, under half the model's {card.rate:g} Hz. "
                f"Train a model for it with --rate {rate:g}."
            )
    return recordings


def _blocks(
    model: Model, recordings: Recordings, overlap: float | None
) -> Iterator[tuple[Floats, pd.DataFrame]]:
    """The model's input and its rows, block by block, cut with no knowledge of any labels."""
    recipe, stretches = model.recipe, recordings.continuous()
    cut = recipe.cut
    if overlap is not None:
        cut = windows.Cut.of(cut.rate, cut.length, overlap, 0)
    segments, names = [windows.merged(stretch) for stretch in stretches], recipe.names()
    columns = [names.index(name) for name in model.card.selected]
    epochs = np.array([s.clock - s.start if s.dated else np.nan for s in segments])
    zones = np.array(["Z" * segment.utc for segment in segments], object)
    codes = {match_key(label): code for code, label in enumerate(model.card.labels)}

    def compute(block: windows.Block) -> tuple[Floats, pd.DataFrame]:
        rows = describe(segments, block.starts, block.segments, cut)
        truth = np.full(len(rows), -1)
        for index in np.unique(block.segments):
            own = block.segments == index
            centres = block.starts[own] + cut.length / cut.rate / 2
            truth[own] = _truth(stretches[index], centres, codes)
        rows = rows.assign(stretch=block.segments, truth=truth)
        rows = rows.assign(epoch=epochs[block.segments], zone=zones[block.segments])
        return recipe.compute(block.windows)[:, columns], rows

    empty = True
    for block in in_order(compute, windows.rebatch(windows.within(recordings, segments, cut))):
        empty = False
        yield block
    if empty:
        raise DataError(
            f"{recordings.origin.name} has no unbroken stretch as long as the model's window of "
            f"{cut.length / cut.rate:.3g} s."
        )


def _truth(stretch: list[Segment], times: Floats, codes: dict[str, int]) -> Ints:
    labels = np.array([codes.get(match_key(segment.activity), -1) for segment in stretch])
    return labels[np.searchsorted([segment.start for segment in stretch], times, "right") - 1]


def predict(
    model: PathLike | Model,
    data: PathLike | Data,
    *,
    overlap: float | None = None,
    smooth: str | None = None,
) -> Labels:
    """Label recordings window by window.

    `smooth`, such as "10s", averages each window's probabilities with those of its neighbours
    within that span, never across a gap.
    """
    model = load_model(model)
    if smooth is not None and str(smooth).isdigit():
        raise OptionError(f"--smooth is '{smooth}'. Give a span with its unit, like {smooth}s.")
    span = windows.to_samples(smooth or 0, 1000, "--smooth") / 1000
    recordings, copies = _suitable(model, data), cache(lambda thread: model.classifier())

    def classify(block: tuple[Floats, pd.DataFrame]) -> tuple[Floats, pd.DataFrame]:
        return copies(get_ident()).predict_proba(block[0]), block[1]

    # Some of Weka's models change as they predict, so only the default is known to suit threads.
    blocks = _blocks(model, recordings, overlap)
    threaded = model.card.classifier == DEFAULT
    parts = list(in_order(classify, blocks) if threaded else map(classify, blocks))
    shares = np.concatenate([part[0] for part in parts])
    rows = pd.concat([part[1] for part in parts], ignore_index=True)
    notice_unused(recordings.segments, set(rows["recording"]))
    if span:
        shares = _smoothed(shares, rows, span)
        if not any(len(stretch) > 1 for stretch in recordings.continuous()):
            rows["truth"] = -1  # Recordings cut at their labels would flatter any smoothing.
    labelled = rows.assign(
        activity=pd.Categorical.from_codes(shares.argmax(axis=1), model.card.labels),
        confidence=shares.max(axis=1).round(4),
        truth=pd.Categorical.from_codes(rows["truth"], model.card.labels),
    )
    seen = set(model.card.training.get("subjects", ())) & set(recordings.subjects)
    if seen and labelled["truth"].notna().any():
        notice(f"the model trained on {len(seen)} of these subjects, so a score here flatters it.")
    simulated = model.card.simulated or recordings.origin.simulated
    frame = labelled[[*COLUMNS, "subject", "stretch", "epoch", "zone", "truth"]]
    return Labels(frame, simulated, (*model.paths, *recordings.origin.paths))


def _smoothed(shares: Floats, rows: pd.DataFrame, span: float) -> Floats:
    # Stretches are laid far apart on one line, so that no span reaches from one to the next.
    times = (rows["start"] + rows["stretch"] * (rows["end"].max() + 2 * span)).to_numpy()
    first, last = (np.searchsorted(times, times + side * (span / 2 + 1e-3)) for side in (-1, 1))
    sums: Any = np.vstack([np.zeros(shares.shape[1]), shares.cumsum(axis=0)])
    return np.asarray((sums[last] - sums[first]) / (last - first)[:, None])


def export_model(
    model: PathLike | Model, path: PathLike, data: PathLike | Data | None = None
) -> Path:
    """Write the Weka model for the Explorer, and ARFF that matches it. Returns the ARFF's path.

    The ARFF holds the windows that `predict` would cut from `data`, or else only the header.
    """
    model, target = load_model(model), Path(path)
    if target.suffix.lower() == ".arff":
        raise OptionError(f"{target} is to hold the Weka model. Name it {target.stem}.model.")
    X, rows = np.empty((0, len(model.card.selected))), describe_rows(0).assign(truth=-1)
    origin = Origin("model")
    if data is not None:
        recordings = _suitable(model, data)
        arrays, frames = zip(*_blocks(model, recordings, None), strict=True)
        X, rows, origin = np.concatenate(arrays), pd.concat(frames), recordings.origin
    origin = replace(origin, simulated=origin.simulated or model.card.simulated)
    table = FeatureTable(model.header, X, rows["truth"].to_numpy(), rows.iloc[:, :4], origin)
    with staged_file(target, (*model.paths, *origin.paths)) as scratch:
        scratch.write_bytes(model.weka)
        check_ours(target.with_suffix(".arff"), f"% {_EXPORTED}".encode())
        table.write_arff(scratch.with_suffix(".arff"), target.parent, _EXPORTED)
    return target.with_suffix(".arff")
