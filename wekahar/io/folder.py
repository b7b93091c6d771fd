"""Many files to one Recordings: which to read, and whether they belong together."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from wekahar.errors import DataError, listing, notice
from wekahar.io import devices, units
from wekahar.io.pattern import Pattern
from wekahar.io.text.layout import NotARecording
from wekahar.io.text.reader import read_file
from wekahar.io.text.records import Options
from wekahar.signals.notes import Log, Note
from wekahar.signals.recordings import (
    FileInfo,
    Origin,
    Recordings,
    Segment,
    Spool,
    harmonise,
)
from wekahar.sources import Source
from wekahar.threads import in_order

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".tab")


def _place(source: Source) -> tuple[str, str]:
    path = PurePosixPath(source.name.casefold().removesuffix(".gz"))
    return str(path.parent), path.stem


def _reason_to_ignore(source: Source, stems: dict[str, set[str]]) -> str | None:
    folder, stem = _place(source)
    if source.suffix not in TEXT_SUFFIXES:
        return f"its name does not end in {listing(TEXT_SUFFIXES)}"
    beside = any("acc" in other for other in stems[folder])
    names = devices.OTHER_FILES + f"|{devices.DOUBTFUL_FILES}" * beside
    if "acc" not in (rest := re.sub(rf"(?<![a-z])({names})(?![a-z])", "", stem)) and rest != stem:
        return "its name is another sensor's"
    if devices.SUPERSEDED.get(stem) in stems[folder]:
        return "the file beside it has the same recording with gravity"
    return None


def read_sources(
    sources: list[Source], origin: Origin, options: Options, pattern: Pattern | None = None
) -> Recordings:
    spool, stems = Spool(), defaultdict(set)
    for folder, stem in map(_place, sources):
        stems[folder].add(stem)

    def read_one(source: Source) -> tuple[list[Segment], FileInfo, Log] | str:
        """A file's contents, or the reason to ignore it."""
        if len(sources) > 1 and (reason := _reason_to_ignore(source, stems)):
            return reason
        from_path = pattern.match(source) if pattern else {}
        if from_path is None:
            return f"its path does not match --pattern '{pattern and pattern.text}'"
        try:
            return read_file(source, options, from_path, spool)
        except NotARecording as error:
            if len(sources) == 1:
                raise
            return "it" + str(error).removeprefix(source.name).removesuffix(".")

    segments, files, notes, paths = [], [], [], dict.fromkeys(origin.paths)
    archived = len(sources) > 1 and any(source.packed for source in sources)
    seen: dict[tuple[object, ...], Source] = {}
    for source, outcome in zip(sources, in_order(read_one, sources), strict=True):
        if archived and not isinstance(
            outcome, str
        ):  # A backup beside the files must not count twice.
            head = spool.get(outcome[0][0].pieces, 2)[1, :50]
            mark = (
                _place(source)[1],
                head.tobytes(),
                *((s.subject, s.activity, s.samples) for s in outcome[0]),
            )
            twin = seen.setdefault(mark, source)
            if twin is not source and (twin.packed or source.packed):
                outcome = f"it is a copy of {twin.name}"
        if isinstance(outcome, str):
            notes.append(Note(source.name, "ignored", outcome, np.empty(0, np.int64)))
        else:
            segments += outcome[0]
            files.append(outcome[1])
            paths[source.path] = None
            notes += outcome[2].notes()
    if not files:
        reasons = "; ".join(f"{note.file}: {note.reason}" for note in notes[:3])
        raise NotARecording(f"{origin.name} holds no recording ({reasons or 'it is empty'}).")
    segments, respelt = harmonise(segments)
    if respelt:
        notice("took " + listing(f"'{old}' as '{new}'" for old, new in respelt.items()) + ".")
    _check_together(segments, files, options)
    if options.intervals and (lines := options.intervals.unused()):
        reason = "the interval falls within no recording"
        notes.append(Note(options.intervals.name, "unused", reason, np.array(lines)))
    _announce(notes, files)
    origin = replace(origin, gravity=files[0].gravity, paths=tuple(paths))
    return Recordings(origin, segments, spool, files, notes)


def _check_together(segments: list[Segment], files: list[FileInfo], options: Options) -> None:
    without = [file.name for file in files if not file.gravity]
    if 0 < len(without) < len(files):
        raise units.mixed(listing(without, 3), next(file.name for file in files if file.gravity))
    intervals = options.intervals
    if intervals and not any(segment.activity for segment in segments):
        raise DataError(
            f"no interval in {intervals.name} falls within a recording. "
            "Check its times, subjects and recording names."
        )
    unplaced = intervals and not any(row.subject or row.recording for row in intervals.rows)
    if intervals and unplaced and len({s.recording for s in segments if s.activity}) > 1:
        starts = {s.clock - s.start for s in segments if s.dated}
        if not intervals.dates and not (starts and intervals.rows[0].start > 1e8):
            raise DataError(
                f"{intervals.name} does not say which recording each interval is in. "
                "Add a subject or a recording column."
            )


def _announce(notes: list[Note], files: list[FileInfo]) -> None:
    for action in ("skipped", "repaired", "ignored", "unused"):
        found = [note for note in notes if note.action == action]
        if found:
            first, count = found[0], sum(len(note.lines) or 1 for note in found)
            things = {"ignored": "file", "unused": "interval"}.get(action, "record") + "s" * (
                count > 1
            )
            where = f", line {first.lines[0]}" if len(first.lines) else ""
            more = " wekahar inspect lists them all." if len(found) > 1 else ""
            verb = "did not use" if action == "unused" else action
            notice(f"{verb} {count:,} {things} ({first.file}{where}: {first.reason}).{more}")
    choices: dict[str, list[str]] = {}
    for note in notes:
        if note.action == "chosen":
            choices.setdefault(note.reason, []).append(note.file)
    for reason, names in choices.items():
        notice(f"{listing(names, 1)}: {reason}.")
    if not files[0].gravity:
        notice("gravity is removed from these recordings (linear acceleration).")
