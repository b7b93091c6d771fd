"""What a read does about the same samples under two names."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from wekahar.errors import DataError, listing, notice
from wekahar.signals.notes import Note
from wekahar.signals.overlaps import Overlap, Trace, backups, overlaps_among, traces_of
from wekahar.signals.recordings import Recordings
from wekahar.signals.segments import Segment


def without_copies(recordings: Recordings) -> Recordings:
    """Refuse samples that two subjects share, and count a subject's duplicate recording once."""
    traces = traces_of(recordings)
    if len({(s.recording, s.subject, s.activity) for each in traces for s in each.segments}) < 2:
        return recordings
    overlaps = overlaps_among(traces)
    if across := [o for o in overlaps if len({o.first.subject, o.second.subject} - {""}) > 1]:
        raise _refusal(across)
    twins = {o.second: o.first for o in (*overlaps, *backups(traces)) if o.whole()}
    for twin, own in twins.items():
        _refuse_relabelled(twin, own)
    partial = [overlap for overlap in overlaps if overlap.second not in twins]
    again = {twin.name: (twin, own) for twin, own in twins.items()}.values()
    notes = [_note(twin, "ignored", f"it is a copy of {own.name}") for twin, own in again]
    if again:
        pairs = [f"{twin.name} is {own.name} again" for twin, own in again]
        notice(f"counted the same samples once: {_some(pairs)}.")
    if partial:
        notice(f"some samples occur twice, and both are kept: {_some(partial)}.")
    notes += [_note(o.second, "noted", f"some samples occur twice: {o}") for o in partial]
    recordings = replace(recordings, notes=[*recordings.notes, *notes])
    return _without(recordings, list(twins), traces) if twins else recordings


def _without(recordings: Recordings, twins: list[Trace], traces: list[Trace]) -> Recordings:
    """Less these recordings, and the other sensors' files that go with them alone."""
    dropped = {(twin.subject, twin.name) for twin in twins}
    takes = {(twin.subject, twin.segments[0].take) for twin in twins}
    takes -= {(t.subject, t.segments[0].take) for t in traces if (t.subject, t.name) not in dropped}
    for segment in chain(*recordings.others.values()):
        if (segment.subject, segment.take) in takes:
            dropped.add((segment.subject, segment.recording))

    def kept(segments: list[Segment]) -> list[Segment]:
        return [s for s in segments if (s.subject, s.recording) not in dropped]

    names = {name for _, name in dropped}
    return replace(
        recordings,
        segments=kept(recordings.segments),
        others={name: kept(segments) for name, segments in recordings.others.items()},
        faults=[f for f in recordings.faults if (f.subject, f.recording) not in dropped],
        files=[file for file in recordings.files if names.isdisjoint((file.name, file.recording))],
    )


def _some(things: Sequence[object]) -> str:
    more = f"; and {len(things) - 3:,} more" if len(things) > 3 else ""
    return "; ".join(map(str, things[:3])) + more


def _refuse_relabelled(twin: Trace, own: Trace) -> None:
    """Nothing tells which of two labels is right."""
    other, kept = ({s.activity for s in trace.segments} - {""} for trace in (twin, own))
    if other - kept and kept:
        raise DataError(
            f"{own.name} and {twin.name} hold the same samples, as {listing(sorted(kept))} and as "
            f"{listing(sorted(other))}. Remove the wrong one, or if those are one activity, merge "
            "them with --rename."
        )


def _note(trace: Trace, action: str, reason: str) -> Note:
    return Note(trace.name, action, reason, np.empty(0, np.int64))


def _refusal(overlaps: list[Overlap]) -> DataError:
    by_names = {(o.first.name, o.second.name): o for o in overlaps}
    pairs = [f"  '{o.first.subject}' and '{o.second.subject}': {o}" for o in by_names.values()]
    if len(pairs) > 10:
        pairs[10:] = [f"  and {len(pairs) - 10:,} more pairs"]
    return DataError(
        "the same samples appear under two subjects, so a score by subject would be too high. "
        "Remove one of each pair, or leave it out with --only-subjects:\n" + "\n".join(pairs)
    )
