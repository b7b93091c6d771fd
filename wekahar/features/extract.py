"""Recordings to a FeatureTable."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from wekahar import limits
from wekahar.errors import DataError, OptionError, listing, notice, unknown
from wekahar.features.recipe import Recipe, parse_axes
from wekahar.features.table import FeatureTable, describe_rows
from wekahar.header import Floats, Header, Ints
from wekahar.options import Names
from wekahar.signals import windows
from wekahar.signals.recordings import Recordings, Segment
from wekahar.signals.windows import Block, Cut
from wekahar.threads import in_order

DEFAULT_FEATURES = "ulster27"
DEFAULT_WINDOW = "4s"


class WindowTooLong(DataError):
    """No segment holds a window. In a sweep, only that cell is skipped."""


def extract(
    data: Recordings | FeatureTable,
    *,
    sensors: Names = None,
    features: Any = None,
    window: str | int | None = None,
    overlap: float | None = None,
    axes: str | None = None,
    trim: str | int | None = None,
    rate: float | None = None,
    borders: str = "respect",
    apart: Sequence[str] = (),
) -> FeatureTable:
    """Cut labelled segments into windows, and compute a feature set on each.

    The defaults are `ulster27` on all axes, in 4 s windows with no overlap. A ready table passes
    through. With `borders="ignore"`, windows run over all rows as if they were one segment, except
    that none joins the subjects in `apart` to the others.
    """
    if borders not in ("respect", "ignore"):
        raise unknown("borders", borders, ["respect", "ignore"])
    if isinstance(data, FeatureTable):
        cutting = {"window": window, "overlap": overlap, "trim": trim, "rate": rate}
        return _from_table(data, features, axes, [k for k, v in cutting.items() if v is not None])
    data = data.choose(sensors)
    segments = data.labelled
    if not segments:
        raise DataError(
            f"{data.origin.name} has no activity labels. Name their column with --label, take "
            "them from the path with --pattern, or give a file of --intervals."
        )
    window = DEFAULT_WINDOW if window is None else window
    cut = Cut.of(data.rate if rate is None else rate, window, overlap or 0, trim or 0)
    recipe = Recipe(features or DEFAULT_FEATURES, parse_axes("xyz" if axes is None else axes), cut)

    def blocks() -> Iterator[Block]:
        if borders == "respect":
            return windows.rebatch(windows.within(data, segments, cut))
        parts = [{segment.subject for segment in segments} - set(apart), set(apart)]
        return windows.rebatch(windows.across(data, segments, cut, parts))

    X, starts, owners = _gather(recipe, blocks(), segments)
    found = {segments[index].activity for index in np.unique(owners)}
    labels = [label for label in data.activities if label in found]
    if lost := [label for label in data.activities if label not in found]:
        notice(f"no segment of {listing(lost)} is long enough for a window of {window}.")
    if not lost:
        notice_unused(segments, {segments[index].recording for index in np.unique(owners)})
    if slow := {s.recording for s in segments if s.duration > 2 and s.rate < cut.rate / 2}:
        notice(f"{listing(sorted(slow), 3)}: sampled at under half the working {cut.rate:g} Hz.")
    y = np.array([labels.index(s.activity) if s.activity in found else -1 for s in segments])
    return FeatureTable(
        Header(recipe.names(), tuple(labels)),
        X,
        y[owners],
        describe(segments, starts, owners, cut),
        data.origin,
        recipe,
        raw=lambda: (block.windows for block in blocks()),
    )


def describe(segments: Sequence[Segment], starts: Floats, owners: Ints, cut: Cut) -> pd.DataFrame:
    return describe_rows(
        len(starts),
        subject=np.array([segment.subject for segment in segments], object)[owners],
        recording=np.array([segment.recording for segment in segments], object)[owners],
        start=starts.round(3),
        end=(starts + cut.length / cut.rate).round(3),
    )


def notice_unused(segments: Sequence[Segment], used: set[str]) -> None:
    if unused := dict.fromkeys(s.recording for s in segments if s.recording not in used):
        notice(f"{listing(unused, 3)}: no segment is long enough for a window.")


def _too_long(segments: Sequence[Segment], cut: Cut) -> DataError:
    longest = max(segment.duration for segment in segments)
    trimmed = f", after trimming {cut.trim / cut.rate:.3g} s from each end," if cut.trim else ""
    return WindowTooLong(
        f"a window of {cut.length / cut.rate:.4g} s ({cut.length:,} samples){trimmed} is longer "
        f"than every segment. The longest lasts {longest:.4g} s: choose a shorter --window."
    )


def _gather(
    recipe: Recipe, blocks: Iterator[Block], segments: Sequence[Segment]
) -> tuple[Floats, Floats, Ints]:
    cut = recipe.cut
    count = sum(max(0, s.duration * cut.rate - cut.length) for s in segments) // cut.step
    if count * len(recipe.names()) > limits.TABLE_VALUES:
        raise DataError(
            f"{count:,.0f} windows would make a table of over {limits.TABLE_VALUES:,} values, "
            "which is the limit. Lower --overlap or --rate, or lengthen --window."
        )
    parts = list(in_order(lambda b: (recipe.compute(b.windows), b.starts, b.segments), blocks))
    if not parts:
        raise _too_long(segments, cut)
    X, starts, owners = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return X, starts, owners


def _from_table(
    table: FeatureTable, features: str | None, axes: str | None, cutting: list[str]
) -> FeatureTable:
    """A ready table as it is, or with new features from the windows that it carries."""
    asked = [name for name, value in (("features", features), ("axes", axes)) if value]
    if refused := cutting + (asked if table.raw is None else []):
        raise OptionError(
            f"{table.origin.name} is a table of ready features, but this sets "
            f"{listing(refused)}, which is only for raw recordings. "
            "Give raw recordings, such as hapt."
        )
    if not asked:
        return table
    windows_ = table.over_windows(lambda block: block["acc"])
    rate = table.recipe.cut.rate if table.recipe else table.origin.rate or 1
    cut = table.recipe.cut if table.recipe else Cut.of(rate, windows_.shape[-1], 0.5, 0)
    recipe = Recipe(features or DEFAULT_FEATURES, parse_axes(axes or "xyz"), cut)
    header = Header(recipe.names(), table.labels)
    return replace(table, header=header, X=table.over_windows(recipe.compute), recipe=recipe)
