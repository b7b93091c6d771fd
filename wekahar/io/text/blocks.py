"""Whether a column's values each hold one block of rows, over the same time as the others."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wekahar.header import Floats, Ints
from wekahar.signals.pace import GAP

MOST_RUNS = 1000  # in one push. A column that changes more often holds no blocks.


@dataclass
class _Run:
    """Rows of one value on a rising clock, from its first time to its last."""

    value: str
    first: float
    last: float

    def shared_with(self, other: _Run) -> float:
        both = min(self.last, other.last) - max(self.first, other.first)
        either = max(self.last, other.last) - min(self.first, other.first)
        return both / either if both > 0 else 0.0


class Blocks:
    """Watches one column. Rows of two streams or two activities are never compared."""

    def __init__(self) -> None:
        self._runs: dict[tuple[Hashable, int], list[_Run]] = defaultdict(list)
        self._restless = False

    def push(
        self, stream: Hashable, names: Sequence[str], codes: Ints, seconds: Floats, labels: Ints
    ) -> None:
        """Take a stream's next rows, of which row i has the value `names[codes[i]]`."""
        if self._restless or not len(codes):
            return
        breaks = (np.diff(codes) != 0) | (np.diff(labels) != 0) | (np.diff(seconds) < -GAP)
        edges = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(codes)]
        if len(edges) > MOST_RUNS:
            self._restless = True
            self._runs.clear()
            return
        for start, stop in pairwise(edges):
            run = _Run(names[codes[start]], float(seconds[start]), float(seconds[stop - 1]))
            runs = self._runs[stream, int(labels[start])]
            if runs and runs[-1].value == run.value and run.first >= runs[-1].last - GAP:
                runs[-1].last = run.last
            else:
                runs.append(run)

    def _pairs(self) -> list[tuple[_Run, _Run]]:
        """Each block with the next, wherever no value comes twice."""
        whole = (runs for runs in self._runs.values() if len({r.value for r in runs}) == len(runs))
        return [pair for runs in whole for pair in pairwise(runs)]

    @property
    def values(self) -> list[str]:
        return list(dict.fromkeys(run.value for pair in self._pairs() for run in pair))

    @property
    def shared(self) -> float:
        """The share of their time that two blocks usually have in common, from 0 to 1."""
        return float(np.median([a.shared_with(b) for a, b in self._pairs()] or [0]))
