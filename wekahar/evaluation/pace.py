"""How long tasks will take: their rough costs, corrected by what tasks of their kind have taken."""

import json
from collections.abc import Iterable
from contextlib import suppress

from pydantic import PositiveFloat, TypeAdapter

from wekahar.errors import WekaharError
from wekahar.files import cache_folder, staged_file

KINDS_KEPT = 200
PRIOR_SECONDS = 0.5  # What was known before counts as much as this much measured work.


class Pace:
    """Seconds taken for each second expected, by kind of task. It is kept from run to run."""

    def __init__(self) -> None:
        self._path = cache_folder("pace") / "pace.json"
        self._earlier: dict[str, float] = {}
        with suppress(OSError, ValueError):
            self._earlier = TypeAdapter(dict[str, PositiveFloat]).validate_json(
                self._path.read_bytes()
            )
        self._expected: dict[str, float] = {}
        self._taken: dict[str, float] = {}

    def record(self, kind: str, expected: float, taken: float) -> None:
        self._expected[kind] = self._expected.get(kind, 0) + expected
        self._taken[kind] = self._taken.get(kind, 0) + taken

    def of(self, kind: str) -> float:
        """A kind that has never run goes at the pace of the others."""
        overall = _blend(sum(self._taken.values()), sum(self._expected.values()), 1)
        before = self._earlier.get(kind, overall)
        return _blend(self._taken.get(kind, 0), self._expected.get(kind, 0), before)

    def save(self) -> None:
        paces = {kind: pace for kind, pace in self._earlier.items() if kind not in self._taken}
        paces |= {kind: self.of(kind) for kind in self._taken}
        with suppress(WekaharError), staged_file(self._path) as path:
            path.write_text(json.dumps(dict(list(paces.items())[-KINDS_KEPT:])))


def _blend(taken: float, expected: float, before: float) -> float:
    return (taken + PRIOR_SECONDS) / (expected + PRIOR_SECONDS / before)


def wall_seconds(tasks: Iterable[float], workers: int) -> float:
    """The time that tasks of these lengths take, when shared among workers."""
    lengths = list(tasks)
    return max(sum(lengths) / workers, max(lengths, default=0))


def duration(seconds: float) -> str:
    """A time as roughly as an estimate deserves: "8 s", "45 s", "3 min", "2.5 h"."""
    if seconds < 20:
        return f"{max(1, round(seconds))} s"
    if seconds < 100:
        return f"{5 * round(seconds / 5)} s"
    if seconds < 6000:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:.1f} h"
