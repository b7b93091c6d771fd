"""The true score: every labelled second of new people, as `predict` would label it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from wekahar.evaluation import continuous
from wekahar.evaluation.fold import Fold
from wekahar.evaluation.training import model_of
from wekahar.learning.confusion import Confusion
from wekahar.models.decoder import UNKNOWN
from wekahar.models.labeller import Labeller
from wekahar.models.stretches import Stretches
from wekahar.options import Decoding
from wekahar.text import printable


@dataclass(frozen=True, repr=False)
class Seconds:
    """`rows` has a row for each labelled second. Seconds with no break between share a `run`."""

    rows: pd.DataFrame  # subject, recording, time, run, activity, predicted, unsmoothed
    activities: tuple[str, ...]
    cut_seconds: int = 0  # labelled, but with no row: their samples were filler, idle or stuck

    @property
    def confusion(self) -> Confusion:
        return self._against("predicted")

    def _against(self, column: str) -> Confusion:
        return Confusion.of(self.rows["activity"], self.rows[column], self.activities, "seconds")

    def bouts(self, column: str) -> int:
        pairs = self.rows[["run", column]]
        return int((pairs != pairs.shift()).any(axis=1).sum())

    @property
    def totals(self) -> pd.DataFrame:
        """Each label's true and predicted seconds, and the error."""
        found = self.confusion
        true, said = found.matrix.sum(axis=1), found.matrix.sum(axis=0)
        columns = {"true": true, "predicted": said, "error": said - true}
        return pd.DataFrame(columns, index=list(found.labels))

    def to_dict(self) -> dict[str, Any]:
        return self.confusion.to_dict() | {
            "cut_seconds": self.cut_seconds,
            "bouts": self.bouts("predicted"),
            "true_bouts": self.bouts("activity"),
            "unsmoothed_bouts": self.bouts("unsmoothed"),
            "unsmoothed_macro_f1": self._against("unsmoothed").scores["macro_f1"],
            "time": self.totals.to_dict("index"),
        }

    def __repr__(self) -> str:
        found, cut = self.to_dict(), f"{'Seconds cut out, and not scored':<34}{self.cut_seconds:>8}"
        lines = [
            "=== Every Labelled Second, As predict Would Label It ===",
            "",
            f"{'Macro F-measure':<34}{found['macro_f1']:>13.4f}",
            f"{'Accuracy':<34}{found['accuracy']:>13.4f}",
            f"{'Seconds':<34}{found['seconds']:>8}",
            *([cut] if self.cut_seconds else []),
            f"{'Bouts found':<34}{found['bouts']:>8}",
            f"{'True bouts':<34}{found['true_bouts']:>8}",
            "",
            "F-Measure  True (s)  Found (s)    Error  Activity",
        ]
        scores = self.confusion.per_class["f1"]
        for label, (true, said, error) in self.totals.iterrows():
            score = f"{scores[label]:.3f}" if true else ""
            share = f"{error / true:+.1%}" if true else ""
            lines.append(f"{score:>9}{true:>10}{said:>11}{share:>9}  {printable(label)[:38]}")
        return "\n".join(lines)


def every_second(folds: Sequence[Fold], options: Decoding | None = None) -> Seconds:
    """Label the test subjects' recordings with each finished fold's own model."""
    frames = [frame for fold in folds for frame in _labelled(fold, options or {})]
    rows = pd.concat(frames, ignore_index=True)
    if len(folds) == 1:  # One split tests only the subjects that it names, and no guests.
        rows = rows[rows["subject"].isin(folds[0].table.subjects[folds[0].test])]
        rows = rows.reset_index(drop=True)
    apart = (rows["time"].diff() != 1) | (rows["recording"] != rows["recording"].shift())
    # An activity too brief for any window is no class of the model, and is still to be found.
    activities = dict.fromkeys([*folds[0].table.labels, *rows["activity"].unique()])
    return Seconds(rows.assign(run=apart.cumsum()), tuple(activities), _cut(folds, rows))


def _cut(folds: Sequence[Fold], rows: pd.DataFrame) -> int:
    """The labelled seconds that reading left out of the scored subjects' recordings."""
    cuts = continuous.stretches_of(folds[0].table).labelled_cuts()
    scored = set(rows["subject"])
    return round(sum(cut.end - cut.start for cut in cuts if cut.subject in scored))


def _labelled(fold: Fold, options: Decoding) -> Iterator[pd.DataFrame]:
    table = fold.table
    assert table.recordings
    tested = set(table.subjects[fold.test])
    tested |= {guest for guest, host in continuous.guests(table).items() if host in tested}
    stretches = Stretches(table.recordings.only(subjects=tested))
    labeller, near = Labeller(model_of(fold), **options), continuous.near_labels(table, stretches)
    if fold.keep_model:
        seen = labeller.observe(stretches, near)
    else:  # A worker has labelled the same windows.
        seen = labeller.observe(stretches, lambda _, starts: np.zeros(len(starts), bool))
        seen.shares[near(seen.owners, seen.starts)] = fold.streamed_shares
    labels = labeller.decode(seen)
    alone = replace(labels, windows=labels.windows.assign(activity=labels.windows["unsmoothed"]))
    found = [dict(list(each.bouts.groupby("recording"))) for each in (labels, alone)]
    for segment, bouts in zip(stretches.segments, stretches.bouts, strict=True):
        times = np.arange(np.floor(segment.start), segment.start + segment.duration + 1) + 0.5
        places = bouts.at(times)
        times, true = times[places >= 0], np.array(bouts.activities, object)[places[places >= 0]]
        said, unsmoothed = (_at(each.get(segment.recording), times) for each in found)
        about = {"subject": segment.subject, "recording": segment.recording, "time": times}
        frame = pd.DataFrame(
            about | {"activity": true, "predicted": said, "unsmoothed": unsmoothed}
        )
        yield frame


def _at(bouts: pd.DataFrame | None, times: Any) -> Any:
    """The label at each time. A second that no window covers is unknown."""
    if bouts is None:
        return np.full(len(times), UNKNOWN, object)
    index = np.searchsorted(bouts["start"], times, "right") - 1
    covered = (index >= 0) & (times <= bouts["end"].to_numpy()[index])
    return np.where(covered, bouts["activity"].to_numpy(object)[index], UNKNOWN)
