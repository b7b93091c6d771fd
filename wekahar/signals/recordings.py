"""Recordings: what was read, as segments of named sensors whose samples load by range."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from wekahar.errors import DataError, listing, notice
from wekahar.header import Floats
from wekahar.options import Names
from wekahar.signals import align
from wekahar.signals.notes import Fault, Note
from wekahar.signals.segments import Segment, Stretch, median_rate, merged, stretches
from wekahar.signals.sensors import FIRST, Samples, Sensor, select
from wekahar.signals.spool import Spool
from wekahar.text import natural, pick, spellings

PAGE = 2**18  # samples that are loaded at once
SIMULATED = (
    "Simulated data: these figures say nothing about real people. For real data, run "
    "make exp3 DATA=FOLDER, or give wekahar a folder in place of demo."
)


@dataclass(frozen=True)
class FileInfo:
    name: str
    device: str
    columns: str
    units: str
    units_from: str
    gravity: bool
    sensors: str = "acc"
    recording: str = ""  # the name that its segments have, or begin with


@dataclass(frozen=True)
class Origin:
    """Where data came from, and what is known about it as a whole."""

    name: str
    dataset: str = ""  # the name of a public or simulated data set
    citation: str = ""
    simulated: bool = False
    gravity: bool = True
    rate: float | None = None  # nominal
    labels: tuple[str, ...] = ()  # in the publisher's order
    scenarios: dict[str, list[str]] = field(default_factory=dict)
    test_subjects: tuple[str, ...] = ()
    paths: tuple[Path, ...] = ()


@dataclass(frozen=True, repr=False)
class Recordings:
    """`segments` are the first sensor's, in order of subject, then as recorded.

    `others` has the other sensors' segments, each on its own clock. `choose` brings sensors onto
    one clock, and `load` then gives them all.

    >>> import wekahar
    >>> wekahar.read("demo").only(subjects="p001,p007").subjects
    ['p001', 'p007']
    """

    origin: Origin
    segments: list[Segment]
    spool: Spool
    files: list[FileInfo] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    sensors: tuple[Sensor, ...] = (Sensor(),)
    others: dict[str, list[Segment]] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    unread: tuple[str, ...] = ()  # sensors that the files have, but that were not asked for
    chosen: bool = False
    timezone: str | None = None  # where they were recorded, if their clock is UTC and they tell

    def __repr__(self) -> str:
        return (
            f"<Recordings {self.origin.name}: {self.samples:,} samples, "
            f"{len(self.subjects)} subjects, {len(self.activities)} activities>"
        )

    @property
    def samples(self) -> int:
        return sum(segment.samples for segment in self.segments)

    @property
    def subjects(self) -> list[str]:
        return sorted({segment.subject for segment in self.segments} - {""}, key=natural)

    @property
    def activities(self) -> list[str]:
        found = {segment.activity for segment in self.segments} - {""}
        known = [label for label in self.origin.labels if label in found]
        return known + sorted(found.difference(known), key=natural)

    @property
    def labelled(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.activity]

    @property
    def rate(self) -> float:
        """The working rate, in Hz, when none is asked for."""
        return self.origin.rate or median_rate(self.labelled or self.segments)

    def load(
        self, segment: Segment, start: int = 0, stop: int | None = None
    ) -> tuple[Floats, Samples]:
        """Times (n,) in seconds, and each sensor's samples (3, n), for a range of a segment.

        Until sensors are chosen, this gives the first alone.
        """
        rows = segment.rows(self.spool, start, stop)
        others = [align.sampled(self.spool, each, segment, rows[0]) for each in segment.beside]
        names = [sensor.name for sensor in self.sensors]
        return rows[0], dict(zip(names, [rows[1:], *others], strict=False))

    def pages(self, segment: Segment) -> Iterator[tuple[Floats, Samples]]:
        """A segment's times and samples, in parts of bounded size."""
        for start in range(0, segment.samples, PAGE):
            yield self.load(segment, start, start + PAGE)

    def stretches(self) -> list[Stretch]:
        """The unbroken stretches, whatever their labels."""
        return stretches(self.segments)

    @property
    def _tracks(self) -> dict[str, list[Segment]]:
        """Each sensor's segments as they were read."""
        return {self.sensors[0].name: self.segments} | self.others

    def choose(self, sensors: Names = None) -> Recordings:
        """These sensors alone, on the first one's clock, wherever all of them were recording.

        None keeps an earlier choice, and else takes the first accelerometer.
        """
        if sensors is None and self.chosen:
            return self
        chosen = select(self.sensors, FIRST if sensors is None else sensors)
        rest = [*(sensor.name for sensor in self.sensors[1:]), *self.unread]
        if sensors in (None, FIRST) and rest and not self.chosen:
            notice(
                f"using {chosen[0].name} alone, and not {listing(rest, 8)}. "
                "Pass --sensors all, or a list, for more."
            )
        if self.chosen and chosen == self.sensors:
            return self
        tracks = self._tracks
        segments = self._own(chosen[0])
        for sensor in chosen[1:]:
            segments = self._aligned(segments, chosen[0].name, sensor.name)
        self._notice_lacking([sensor.name for sensor in chosen])
        gravity = next((s.gravity for s in chosen if s.kind == "acc"), self.origin.gravity)
        origin = replace(self.origin, gravity=gravity) if self.origin.gravity else self.origin
        return replace(
            self, origin=origin, segments=segments, sensors=chosen, others=tracks, chosen=True
        )

    def _own(self, sensor: Sensor) -> list[Segment]:
        """A sensor's segments. One with no labels of its own takes an accelerometer's."""
        own, first = self._tracks[sensor.name], next(iter(self._tracks.values()))
        if not own:
            raise DataError(f"none of these recordings has the sensor {sensor.name}.")
        if any(s.activity for s in own) or not any(s.activity for s in first):
            return own
        return align.labelled(self.spool, own, first)

    def _aligned(self, segments: list[Segment], lead: str, other: str) -> list[Segment]:
        found = align.aligned(self.spool, segments, self._tracks[other])
        if not found:
            raise DataError(
                f"the sensors {lead} and {other} never overlap in time, in one subject, so they "
                "cannot be used together. Choose one with --sensors, or check their clocks."
            )
        worn = {segment.subject for segment in self._tracks[other]}
        before, after = Counter[str](), Counter[str]()
        for counts, group in ((before, segments), (after, found)):
            for segment in group:
                if segment.subject in worn:
                    counts[segment.recording] += segment.samples
        if short := [name for name in before if after[name] < 0.9 * before[name]]:
            notice(
                f"{lead} and {other} do not overlap for much or all of {listing(short, 3)}. Left "
                f"out {1 - after.total() / before.total():.1%} of the samples."
            )
        return found

    def _notice_lacking(self, names: list[str]) -> None:
        wearers = {name: {s.subject for s in track} for name, track in self._tracks.items()}
        everyone = set().union(*wearers.values())
        for name in names:
            if lacking := sorted(everyone - wearers[name], key=natural):
                notice(f"left out the subjects that have no {name}: {listing(lacking, 8)}.")

    def _changed(self, change: Callable[[list[Segment]], list[Segment]]) -> Recordings:
        """With the same change made to every sensor's segments."""
        others = {name: change(track) for name, track in self.others.items()}
        return replace(self, segments=change(self.segments), others=others)

    def only(self, *, activities: Names = None, subjects: Names = None) -> Recordings:
        result = self
        if activities is not None:
            kept = pick("activity", activities, self.activities)

            def narrowed(track: list[Segment]) -> list[Segment]:
                if not any(segment.activity for segment in track):
                    return track  # It serves wherever a labelled sensor does.
                return [replace(s, joined=False) for s in track if s.activity in kept]

            labels = tuple(dict.fromkeys([*self.origin.labels, *self.activities]))
            result = replace(self._changed(narrowed), origin=replace(self.origin, labels=labels))
        if subjects is not None:
            everyone = {s.subject for s in chain(self.segments, *self.others.values())} - {""}
            people = pick("subject", subjects, sorted(everyone, key=natural))
            result = result._changed(lambda track: [s for s in track if s.subject in people])
            result = replace(result, faults=[f for f in self.faults if f.subject in people])
        return result

    def renamed(
        self, activities: Mapping[str, str] | None = None, subjects: Mapping[str, str] | None = None
    ) -> Recordings:
        """With other names for some activities or subjects. An activity of "" is no label."""
        what, who = activities or {}, subjects or {}

        def change(track: list[Segment]) -> list[Segment]:
            runs: list[list[Segment]] = []
            for old in track:
                activity = what.get(old.activity, old.activity)
                if not (old.joined and runs and runs[-1][0].activity == activity):
                    runs.append([])
                subject = who.get(old.subject, old.subject)
                same = (activity, subject) == (old.activity, old.subject)
                runs[-1].append(old if same else replace(old, activity=activity, subject=subject))
            order = {run[0].subject: natural(run[0].subject) for run in runs}
            return [
                replace(merged(run), activity=run[0].activity, joined=run[0].joined)
                if run[1:]
                else run[0]
                for run in sorted(runs, key=lambda run: order[run[0].subject])
            ]

        def names(old: Iterable[str]) -> list[str]:
            return list(dict.fromkeys(filter(None, (what.get(name, name) for name in old))))

        scenarios = {title: names(members) for title, members in self.origin.scenarios.items()}
        origin = replace(self.origin, labels=tuple(names(self.origin.labels)), scenarios=scenarios)
        faults = [replace(f, subject=who.get(f.subject, f.subject)) for f in self.faults]
        return replace(self._changed(change), origin=origin, faults=faults)

    def harmonised(self) -> Recordings:
        """With one spelling for each subject and activity, in order of subject."""
        subjects, activities = Counter[str](), Counter[str]()
        for segment in chain(*self._tracks.values()):
            subjects[segment.subject] += segment.samples
            activities[segment.activity] += segment.samples
        who, what = spellings(subjects), spellings(activities)
        if respelt := [f"'{old}' as '{new}'" for old, new in (who | what).items() if old != new]:
            notice(f"took {listing(respelt)}.")
        return self.renamed(what, who)

    def without_gravity(self, as_written: bool = False) -> Recordings:
        """With linear acceleration as each `acc`, if the files have it. Otherwise the same.

        `as_written` keeps the files' own signs. Call this before `choose`.
        """
        tracks, sensors = self._tracks, []
        for sensor in self.sensors:
            if sensor.kind == "acc":
                if linear := tracks.get(replace(sensor, kind="linear").name):
                    tracks[sensor.name], sensor = linear, replace(sensor, gravity=False)
                if as_written and not sensor.gravity:
                    tracks[sensor.name] = [
                        replace(s, scale=abs(s.scale)) for s in tracks[sensor.name]
                    ]
            sensors.append(sensor)
        if sensors[0].gravity:
            return self
        origin = replace(self.origin, gravity=False)
        first = tracks[sensors[0].name]
        return replace(
            self, origin=origin, segments=first, sensors=tuple(sensors), others=tracks, chosen=False
        )

    def digest(self) -> str:
        """A hash of the subjects, labels and samples of every sensor."""
        total = hashlib.sha256()
        rest = [self._tracks[sensor.name] for sensor in self.sensors[1:]]
        for segment in chain(self.segments, *rest):
            total.update(repr((segment.subject, segment.activity)).encode())
            for start in range(0, segment.samples, PAGE):
                total.update(segment.rows(self.spool, start, start + PAGE).data)
        return total.hexdigest()
