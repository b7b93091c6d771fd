"""How long tasks will take: their rough costs, corrected by what tasks of their kind have taken."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from pydantic import PositiveFloat, TypeAdapter

from wekahar.errors import WekaharError
from wekahar.files import cache_folder, staged

KINDS_KEPT = 200
PRIOR_SECONDS = 0.5  # What was known before counts as much as this much measured work.


class Timing(NamedTuple):
    expected: float
    taken: float
    first: bool = False  # of its kind, in its process


class Pace:
    """Seconds taken for each second expected, by kind of task. It is kept from run to run."""

    def __init__(self) -> None:
        self._path = cache_folder("pace") / "pace.json"
        self._earlier: dict[str, float] = {}
        with suppress(OSError, ValueError):
            self._earlier = TypeAdapter(dict[str, PositiveFloat]).validate_json(
                self._path.read_bytes()
            )
        self._timed: dict[str, list[Timing]] = {}

    def record(self, kind: str, timing: Timing) -> None:
        self._timed.setdefault(kind, []).append(timing)

    def _typical(self, kind: str) -> list[Timing]:
        """A process's first task of a kind also pays for starting Java, or for compiling."""
        timed = self._timed.get(kind, [])
        return [each for each in timed if not each.first] or timed

    def of_each(self, kinds: Iterable[str]) -> dict[str, float]:
        """A kind that has never run goes at the pace of the others."""
        overall = _blend([each for kind in self._timed for each in self._typical(kind)], 1)
        return {
            kind: _blend(self._typical(kind), self._earlier.get(kind, overall))
            for kind in dict.fromkeys(kinds)
        }

    def save(self) -> None:
        paces = {kind: pace for kind, pace in self._earlier.items() if kind not in self._timed}
        paces |= self.of_each(self._timed)
        latest = dict(list(paces.items())[-KINDS_KEPT:])
        with suppress(WekaharError), staged(self._path.parent) as stage:
            (stage / self._path.name).write_text(json.dumps(latest))


def _blend(timed: list[Timing], before: float) -> float:
    taken, expected = sum(each.taken for each in timed), sum(each.expected for each in timed)
    return (taken + PRIOR_SECONDS) / (expected + PRIOR_SECONDS / before)


def wall_seconds(tasks: Iterable[float], workers: int) -> float:
    """The time that tasks of these lengths take, when shared among workers."""
    lengths = list(tasks)
    return max(sum(lengths) / workers, max(lengths, default=0))


def roughly(seconds: float) -> str:
    """A time as roughly as an estimate deserves: "8 s", "45 s", "3 min", "2.5 h"."""
    if seconds < 20:
        return f"{max(1, round(seconds))} s"
    if seconds < 100:
        return f"{5 * round(seconds / 5)} s"
    if seconds < 6000:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:.1f} h"
