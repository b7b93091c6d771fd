"""Labelling recordings from a diary: which rows are whose, and whether the whole is certain."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np

from wekahar.errors import DataError, listing, notice
from wekahar.header import Floats
from wekahar.io.placing import AS_DATES, AS_TIMES, SINCE_1970, Interval, Placing, Span, Timeline
from wekahar.io.text.dates import DAY
from wekahar.signals.notes import Note
from wekahar.sources import unzipped
from wekahar.text import match_key


@dataclass(frozen=True)
class Spans:
    """A recording's labels on its own clock: in order, apart, and without their ends."""

    subject: str
    starts: Floats
    ends: Floats
    activities: list[str]
    how: str  # the way in which the diary was read, where there was a choice


@dataclass
class Diary(Placing):
    others: dict[str, set[str]] = field(default_factory=dict)  # the values of unknown columns
    sheets: set[str] = field(default_factory=set)  # their names, if no column says whose a row is
    _uses: list[tuple[Interval, Timeline, float]] = field(default_factory=list)
    _relative: set[str] = field(default_factory=set)  # recordings that it times from their start

    def label(self, line: Timeline) -> Spans:
        """The labels of one recording. Call `finish` after the last."""
        rows = self._rows_for(line)
        spans, how = self._place(rows, line) if rows else ([], "")
        placed = sorted(
            ((span, row) for span, row in zip(spans, rows, strict=True) if span),
            key=lambda each: each[0],
        )
        if how not in (AS_DATES, AS_TIMES, SINCE_1970):
            self._relative.add(line.recording)
        self._uses += [(row, line, span[0]) for span, row in placed]
        subjects = {match_key(row.subject): row.subject for _, row in placed}
        if not line.subject and len(subjects) > 1:
            raise DataError(
                f"{self.name} gives {line.recording} several subjects ({listing(subjects.values())}"
                "). Name each file's subject with --pattern, or add a recording column."
            )
        starts, ends, activities = self._apart(placed, line)
        said = f"labelled from {self.name}, read {how}" if placed and not self.scale else ""
        subject = line.subject or min(subjects.values(), default="")
        return Spans(subject, np.array(starts), np.array(ends), activities, said)

    def finish(self) -> list[Note]:
        """Check the labelling as a whole, and note the lines that labelled nothing."""
        if not self._uses:
            raise DataError(
                f"no interval in {self.name} falls within a recording. "
                "Check its times, their zone, and its subjects and recording names."
            )
        uses = defaultdict(list)
        for row, line, start in self._uses:
            uses[row].append((line, start))
        for row in sorted(uses, key=lambda row: row.line):
            self._check_uses(row, uses[row])
        if shared := [row for row in uses if len({line.subject for line, _ in uses[row]}) > 1]:
            first = min(row.line for row in shared)
            notice(f"{self.name} names no subject, so line {first} labels several people at once.")
        unused = [row.line for row in self.rows if row.line and row not in uses]
        reason = "the interval falls within no recording"
        return [Note(self.name, "unused", reason, np.array(unused))] if unused else []

    def _check_uses(self, row: Interval, uses: list[tuple[Timeline, float]]) -> None:
        names = sorted({line.recording for line, _ in uses})
        people = {(line.subject, line.recording) for line, _ in uses}
        dated = all(line.dated for line, _ in uses)
        if self.kind == "times" and dated and np.ptp([start for _, start in uses]) > DAY / 2:
            raise self._error(
                row, f"this time falls on several days ({listing(names, 3)}). Add dates"
            )
        absolute = self._relative.isdisjoint(names)
        if len(people) > 1 and not (absolute or row.subject or row.recording):
            raise DataError(
                f"{self.name} does not say which recording each interval is in. "
                "Add a subject or a recording column."
            )
        own = {match_key(row.subject) in _names(line) for line, _ in uses}
        if len(own) > 1 and not any(line.subject for line, _ in uses) and not row.recording:
            raise self._error(row, f"it fits {listing(names, 3)}. Name subjects with --pattern")

    @cached_property
    def _by_subject(self) -> dict[str, list[Interval]]:
        groups = defaultdict(list)
        for row in self.rows:
            groups[match_key(row.subject)].append(row)
        return dict(groups)

    def _rows_for(self, line: Timeline) -> list[Interval]:
        """The rows of this subject and this file. A file may bear its subject's name."""
        names = {match_key(line.subject)} if line.subject else _names(line)
        if len(self.sheets) > 1 and self.sheets & (names | _names(line)):
            raise DataError(
                f"the sheets of {self.name} seem to be named for subjects or recordings. Add a "
                "subject or a recording column to each."
            )
        for column, values in self.others.items():
            if len(values) > 1 and values & (names | _names(line)):
                raise DataError(
                    f"the column '{column}' of {self.name} seems to say whose each row is. Call it "
                    "subject or recording if so, and otherwise remove it."
                )
        own = names & self._by_subject.keys()
        rows = self.rows
        if "" not in self._by_subject and (line.subject or len(own) == 1):
            rows = self._by_subject[own.pop()] if own else []
        files = {name for name in {row.recording for row in rows} if _is_file(name, line)}
        return [row for row in rows if row.recording in files]

    def _apart(
        self, placed: list[tuple[Span, Interval]], line: Timeline
    ) -> tuple[list[float], list[float], list[str]]:
        """Starts, ends and activities, with overlapping rows of one activity joined."""
        starts: list[float] = []
        ends: list[float] = []
        activities: list[str] = []
        slack, previous = 0.5 / line.rate if line.rate else 1e-5, 0
        for (start, end), row in placed:
            if not row.activity:
                continue
            if ends and start <= ends[-1] and match_key(row.activity) == match_key(activities[-1]):
                ends[-1] = max(ends[-1], end)
                continue
            if ends and start < ends[-1] - slack:
                raise self._error(
                    row,
                    f"this interval overlaps one of another activity (line {previous}) in "
                    f"{line.recording}. Mend it, or add a recording column",
                )
            starts.append(max([start, *ends[-1:]]))
            ends.append(max(end, starts[-1]))
            activities.append(row.activity)
            previous = row.line
        return starts, ends, activities


def _folder_and_stem(recording: str) -> str:
    path = PurePosixPath(unzipped(recording))
    return str(path).removesuffix(path.suffix)


def _names(line: Timeline) -> set[str]:
    """The names of a file, its folders and its export."""
    paths = map(_folder_and_stem, filter(None, (line.recording, line.export)))
    return {match_key(part) for path in paths for part in path.split("/")}


def _is_file(wanted: str, line: Timeline) -> bool:
    """Whether a diary's name for a file or an export, with or without its suffix, ends its path."""
    ending = "/" + wanted.casefold().replace("\\", "/")
    return not wanted or any(
        f"/{name.casefold()}".endswith(ending)
        for path in filter(None, (line.recording, line.export))
        for name in (path, unzipped(path), _folder_and_stem(path))
    )
