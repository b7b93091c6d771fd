"""Recordings to a FeatureTable."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wekahar import limits
from wekahar.errors import DataError, OptionError, listing, notice, unknown
from wekahar.features.recipe import Recipe, parse_axes
from wekahar.features.table import ABOUT, FeatureTable, describe_rows
from wekahar.header import Floats, Header, Ints
from wekahar.keywords import given, public, settled
from wekahar.options import Cutting, Extracting
from wekahar.signals import windows
from wekahar.signals.holes import Holes
from wekahar.signals.recordings import Origin, Recordings
from wekahar.signals.segments import Segment
from wekahar.signals.sensors import UNITS, Sensor, Windows, select
from wekahar.signals.windows import Block, Cut
from wekahar.threads import in_order

DEFAULT_FEATURES = "ulster27"
# Each takes windows by their segments' places in a list, and by a time in each.
Label = Callable[[Ints, Floats], Ints]
Keep = Callable[[Ints, Floats], NDArray[np.bool_]]


class WindowTooLong(DataError):
    """No segment holds a window. In a sweep, only that cell is skipped."""


@public
def extract(
    data: Recordings | FeatureTable,
    *,
    borders: str = "respect",
    apart: Sequence[str] = (),
    **options: Unpack[Extracting],
) -> FeatureTable:
    """Cut labelled segments into windows, and compute features on each.

    The table's `X` has shape (windows, features). `features` is `ulster27` unless given. A table
    passes through; given `features`, `axes` or `sensors`, it is computed anew from the windows
    that it carries, and keeps whichever of the three is not given.

    With `borders="ignore"`, windows run over all rows as if they were one segment, except that
    none joins the subjects in `apart` to the others.

    >>> import wekahar
    >>> table = wekahar.extract(wekahar.read("demo"), window="2s", axes="yz")
    >>> table.features[:3]
    ('mean_y', 'mean_z', 'mean_smv')
    """
    if borders not in ("respect", "ignore"):
        raise unknown("borders", borders, ["respect", "ignore"])
    if isinstance(data, FeatureTable):
        return _from_table(data, given(Extracting, options))
    if not isinstance(data, Recordings):
        raise DataError("extract takes recordings. Pass wekahar.read(data) in place of data.")
    chosen = settled(Extracting, options)
    recordings = data.choose(chosen["sensors"])
    segments = labelled(recordings)
    cut = Cut.asked(options, recordings)
    sensors = tuple(sensor.name for sensor in recordings.sensors)
    features = chosen["features"] or DEFAULT_FEATURES
    recipe = Recipe.of(features, chosen["axes"], cut, sensors)
    parts = None
    if borders == "ignore":
        parts = [{segment.subject for segment in segments} - set(apart), set(apart)]

    activities = recordings.activities
    codes = np.array([activities.index(segment.activity) for segment in segments])
    table = tabulate(recordings, segments, recipe, activities, lambda own, _: codes[own], parts)
    found = np.unique(table.y)
    labels = tuple(activities[code] for code in found)
    if lost := [label for label in activities if label not in labels]:
        notice(f"no segment of {listing(lost)} is long enough for a window of {chosen['window']}.")
    notice_unused(segments, set(table.rows["recording"]))
    if slow := {s.recording for s in segments if s.duration > 2 and s.rate < cut.rate / 2}:
        notice(f"{listing(sorted(slow), 3)}: sampled at under half the working {cut.rate:g} Hz.")
    return replace(
        table,
        header=replace(table.header, labels=labels),
        y=np.searchsorted(found, table.y),
        rows=table.rows[ABOUT],
        recordings=recordings if borders == "respect" else None,
    )


def labelled(recordings: Recordings) -> list[Segment]:
    """The segments that have an activity, for a job that cannot do without."""
    if not (segments := recordings.labelled):
        raise DataError(
            f"{recordings.origin.name} has no activity labels. Name their column with --label, "
            "take them from the path with --pattern, or give a file of --intervals."
        )
    return segments


def tabulate(
    recordings: Recordings,
    segments: Sequence[Segment],
    recipe: Recipe,
    labels: Sequence[str],
    label: Label,
    parts: Sequence[set[str]] | None = None,
    keep: Keep | None = None,
) -> FeatureTable:
    """A table of every window of these segments, which carries its raw windows.

    `label` is as in `table_of`.
    With `parts`, windows run across the borders within each of these sets of subjects.
    `keep(owners, starts)` picks windows before any feature is computed, and may pick none.
    """
    cut, holes = recipe.cut, Holes(recordings.spool, segments)

    def blocks() -> Iterator[Block]:
        if parts is None:
            found = holes.avoided(windows.within(recordings, segments, cut), cut)
        else:
            found = windows.across(recordings, segments, cut, parts)
        return windows.rebatch(found if keep is None else kept(found, keep))

    header, room = Header(recipe.names(), tuple(labels)), _room(recipe, segments)
    table = table_of(
        blocks(), recipe.compute, label, header, recordings.origin, segments, cut, room
    )
    if keep is None:
        holes.tell(none_left=not len(table))
        if not len(table):
            raise _too_long(segments, cut)
    return replace(table, recipe=recipe, raw=lambda: (block.windows for block in blocks()))


def table_of(
    blocks: Iterable[Block],
    compute: Callable[[Windows], Floats],
    label: Label,
    header: Header,
    origin: Origin,
    segments: Sequence[Segment],
    cut: Cut,
    room: int = 0,
) -> FeatureTable:
    """A row for each window of these blocks. `room` is for as many rows as are expected.

    `label(owners, centres)` gives each window's index in the header's labels, or -1, from its place
    in `segments` and the time of its centre. That place is also kept, as `rows["segment"]`.
    """
    X, filled = np.empty((0, len(header.features))), 0
    times, places = [np.empty(0)], [np.empty(0, np.int64)]
    for values, block in in_order(lambda block: (compute(block.windows), block), blocks):
        end = filled + len(values)
        if end > len(X):  # Rows that are never written take no memory.
            earlier, X = X, np.empty((max(room, filled + end), X.shape[1]), values.dtype)
            X[:filled] = earlier[:filled]
        X[filled:end], filled = values, end
        times.append(block.starts)
        places.append(block.segments)
    starts, owners = np.concatenate(times), np.concatenate(places)
    y = label(owners, starts + cut.length / cut.rate / 2)
    rows = describe(segments, starts, owners, cut).assign(segment=owners)
    return FeatureTable(header, X[:filled], y, rows, origin)


def kept(blocks: Iterable[Block], keep: Keep) -> Iterator[Block]:
    for block in blocks:
        if (rows := keep(block.segments, block.starts)).any():
            chosen = {name: each[rows] for name, each in block.windows.items()}
            yield Block(chosen, block.starts[rows], block.segments[rows])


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


def _room(recipe: Recipe, segments: Sequence[Segment]) -> int:
    """A few more rows than these segments are likely to give, if that is within the limit."""
    cut = recipe.cut
    count = sum(max(0, s.duration * cut.rate - cut.length) for s in segments) // cut.step
    if count * len(recipe.names()) > limits.TABLE_VALUES:
        raise DataError(
            f"{count:,.0f} windows would make a table of over {limits.TABLE_VALUES:,} values, "
            "which is the limit. Lower --overlap or --rate, or lengthen --window."
        )
    return int(1.1 * count) + 2 * len(segments)


def _from_table(table: FeatureTable, options: Extracting) -> FeatureTable:
    """A ready table as it is, or with new features from the windows that it carries."""
    if refused := list(options if table.raw is None else given(Cutting, options)):
        raise OptionError(
            f"{table.origin.name} is a table of ready features, but this sets "
            f"{listing(refused)}, which is only for raw recordings. "
            "Give raw recordings, such as hapt."
        )
    if not options or table.raw is None:
        return table
    carried = next(iter(table.raw()))
    old = table.recipe
    if old is None:
        length = carried["acc"].shape[-1]
        old = Recipe(DEFAULT_FEATURES, "xyz", Cut.of(table.origin.rate or 1, length, 0.5, 0))
        if "features" not in options:
            notice(f"{table.origin.name}'s own features are fixed, so this uses {old.features}.")
    recipe = replace(old, axes=parse_axes(options.get("axes") or old.axes))
    if wanted := options.get("sensors"):
        known = [each for each in map(Sensor.named, carried) if each.kind in UNITS]
        recipe = replace(recipe, sensors=tuple(each.name for each in select(known, wanted)))
        source = table.recordings
        if wanted == "all" and source and (source.unread or source.others.keys() - carried.keys()):
            notice(f"this table was cut from {listing(carried)}, so those are all its sensors.")
    if features := options.get("features"):
        recipe = Recipe.of(features, recipe.axes, recipe.cut, recipe.sensors)
    if recipe == table.recipe and not (features and recipe.functions):
        return table
    header = Header(recipe.names(), table.labels)
    return replace(table, header=header, X=table.over_windows(recipe.compute), recipe=recipe)
