"""Lines that arrive on a pipe, as samples in SI units, without waiting for more."""

import codecs
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

import numpy as np

from wekahar import limits, sources
from wekahar.errors import DataError, listing, notice
from wekahar.header import Floats
from wekahar.io import units
from wekahar.io.checking import checked
from wekahar.io.reading import Reading
from wekahar.io.text.dates import MonthFirst
from wekahar.io.text.dialect import HEAD_LINES, is_data, sniff
from wekahar.io.text.reader import from_text
from wekahar.io.units import Conversion, Evidence
from wekahar.signals import align
from wekahar.signals.chunks import Chunk
from wekahar.signals.notes import Log
from wekahar.signals.sensors import Samples, Sensor, kinds_for

NAME = "standard input"
READ_BYTES = 2**18  # at most, of those that have arrived
FIRST_RECORDS = 16  # that show the layout and the clock
UNIT_SECONDS = (0.9, 10)  # the least and the most that gravity has to show the unit in


class Pushes:
    """Times (n,) and samples (3, n) of these sensors, from text in any layout that a file may have.

    `options` are the reading options. Without `gravity`, each `acc` is linear acceleration. Iterate
    over it once. From the first push on, `reading` says whether times are dated.
    """

    def __init__(
        self,
        binary: IO[bytes],
        options: Mapping[str, Any],
        sensors: Sequence[str],
        gravity: bool = True,
    ) -> None:
        how = checked({**options, "sensors": kinds_for(sensors)})
        self.reading = Reading(NAME, how)
        self.reading.log = Log(NAME, most=1)
        self._binary, self._encoding = binary, options.get("encoding")
        self._wanted, self._gravity = sensors, gravity
        self._conversions: dict[str, Conversion] = {}
        self._parts: dict[str, list[str]] = {}  # what is summed for each wanted sensor
        self._joiner = align.Joiner([])

    def __iter__(self) -> Iterator[tuple[Floats, Samples]]:
        held: list[Chunk] = []
        for chunk in self._chunks():
            held.append(chunk)
            if self._parts or self._settle(held, final=False):
                yield from self._converted(held, final=False)
                held = []
        if not (held or self._parts):
            raise DataError(f"{NAME} has no usable samples.")
        if held:
            self._settle(held, final=True)
        yield from self._converted(held, final=True)
        for note in self.reading.log.notes():
            if note.action == "skipped":
                notice(f"skipped {note.count:,} records (line {note.lines[0]}: {note.reason}).")

    @property
    def positions(self) -> list[str]:
        """The parts of the body that the text names for these sensors, from the first push on."""
        used = (part for parts in self._parts.values() for part in parts)
        return sorted({self.reading.positions[part] for part in used} - {""})

    def _chunks(self) -> Iterator[Chunk]:
        """Each chunk as it is read. Two recordings may follow one another, but not take turns."""
        met: list[tuple[str, str]] = []
        try:
            for chunk in from_text(self._blocks(), self.reading):
                if (whose := (chunk.subject, chunk.trial)) not in met:
                    met.append(whose)
                elif whose != met[-1]:
                    raise DataError(f"{NAME} mixes several subjects or trials. Send one at a time.")
                yield chunk
        except MonthFirst:
            raise DataError(f"{NAME} has its month first. Pass --date-order mdy.") from None

    def _blocks(self) -> Iterator[str]:
        """Whole lines, as soon as they are there. The first block has the first few records."""
        name = sources.decoded(io.BytesIO(), self._encoding).encoding
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(name)(), True)
        read, text, begun = getattr(self._binary, "read1", self._binary.read), "", False
        with sources.reading(NAME, self._encoding):
            while content := read(READ_BYTES):
                text += decoder.decode(content)
                end = text.rfind("\n") + 1
                if len(text) - end > limits.LINE_CHARACTERS:
                    raise DataError(
                        f"{NAME} has a line of over {limits.LINE_CHARACTERS:,} characters."
                    )
                if end and (begun := begun or _shows_layout(text[:end])):
                    yield text[:end]
                    text = text[end:]
            if text := text + decoder.decode(b"", final=True):
                yield text

    def _settle(self, held: list[Chunk], final: bool) -> bool:
        """Find the units, and which columns give each wanted sensor, if there is enough to tell."""
        least, most = UNIT_SECONDS
        seconds = max(chunk.times[-1] for chunk in held) - held[0].times[0]
        final = final or seconds > most or sum(map(len, held)) > 100_000
        if seconds < least and not final:
            return False
        values = defaultdict(list)
        for chunk in held:
            for name, own in chunk.samples.items():
                values[name].append(own)
        evidence = {name: _evidence(np.hstack(own), seconds) for name, own in values.items()}
        try:
            self._conversions = units.settle_all(self.reading, evidence)
            self._parts = {name: self._sources(name) for name in self._wanted}
        except DataError:
            if final:
                raise
            return False
        self._joiner = align.Joiner([part for parts in self._parts.values() for part in parts])
        for note in self.reading.log.notes():
            if note.action == "chosen":
                notice(f"{NAME}: {note.reason}.")
        return True

    def _sources(self, name: str) -> list[str]:
        """The stream's sensors whose sum is this one."""
        own, wanted = [Sensor.named(each) for each in self._conversions], Sensor.named(name)
        places = list(dict.fromkeys(sensor.position for sensor in own))
        position, needed = wanted.position, {Sensor.named(each).position for each in self._wanted}
        # Where either side names no position, one can stand for the other.
        if position not in places and (needed == {""} or (places == [""] and len(needed) == 1)):
            position = places[0]
            if places[1:] and name == self._wanted[0]:
                notice(f"{NAME}: took {position}, of {listing(places)}. --sensors chooses another.")
        total, linear, pull = (Sensor(kind, position).name for kind in ("acc", "linear", "gravity"))
        ways = [[total], [linear, pull]] if self._gravity else [[linear], [total]]
        for way in ways if wanted.kind == "acc" else [[Sensor(wanted.kind, position).name]]:
            found = [self._conversions[each] for each in way if each in self._conversions]
            fits = wanted.kind != "acc" or any(each.gravity for each in found) == self._gravity
            if len(found) == len(way) and fits:
                return way
        kind = f"{name} {'with' if self._gravity else 'without'} gravity"
        raise DataError(
            f"{NAME} has no {kind if wanted.kind == 'acc' else name}, which the model needs. "
            f"It has: {listing(self._conversions)}."
        )

    def _converted(self, chunks: list[Chunk], final: bool) -> Iterator[tuple[Floats, Samples]]:
        for chunk in chunks:
            for name in chunk.samples.keys() & self._conversions.keys():
                own = self._conversions[name]
                self._joiner.push(name, chunk.times, (chunk.samples[name] - own.zero) * own.scale)
        times, found = self._joiner.pull(final)
        if len(times):
            sums = {
                name: np.sum([found[p] for p in own], axis=0) for name, own in self._parts.items()
            }
            yield times + self.reading.start, sums


def _shows_layout(text: str) -> bool:
    count = text.count("\n")
    if count >= HEAD_LINES or count < FIRST_RECORDS:
        return count >= HEAD_LINES
    return all(is_data(cells) for _, cells in sniff(text, NAME)[1][-FIRST_RECORDS:])


def _evidence(values: Floats, seconds: float) -> Evidence:
    """Quarters of a short opening stand for single seconds."""
    parts = np.array_split(values, min(max(4, round(seconds)), values.shape[1]), axis=1)
    short = np.column_stack([part.mean(axis=1) for part in parts])
    peak = float(np.quantile(np.abs(values), 0.98))
    return Evidence(short, values.mean(axis=1, keepdims=True), peak, not (values % 1).any())
