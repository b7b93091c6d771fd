"""Many files to one Recordings: which to read, and how they belong together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from wekahar.errors import DataError, listing, notice
from wekahar.io import formats, loggers, rotation, sites, spelling, together
from wekahar.io.paths import Named, Paths
from wekahar.io.pattern import STRAY, Pattern, strays
from wekahar.io.reading import NoSignal, NotARecording, Options, Reading
from wekahar.io.streams import ACCELERATION, Series, Unwanted, read_streams
from wekahar.signals.chunks import Chunk
from wekahar.signals.notes import Note
from wekahar.signals.recordings import FileInfo, Origin, Recordings
from wekahar.signals.segments import Segment
from wekahar.signals.sensors import UNITS, Sensor
from wekahar.signals.spool import Spool
from wekahar.sources import Source
from wekahar.threads import in_order

MANY_LOST = 0.05  # the share of a recording in holes that gets a notice


def read_sources(
    sources: list[Source], origin: Origin, options: Options, pattern: Pattern | None = None
) -> Recordings:
    """Read files as one data set. Among several, one that holds no sensor is passed over."""
    spool, paths, alone = Spool(), Paths(sources), len(sources) == 1
    known = [
        source
        for source in sources
        if alone or source.suffix in formats.SUFFIXES or (pattern and pattern.names_suffix(source))
    ]
    assigned: dict[str, Mapping[str, str]] = {source.name: {} for source in known}
    matches = dict(pattern.assign(known)) if pattern else assigned
    unread: set[str] = set()
    dead: dict[str, NoSignal] = {}

    def read_one(source: Source) -> list[Series] | str:
        """A file's streams, or the reason to ignore it."""
        if source.name not in assigned:
            return f"it {formats.not_read(source) or 'is of no format that wekahar reads'}"
        if source.name not in matches:
            return f"its path does not match --pattern '{pattern and pattern.text}'"
        named = paths.named(source, matches[source.name])
        if named.kind and named.kind in UNITS.keys() - options.kinds and not alone:
            unread.add(Sensor(named.kind, "" if named.loose else named.position).name)
            return []
        if alone and options.columns:
            named = replace(named, kind=None)
        if named.signs and source.name.casefold().endswith("metadata.csv") and not alone:
            return []  # It has told the others their signs.
        if named.unused:
            return named.unused
        reading = Reading(source.name, options, matches[source.name])
        try:
            return read_streams(partial(_chunks, source), reading, named, spool)
        except Unwanted as others:
            unread.update(others.args[0])
            return []
        except DataError as error:
            harmless = isinstance(error, NotARecording | NoSignal) or named.kind not in (
                None,
                "acc",
            )
            if alone or not harmless:
                raise
            if isinstance(error, NoSignal):
                dead[source.name] = error
            return str(error).replace(source.name, "it").removesuffix(".")

    streams, ignored, used = [], [], dict.fromkeys(origin.paths)
    for source, outcome in zip(sources, in_order(read_one, sources), strict=True):
        if isinstance(outcome, str):
            if not paths.is_spare(source):
                ignored.append(_ignored(source.name, outcome))
        elif outcome:
            streams += outcome
            used[source.path] = None
    astray = strays(dict.fromkeys(stream.reading.name for stream in streams), matches)
    streams = [stream for stream in streams if stream.reading.name not in astray]
    ignored += [_ignored(name, STRAY) for name in astray]
    if dead and not any(stream.sensor.kind in ACCELERATION for stream in streams):
        raise dead[min(dead)]
    if dead:  # The notice of ignored files names only the first, which may be a README.
        notice(f"found only filler or a stuck signal in {listing(sorted(dead), 8)}.")
    origin = replace(origin, paths=tuple(used))
    together.share_subjects(streams)
    _name_subjects(streams, matches)
    found = _assembled(streams, spool, origin, options, ignored, unread)
    if alone and not found.origin.gravity:
        _notice_gravity_beside(sources[0])
    return found


def _notice_gravity_beside(source: Source) -> None:
    names = ("TotalAcceleration.csv", "Gravity.csv", "Accelerometer.csv")
    folder = source.path.absolute().parent
    if not source.packed and loggers.exports([source]):
        for name in [n for n in names if n != source.name and (folder / n).is_file()][:1]:
            notice(f"{name}, beside it, has gravity. Give the folder {folder.name} to read both.")


def _name_subjects(streams: list[Series], from_path: Mapping[str, Mapping[str, str]]) -> None:
    people = [(stream.reading.name, stream.segments[0].subject) for stream in streams]
    names = sites.subjects(people, from_path)
    for stream, person in zip(streams, people, strict=True):
        stream.give_to(names.get(person, ""))


def _refuse_namesakes(streams: list[Series]) -> None:
    """One name under two values of a site column may be two people, or one."""
    at_sites = [stream for stream in streams if stream.sites]
    if cause := sites.shared((s.timeline.subject, site) for s in at_sites for site in s.sites):
        column = at_sites[0].reading.site_column
        raise DataError(
            f"{cause}. If those are different people, pass --columns site={column}. For one "
            f"person, pass --columns position={column} if they are places on the body, and "
            f"otherwise --columns trial={column}."
        )


def _chunks(source: Source, reading: Reading) -> Iterable[Chunk]:
    return formats.format_of(source).read(source, reading)


def read_chunks(
    chunks: Callable[[Reading], Iterable[Chunk]], origin: Origin, options: Options
) -> Recordings:
    """Read what is not a file, such as a data frame."""
    spool = Spool()
    try:
        streams = read_streams(chunks, Reading(origin.name, options), Named(loose=True), spool)
    except Unwanted as others:
        raise _nothing(origin, [], others.args[0]) from None
    return _assembled(streams, spool, origin, options, [], set())


def _ignored(name: str, reason: str) -> Note:
    return Note(name, "ignored", reason, np.empty(0, np.int64))


def _assembled(
    streams: list[Series],
    spool: Spool,
    origin: Origin,
    options: Options,
    notes: list[Note],
    unread: set[str],
) -> Recordings:
    readings = {stream.reading.name: stream.reading for stream in streams}
    exported = {stream.reading.name for stream in streams if stream.named.export}
    _refuse_namesakes(streams)
    together.settle_positions(streams)
    rotation.settle(streams, spool)
    summed = {stream.reading.name for stream in streams if stream.sensor.kind == "gravity"}
    streams = together.with_totals(streams, spool)
    sensors = _sensors(streams)
    if not sensors or sensors[0].kind != "acc":
        raise _nothing(origin, notes, unread | {stream.sensor.name for stream in streams})
    together.notice_pooled(streams)
    streams = [stream for stream in streams if stream.sensor.kind != "gravity"]
    if options.intervals:
        together.label(streams, options.intervals, spool)
        notes += options.intervals.finish()
    together.date_exports(streams)  # A diary goes by the clocks in the files.
    shown = [stream for stream in streams if stream.sensor.kind in UNITS]
    files = _files(shown)
    used = summed | {file.name for file in files}
    for name, reading in readings.items():
        unread |= reading.unread
        if name in used:
            notes += reading.log.notes()
        elif name not in exported:
            notes.append(_ignored(name, "the file beside it has the same recording with gravity"))
    tracks: dict[str, list[Segment]] = defaultdict(list)
    for stream in streams:
        tracks[stream.sensor.name] += stream.segments
    faults = [
        replace(fault, sensor=stream.sensor.name, subject=stream.segments[0].subject)
        for stream in shown
        for fault in stream.faults
    ]
    notes = [
        replace(n, reason=n.reason.partition(". ")[0]) if n.action == "ignored" else n
        for n in notes
    ]
    _announce(notes)
    _notice_holes(tracks[sensors[0].name])
    if not sensors[0].gravity:
        notice("gravity is removed from these recordings (linear acceleration).")
    origin, first = replace(origin, gravity=sensors[0].gravity), tracks.pop(sensors[0].name)
    found = Recordings(origin, first, spool, files, notes, sensors, dict(tracks), faults)
    found = replace(found, unread=tuple(sorted(unread)), timezone=together.timezone(streams))
    found = found.harmonised()
    if not options.rename:
        spelling.notice_slips(found.segments)
    return found


def _sensors(streams: list[Series]) -> tuple[Sensor, ...]:
    """Accelerometers first, led by the one that most subjects wear; otherwise as they were met."""
    wearers: dict[Sensor, set[str]] = defaultdict(set)
    for stream in streams:
        if stream.sensor.kind in UNITS:
            wearers[stream.sensor].add(stream.key[0])

    def order(sensor: Sensor) -> tuple[int, int, bool]:
        return list(UNITS).index(sensor.kind), -len(wearers[sensor]), bool(sensor.position)

    return tuple(sorted(wearers, key=order))


def _files(streams: list[Series]) -> list[FileInfo]:
    """Each file, described by its first sensor. Those with acceleration come first."""
    groups = defaultdict(list)
    for stream in sorted(streams, key=lambda stream: stream.sensor.kind != "acc"):
        groups[stream.reading.name].append(stream)
    return [
        FileInfo(
            name,
            own[0].reading.device,
            own[0].columns,
            own[0].conversion.unit,
            own[0].conversion.told_by,
            own[0].sensor.gravity,
            listing(dict.fromkeys(stream.sensor.name for stream in own)),
            own[0].named.recording or name,
        )
        for name, own in groups.items()
    ]


def _nothing(origin: Origin, ignored: Sequence[Note], sensors: set[str]) -> DataError:
    """Why nothing was read. A cause that files share is told once."""
    if sensors:
        return DataError(
            f"{origin.name} has no accelerometer, only {listing(sorted(sensors))}. Give its "
            "acceleration too, or if this is acceleration, name it: --columns x=A,y=B,z=C."
        )
    files = defaultdict(list)
    for note in ignored:
        files[note.reason].append(note.file)
    commonest = sorted(files, key=lambda reason: -len(files[reason]))[:3]
    reasons = "; ".join(f"{listing(files[reason], 1)}: {reason}" for reason in commonest)
    return NotARecording(f"{origin.name} holds no recording ({reasons or 'it is empty'}).")


def _notice_holes(segments: list[Segment]) -> None:
    lost, kept = Counter[str](), Counter[str]()
    for segment in segments:
        lost[segment.recording] += segment.lost
        kept[segment.recording] += segment.samples
    shares = {name: lost[name] / (lost[name] + kept[name]) for name in kept}
    if worst := sorted((n for n in shares if shares[n] > MANY_LOST), key=lambda n: -shares[n]):
        told = listing((f"{shares[name]:.0%} of {name}" for name in worst), 3)
        notice(f"samples are missing in short holes: {told}.")


def _announce(notes: list[Note]) -> None:
    for action in ("skipped", "repaired", "ignored", "unused"):
        found = [note for note in notes if note.action == action]
        if found:
            first, count = found[0], sum(note.count or 1 for note in found)
            thing = {"ignored": "file", "unused": "interval"}.get(action, "record")
            things = f"{thing}s" if count > 1 else thing
            where = f", {first.place} {first.lines[0]}" if len(first.lines) else ""
            more = " wekahar inspect lists them all." if len(found) > 1 else ""
            verb = "did not use" if action == "unused" else action
            notice(f"{verb} {count:,} {things} ({first.file}{where}: {first.reason}).{more}")
    choices = defaultdict(list)
    for note in notes:
        if note.action == "chosen":
            choices[note.reason].append(note.file)
    for reason, names in choices.items():
        notice(f"{listing(names, 1)}: {reason}.")
