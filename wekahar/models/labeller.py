"""The one way from samples to labels: for `predict`, for a live stream, and for `evaluate`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wekahar import limits
from wekahar.errors import DataError, notice
from wekahar.features.extract import Keep, describe, notice_unused
from wekahar.header import Floats, Ints
from wekahar.keywords import given, public
from wekahar.models import smoothing, suiting, turning, wear
from wekahar.models.decoder import Decoder
from wekahar.models.labels import Labels, assemble
from wekahar.models.model import Model, load_model
from wekahar.models.stretches import Stretches
from wekahar.options import Labelling, Loading, PathLike, Predicting
from wekahar.signals import fingerprints
from wekahar.signals.sensors import Windows
from wekahar.signals.windows import Block, Cut
from wekahar.threads import in_order

Mask = NDArray[np.bool_]
KEPT_VALUES = 10_000_000  # of raw windows, from which to tell how a device was worn


@dataclass
class Seen:
    """What a model made of each window of some stretches, before any decoding."""

    stretches: Stretches
    cut: Cut
    owners: Ints
    starts: Floats
    size: Floats
    judged: Mask  # The others have equal probabilities.
    shares: Floats
    unfamiliarity: Floats
    kept: Ints  # the rows that have their raw windows in `sample`
    sample: Windows

    @cached_property
    def rows(self) -> pd.DataFrame:
        return describe(self.stretches.segments, self.starts, self.owners, self.cut)

    @cached_property
    def _times(self) -> tuple[Ints, Floats, Floats]:
        ends = self.starts + self.cut.length / self.cut.rate
        return pd.factorize(self.rows["recording"])[0], self.starts, ends

    @cached_property
    def off(self) -> Mask:
        return wear.not_worn(*self._times, self.size)

    def worn_spells(self) -> list[slice]:
        """Between two of these, the device may have been put on anew."""
        spells = wear.spells(*self._times, wear.LEAST_SECONDS)
        return [run for run in smoothing.runs(spells, self.off) if not self.off[run.start]]


class Labeller:
    """A model with its decoder, which `predict` makes for one call. `model` may be a file.

    >>> import wekahar
    >>> demo = wekahar.read("demo")
    >>> model = wekahar.train(demo.only(subjects="p001,p007,p013"))
    >>> labels = wekahar.Labeller(model).label(demo.only(subjects="p019"))
    >>> len(labels.windows)
    37
    """

    @public
    def __init__(self, model: PathLike | Model, **options: Unpack[Labelling]) -> None:
        """Open the model, and settle how its windows are cut and decoded."""
        self.model, self.options = load_model(model, **given(Loading, options)), options
        self.cut = cut = replace(self.model.recipe.cut, trim=0)
        if (overlap := options.get("overlap")) is not None:
            self.cut = Cut.of(cut.rate, cut.length, overlap, 0)
        self.decoder = Decoder.of(self.model, self.cut.step / cut.rate, options)

    def label(self, data: Any, reading: Mapping[str, Any] | None = None) -> Labels:
        """Label whole recordings. Their own labels play no part, but are kept for scoring.

        `data` is anything that `read` takes, and `reading` holds the options that `read` would get.
        """
        card, reading = self.model.card, reading or {}
        stretches = Stretches(suiting.suitable(card, data, reading))
        seen = self.observe(stretches)
        notice_unused(stretches.segments, set(seen.rows["recording"]))
        zone = reading.get("timezone") or stretches.recordings.timezone
        labels = replace(self.decode(seen), timezone=zone)
        if labels.windows["truth"].notna().any():
            known = fingerprints.trained_on(card.fingerprints, stretches.recordings)
            labels = replace(labels, trained_on=tuple(known))
        for remark in labels.remarks():
            notice(remark)
        return labels

    def blocks(self, stretches: Stretches) -> Iterator[Block]:
        """Every window, under the model's names for the sensors."""
        offered = [sensor.name for sensor in stretches.recordings.sensors]
        names = suiting.renamed(self.model.card, offered)
        for block in stretches.blocks(self.cut):
            yield replace(block, windows={new: block.windows[old] for old, new in names.items()})

    def _count(self, stretches: Stretches) -> int:
        """About how many windows there are, if that is within the limit."""
        cut = self.cut
        count = int(sum(each.duration * cut.rate // cut.step + 1 for each in stretches.segments))
        if count > limits.LABELLED_WINDOWS:
            raise DataError(
                f"{count:,} windows are over the limit of {limits.LABELLED_WINDOWS:,} for one "
                "labelling. Lower --overlap, or label fewer recordings at a time."
            )
        return count

    def _judge(self, jobs: Iterator[tuple[Any, Windows]]) -> Iterator[tuple[Any, Floats, Floats]]:
        """For each job, its first item, and its windows' probabilities and unfamiliarity."""
        model, classify = self.model, None

        def work(job: tuple[Any, Windows]) -> tuple[Any, Any]:
            item, windows = job
            if not len(next(iter(windows.values()))):
                return item, None
            X = model.inputs(windows)
            return item, model.probabilities(X) if model.linear else X

        for item, found in in_order(work, jobs):
            if found is None:
                yield item, np.empty((0, len(model.card.labels))), np.empty(0)
            elif model.linear:
                yield item, *found
            else:  # One of Weka's models, which suits no threads.
                classify = classify or model.classifier()
                yield item, *classify(found)

    def observe(self, stretches: Stretches, wanted: Keep | None = None) -> Seen:
        """Cut every window, and give the model those that are wanted."""
        card = self.model.card
        values = self._count(stretches) * card.window * 3 * len(card.sensors)
        stride = values // KEPT_VALUES + 1
        columns: dict[str, list[Any]] = defaultdict(list)
        samples: dict[str, list[Any]] = defaultdict(list)

        def jobs() -> Iterator[tuple[Any, Windows]]:
            done = 0
            for block in self.blocks(stretches):
                count, windows = len(block.starts), block.windows
                judged = wanted(block.segments, block.starts) if wanted else np.ones(count, bool)
                kept = np.arange(-done % stride, count, stride)
                for name in card.sensors:
                    samples[name].append(windows[name][kept].astype(np.float32))
                columns["owners"].append(block.segments)
                columns["starts"].append(block.starts)
                columns["size"].append(wear.sizes(windows))
                columns["judged"].append(judged)
                columns["kept"].append(done + kept)
                yield judged, windows if judged.all() else _some(windows, judged)
                done += count

        for judged, some_shares, odd in self._judge(jobs()):
            shares = np.full((len(judged), len(card.labels)), 1 / len(card.labels))
            unfamiliarity = np.full(len(judged), np.nan)
            shares[judged], unfamiliarity[judged] = some_shares, odd
            columns["shares"].append(shares)
            columns["unfamiliarity"].append(unfamiliarity)
        if not columns:
            raise DataError(
                f"{stretches.recordings.origin.name} has no unbroken stretch as long as the "
                f"model's window of {self.cut.length / self.cut.rate:.3g} s."
            )
        sample = {name: np.concatenate(parts) for name, parts in samples.items()}
        joined = {name: np.concatenate(parts) for name, parts in columns.items()}
        return Seen(stretches, self.cut, sample=sample, **joined)

    def _turn_back(self, seen: Seen) -> list[tuple[slice, turning.Turn]]:
        """Judge anew each spell in which a device was worn the other way round."""
        turns = []
        for spell in seen.worn_spells():
            own = (seen.kept >= spell.start) & (seen.kept < spell.stop)
            if seen.judged[spell].any():
                turn = turning.find(self.model, _some(seen.sample, own), seen.size[seen.kept[own]])
                if turn:
                    turns.append((spell, turn))

        def jobs() -> Iterator[tuple[Any, Windows]]:
            done = 0
            for block in self.blocks(seen.stretches):
                rows = done + np.arange(len(block.starts))
                done += len(rows)
                for spell, turn in turns:
                    own = (rows >= spell.start) & (rows < spell.stop) & seen.judged[rows]
                    if own.any():
                        yield rows[own], turning.turned(_some(block.windows, own), turn)

        if turns:
            for rows, shares, odd in self._judge(jobs()):
                seen.shares[rows], seen.unfamiliarity[rows] = shares, odd
        return turns

    def decode(self, seen: Seen) -> Labels:
        turns = [] if self.options.get("as_worn") else self._turn_back(seen)
        turned = np.full(len(seen.starts), "", object)
        for spell, turn in turns:
            turned[spell] = turning.described(turn)
        evidence = seen.owners, seen.shares, seen.unfamiliarity, seen.off
        codes, confidence = self.decoder.decode(*evidence)
        alone, _ = replace(self.decoder, bout_seconds=None, span=0).decode(*evidence)
        rows = seen.rows.assign(
            activity=pd.Categorical.from_codes(codes, self.decoder.labels),
            confidence=confidence,
            stretch=seen.owners,
            unsmoothed=pd.Categorical.from_codes(alone, self.decoder.labels),
            unfamiliarity=seen.unfamiliarity,
            size=seen.size,
            turned=pd.Categorical(turned),
        )
        return assemble(rows, seen.stretches, self.cut, self.model, self.decoder)


def _some(windows: Windows, rows: Mask) -> Windows:
    return {name: values[rows] for name, values in windows.items()}


@public
def predict(model: PathLike | Model, data: Any, **options: Unpack[Predicting]) -> Labels:
    """Label recordings window by window. `data` is anything that `read` takes.

    The result has `windows` and `bouts` (data frames), `totals` in seconds, `summary(by)`, and
    `scores` if the data has labels. A window may also be `unknown` or `non-wear`. Times are seconds
    since a recording's start.

    >>> import wekahar
    >>> demo = wekahar.read("demo")
    >>> model = wekahar.train(demo.only(subjects="p001,p007,p013"))
    >>> labels = wekahar.predict(model, demo.only(subjects="p019"), smooth="12s")
    >>> list(labels.bouts.columns[:5])
    ['recording', 'start', 'end', 'activity', 'confidence']
    """
    return Labeller(model, **given(Labelling, options)).label(data, options)
