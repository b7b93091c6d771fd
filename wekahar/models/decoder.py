"""From windows' probabilities to labels: smoothing, then `unknown`, then `non-wear`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy import ndimage

from wekahar.errors import OptionError
from wekahar.header import Floats, Ints
from wekahar.keywords import settled
from wekahar.models import smoothing
from wekahar.models.model import Model
from wekahar.options import Decoding
from wekahar.signals.windows import to_seconds

UNKNOWN, NON_WEAR = "unknown", "non-wear"
MARGIN = 0.3  # of the share that may be given up, since new people vary more than a few held out
ODD_SECONDS = 12  # With smoothing, a window is unknown only if most of this long about it is.


@dataclass(frozen=True)
class Decoder:
    """`step` is the seconds between windows. `span` is that of a plain average."""

    activities: tuple[str, ...]
    step: float
    bout_seconds: list[float] | None = None
    span: float = 0
    threshold: float = np.inf  # of unfamiliarity
    rarity: list[float] | None = None

    @classmethod
    def of(cls, model: Model, step: float, options: Mapping[str, Any]) -> Decoder:
        span, share = checked(options, step)
        learnt = model.card.bout_seconds if options.get("smooth") is None else None
        threshold = _threshold(model, share, asked=bool(options.get("unknown")))
        return cls(tuple(model.card.labels), step, learnt, span, threshold, model.card.rarity)

    @property
    def smooths(self) -> bool:
        return bool(self.span or self.bout_seconds)

    @property
    def labels(self) -> list[str]:
        """The activities, then whichever of our two answers is not among them."""
        return list(dict.fromkeys([*self.activities, UNKNOWN, NON_WEAR]))

    def decode(
        self, stretches: Ints, shares: Floats, unfamiliarity: Floats, off: NDArray[np.bool_]
    ) -> tuple[Ints, Floats]:
        """Each window's index in `labels`, and its confidence: 0 if unknown, and 1 if not worn."""
        odd = unfamiliarity > self.threshold
        if self.smooths:
            shares, reach = shares.copy(), 2 * round(ODD_SECONDS / self.step / 2 - 0.5) + 1
            for run in smoothing.runs(stretches, off):
                if not off[run.start]:
                    shares[run] = self._smoothed(shares[run])
                    odd[run] = ndimage.median_filter(odd[run].view(np.uint8), max(reach, 1))
        answers = [self.labels.index(NON_WEAR), self.labels.index(UNKNOWN)]
        codes = np.select([off, odd], answers, shares.argmax(axis=1))
        return codes, np.select([off, odd], [1, 0], shares.max(axis=1)).round(4)

    def _smoothed(self, shares: Floats) -> Floats:
        if self.bout_seconds:
            return smoothing.as_learnt(shares, self.bout_seconds, self.rarity, self.step)
        return smoothing.by_average(shares, self.span, self.step)


def checked(options: Mapping[str, Any], step: float) -> tuple[float, float]:
    """The seconds that --smooth gives, and the share that --unknown does."""
    share = settled(Decoding, options)["unknown"]
    if not 0 <= share < 1:
        raise OptionError(f"--unknown is {share:g}. Give a share from 0 to under 1, like 0.02.")
    return _span(str(options.get("smooth") or "none"), step), share


def _span(smooth: str, step: float) -> float:
    if smooth.strip().casefold() == "none":
        return 0
    span = to_seconds(smooth, "--smooth")
    if 0 < span < 1.1 * step:
        raise OptionError(
            f"--smooth {smooth} would do nothing, since windows are {step:.3g} s apart. "
            f"Give a longer span, such as {3 * step:.3g}s, or more --overlap."
        )
    return span


def _threshold(model: Model, share: float, asked: bool) -> float:
    linear = model.linear
    if share and linear and len(linear.held_out):
        return float(np.quantile(linear.unfamiliarity(linear.held_out), 1 - MARGIN * share))
    if asked:
        raise OptionError(
            "--unknown needs the default model, trained on two or more people. "
            "This one gives every worn window one of its activities."
        )
    return np.inf
