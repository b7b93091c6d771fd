"""A chunk: some samples in a row, as a reader yields them and each stage passes them on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekahar.header import Floats, Ints
from wekahar.signals.sensors import Samples


@dataclass(frozen=True)
class Chunk:
    """Any number of samples of one subject, from sensors that share a clock.

    No stage writes into these arrays, and a reader must leave them alone once it has yielded them.
    """

    times: Floats  # (n,) seconds on the file's own clock, as logged
    samples: Samples  # by sensor name, each (3, n), as float64 or float32
    lines: Ints  # (n,) the line, row or block of each sample, from 1
    labels: Ints | None = None  # (n,) codes among the file's activities
    subject: str = ""
    trial: str = ""  # tells apart one subject's recordings in a file
    sites: frozenset[str] = frozenset()  # that a column names, for any of the samples

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: Any) -> Chunk:
        """Some of the samples, by a slice, a mask or their places."""
        samples = {name: values[:, rows] for name, values in self.samples.items()}
        labels = None if self.labels is None else self.labels[rows]
        about = self.subject, self.trial, self.sites
        return Chunk(self.times[rows], samples, self.lines[rows], labels, *about)


def joined(chunks: Sequence[Chunk]) -> Chunk:
    """One chunk from several that follow one another."""
    first = chunks[0]
    if len(chunks) == 1:
        return first
    labels = [chunk.labels for chunk in chunks if chunk.labels is not None]
    return replace(
        first,
        times=np.concatenate([chunk.times for chunk in chunks]),
        samples={
            name: np.concatenate([chunk.samples[name] for chunk in chunks], axis=1)
            for name in first.samples
        },
        lines=np.concatenate([chunk.lines for chunk in chunks]),
        labels=np.concatenate(labels) if labels else None,
    )
