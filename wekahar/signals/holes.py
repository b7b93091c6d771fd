"""Keeping windows that are largely interpolated out of training."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wekahar.errors import DataError, listing, notice
from wekahar.header import Floats
from wekahar.signals.segments import Segment
from wekahar.signals.spool import Piece, Spool
from wekahar.signals.windows import Block, Cut

LONGEST_HOLE = 0.5  # seconds that a window may bridge: about one step of a walk


class Holes:
    """The long holes in some segments, and in the sensors beside them."""

    def __init__(self, spool: Spool, segments: Sequence[Segment]) -> None:
        self._spool, self._segments = spool, segments
        self._found: dict[Piece, Floats] = {}  # by a segment's first piece
        self._lost: Counter[str] = Counter()  # windows, by recording

    def _of(self, segment: Segment) -> Floats:
        """The start and the end of each, of shape (2, holes), on the recording's time."""
        if segment.pieces[0] not in self._found:
            longest, found, before = max(LONGEST_HOLE, 3 / segment.rate), [], segment.start
            for piece in segment.pieces:
                times = np.r_[before, self._spool.times(piece)]
                places = np.flatnonzero(np.diff(times) > longest + 1e-6)
                found.append(times[[places, places + 1]])
                before = piece.last
            self._found[segment.pieces[0]] = np.hstack(found)
        return self._found[segment.pieces[0]]

    def avoided(self, blocks: Iterable[Block], cut: Cut) -> Iterator[Block]:
        """The windows that reach into none. Each block must lie within one segment."""
        for block in blocks:
            lead, sound = self._segments[block.segments[0]], np.ones(len(block.starts), bool)
            lasts = block.starts + (cut.length - 1) / cut.rate
            for segment in (lead, *lead.beside):
                starts, ends = self._of(segment) + (segment.epoch - lead.epoch)
                begun = np.searchsorted(starts, lasts - 0.5 / cut.rate)
                sound &= begun == np.searchsorted(ends, block.starts + 0.5 / cut.rate)
            if sound.all():
                yield block
                continue
            self._lost[lead.recording] += int(np.count_nonzero(~sound))
            if sound.any():
                windows = {name: each[sound] for name, each in block.windows.items()}
                yield Block(windows, block.starts[sound], block.segments[sound])

    def tell(self, none_left: bool) -> None:
        """Say which recordings have lost windows."""
        cause = f"a hole of over {LONGEST_HOLE:g} s, in {listing(self._lost, 3)}"
        if self._lost and none_left:
            raise DataError(f"every window would bridge {cause}. Choose a shorter --window.")
        if self._lost:
            notice(f"left out {self._lost.total():,} of the windows, which bridge {cause}.")
