"""Labels for samples as they arrive."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import IO, Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wekahar.errors import DataError, OptionError
from wekahar.header import Floats
from wekahar.io.pipe import NAME, Pushes
from wekahar.keywords import given, public
from wekahar.models import suiting, wear
from wekahar.models.card import Card
from wekahar.models.labeller import Labeller
from wekahar.models.model import Model
from wekahar.options import Labelling, PathLike, Sourcing
from wekahar.signals.live import Live
from wekahar.signals.pace import GAP
from wekahar.signals.sensors import Samples, Sensor
from wekahar.signals.windows import Block

OPENING_SAMPLES = 32  # the first, from which the stream's rate and unit are checked
USUAL_SIZES = (3, 100)  # m/s², between which their median lies if they have gravity


class Stream:
    """Push samples, and get a row for each window as it ends.

    A window is labelled alone, as `predict` does with `smooth="none", as_worn=True`. Stillness is
    `non-wear` once it has lasted an hour.

    >>> import numpy as np, wekahar
    >>> stream = wekahar.Stream(wekahar.train("demo", only_subjects="p001,p007"))
    >>> samples = np.random.default_rng(0).normal([0, 0, 9.8], 1, (500, 3))
    >>> stream.push(np.arange(500) / 51.2, samples)["start"].tolist()
    [0.0, 3.984]
    """

    @public
    def __init__(self, model: PathLike | Model, **options: Unpack[Labelling]) -> None:
        """`model` is a `Model` or its file. `smooth` can only be "none"."""
        if str(options.get("smooth") or "none").casefold() != "none":
            raise OptionError("smoothing needs later windows, so a stream has none. Drop --smooth.")
        self._labeller = labeller = Labeller(model, **options)
        self.model, card = labeller.model, labeller.model.card
        self._decoder = replace(labeller.decoder, bout_seconds=None)
        self._live = Live(labeller.cut, card.sensors, card.gravity)
        self._classify, self._watch = self.model.classifier(), wear.Watch()
        self._opening: list[tuple[Floats, Samples]] | None = []  # None once it is checked
        # Whatever the first window would have to load or compute once is ready before it ends.
        self.model.predict_proba({name: np.ones((1, 3, card.window)) for name in card.sensors})
        self._nothing = self._rows(np.empty(0), np.empty(0, int), np.empty(0))

    def push(self, times: ArrayLike, samples: ArrayLike | Mapping[str, ArrayLike]) -> pd.DataFrame:
        """`times` (n,) are seconds or dates. `samples` (n, 3) are m/s², or SI units by sensor.

        Returns `start`, `end` (seconds since the first sample), `activity` and `confidence`.
        """
        named = samples if isinstance(samples, Mapping) else {self.model.card.sensors[0]: samples}
        try:
            seconds = _seconds(times)
            rows = {name: np.array(values, float, ndmin=2) for name, values in named.items()}
        except (TypeError, ValueError) as error:
            raise DataError(f"a stream takes numbers, or dates for its times: {error}.") from None
        if not len(seconds) and not any(values.size for values in rows.values()):
            return self._label([])
        for name, values in rows.items():
            if values.shape != (len(seconds), 3):
                raise DataError(
                    f"the samples of {name} have shape {values.shape}. With a row for each time, "
                    f"it must be ({len(seconds)}, 3)."
                )
        return self._push(seconds, {name: values.T for name, values in rows.items()})

    def close(self) -> pd.DataFrame:
        """The rows of any windows that were waiting for later samples."""
        return self._label(self._live.close())

    def read(self, lines: IO[bytes], options: Mapping[str, Any]) -> Iterator[pd.DataFrame]:
        """Rows for text that arrives on a pipe, with `epoch` and `zone` as in `Labels`."""
        card = self.model.card
        for name in ("only_subjects", "only_activities"):
            if options.get(name):
                raise OptionError(f"--{name.replace('_', '-')} needs a file, not a stream.")
        names = card.sensors
        if chosen := options.get("sensors"):
            names = suiting.matched(card, suiting.meant(card, chosen), NAME, chosen=True)
        source, own = Pushes(lines, given(Sourcing, options), names, card.gravity), card.sensors
        self._live = Live(self._labeller.cut, own, card.gravity, options.get("source_rate"))

        def dated(rows: pd.DataFrame) -> pd.DataFrame:
            epoch = self._live.epoch if source.reading.dated else np.nan
            return rows.assign(recording=NAME, epoch=epoch, zone="Z" if source.reading.utc else "")

        for number, (times, samples) in enumerate(source):
            if number == 0:
                suiting.check_position(card, source.positions, names, NAME, bool(chosen))
            renamed = {new: samples[old] for old, new in zip(names, own, strict=True)}
            if len(rows := self._push(times, renamed)):
                yield dated(rows)
        if len(rows := self.close()):
            yield dated(rows)

    def _push(self, times: Floats, samples: Samples) -> pd.DataFrame:
        blocks = self._live.push(times, samples)
        self._watch.note_steps(samples)
        if self._opening is not None:
            self._opening.append((times, samples))
            if sum(len(each) for each, _ in self._opening) >= OPENING_SAMPLES:
                _check_opening(self.model.card, self._opening)
                self._opening = None
        return self._label(blocks)

    def _label(self, blocks: list[Block]) -> pd.DataFrame:
        cut, parts = self._labeller.cut, []
        for block in blocks:
            ends = block.starts + cut.length / cut.rate
            sizes = wear.sizes(block.windows)
            still = map(self._watch.not_worn, block.starts, ends, sizes, strict=True)
            evidence = *self._classify(self.model.inputs(block.windows)), np.fromiter(still, bool)
            parts.append((block.starts, *self._decoder.decode(block.segments, *evidence)))
        if not parts:
            return self._nothing.copy(deep=False)
        return self._rows(*map(np.concatenate, zip(*parts, strict=True)))

    def _rows(self, starts: Floats, codes: Any, confidence: Floats) -> pd.DataFrame:
        cut = self._labeller.cut
        columns = {
            "start": starts.round(3),
            "end": (starts + cut.length / cut.rate).round(3),
            "activity": pd.Categorical.from_codes(codes, self._decoder.labels),
            "confidence": confidence,
        }
        return pd.DataFrame(columns)


def _seconds(times: ArrayLike) -> Floats:
    values = np.atleast_1d(times)
    if values.dtype.kind == "M" or (values.size and isinstance(values[0], datetime)):
        values = (pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC")).total_seconds()
    return np.array(values, float)


def _check_opening(card: Card, pushes: list[tuple[Floats, Samples]]) -> None:
    times = np.concatenate([each for each, _ in pushes])[:OPENING_SAMPLES]
    steps = np.abs(np.diff(times[np.isfinite(times)]))
    if steps.any():
        usual = steps[steps <= 1.5 * np.quantile(steps, 0.9)].mean()
        if usual > GAP:
            raise DataError(
                f"the stream's times are {usual:.3g} apart, and must be seconds, at most {GAP:g} "
                "apart. If they are in ms, µs or ns, divide by 1e3, 1e6 or 1e9."
            )
        suiting.check_rate(card, "the stream", 1 / max(usual, 1e-9))
    for name in card.sensors:
        if card.gravity and Sensor.named(name).kind == "acc":
            sizes = np.linalg.norm(np.hstack([samples[name] for _, samples in pushes]), axis=0)
            real = sizes[sizes > 0]  # Neither filler nor missing.
            if len(real) and not USUAL_SIZES[0] < np.median(real) < USUAL_SIZES[1]:
                raise DataError(
                    f"the stream's {name} has a size of about {np.median(real):.3g}, and the model "
                    "needs m/s² with gravity, which is near 9.8. If it is in g, multiply by 9.81."
                )
