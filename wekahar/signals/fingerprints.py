"""Hashes by which a model knows the recordings that it trained on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from wekahar.header import Ints
from wekahar.signals.overlaps import Trace, spread, traces_of
from wekahar.signals.recordings import Recordings

FINGERPRINT = 64  # marks of one subject


def _prints(trace: Trace) -> Ints:
    """A hash of each two marks in a row. With no samples to compare, one mark is too little."""
    keys = trace.marks()[0]
    return np.asarray((keys * 2039 + np.append(keys[1:], 0)) % 2**53)


def of_subjects(recordings: Recordings) -> dict[str, list[int]]:
    """A few hashes from all over each subject's recordings. They reveal no value of the signal."""
    found = defaultdict(list)
    for trace in traces_of(recordings):
        found[trace.subject].append(_prints(trace))
    return {
        subject: sorted(set(spread(np.concatenate(prints), FINGERPRINT)))
        for subject, prints in found.items()
    }


def trained_on(stored: Mapping[str, Sequence[int]], recordings: Recordings) -> list[str]:
    """The names of the recordings that share samples with those that gave these fingerprints."""
    known = np.array([each for prints in stored.values() for each in prints], np.int64)
    if not len(known):
        return []
    met = {
        trace: set(np.intersect1d(_prints(trace), known).tolist())
        for trace in traces_of(recordings)
    }
    everywhere = set().union(*met.values())
    shared = [everywhere.intersection(prints) for prints in stored.values()]
    certain = set().union(*(prints for prints in shared if len(prints) > 1))
    return list({trace.name: None for trace, prints in met.items() if prints & certain})
