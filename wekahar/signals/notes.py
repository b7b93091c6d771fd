"""What happened to a file's records, and what was wrong with its signal."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekahar.header import Ints

MOST_LINES = 1_000_000  # that one note lists


@dataclass(frozen=True)
class Note:
    """Something that happened to some lines of a file, or to all of it."""

    file: str
    action: str  # skipped, repaired, chosen, unused, noted or ignored
    reason: str
    lines: Ints
    unlisted: int = 0  # records past the first MOST_LINES
    place: str = "line"  # what `lines` count

    @property
    def count(self) -> int:
        return len(self.lines) + self.unlisted


@dataclass(frozen=True)
class Fault:
    """A stretch of bad signal. In `Recordings.faults`, times are on the recording's own time."""

    kind: str
    start: float
    end: float
    cut: bool = False  # whether its samples were left out
    seconds: float = 0.0  # how much of it is bad, if not all
    sensor: str = ""  # `read` fills in the rest
    recording: str = ""
    subject: str = ""
    epoch: float = 0.0  # add it to `start` for the file's own time
    dated: bool = False  # these three are as in Segment
    utc: bool = False
    time_of_day: bool = False

    @property
    def duration(self) -> float:
        return self.seconds or self.end - self.start


class Log:
    """Collects one file's notes."""

    def __init__(self, file: str, most: int = MOST_LINES) -> None:
        self.file, self._most = file, most
        self.place = "line"
        self._lines: dict[tuple[str, str], list[Ints]] = {}
        self._counts: Counter[tuple[str, str]] = Counter()

    def _add(self, action: str, reason: str, lines: Any, count: int = 0) -> None:
        room = self._most - self._counts[action, reason]
        if len(lines) and room > 0:
            self._lines.setdefault((action, reason), []).append(np.array(lines[:room], np.int64))
        self._counts[action, reason] += count or len(lines)

    def skip(self, reason: str, lines: Any, count: int = 0) -> None:
        """`count` is for more records than `lines` lists."""
        self._add("skipped", reason, lines, count)

    def skip_all(self, reason: str, other: Log) -> None:
        """Take over the skips that another log kept."""
        for note in other.notes():
            self.skip(reason, note.lines, note.count)

    def repair(self, reason: str, lines: Any) -> None:
        self._add("repaired", reason, lines)

    def choose(self, reason: str, lines: Any) -> None:
        if ("chosen", reason) not in self._lines:
            self._add("chosen", reason, lines)

    def remark(self, reason: str, lines: Any) -> None:
        self._add("noted", reason, lines)

    def notes(self) -> list[Note]:
        listed = {key: np.sort(np.concatenate(lines)) for key, lines in self._lines.items()}
        return [
            Note(self.file, *key, lines, self._counts[key] - len(lines), self.place)
            for key, lines in listed.items()
        ]
