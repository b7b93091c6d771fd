"""A table's records, block by block, to chunks: sorted into streams, with time in seconds."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekahar.errors import DataError, listing
from wekahar.header import Ints
from wekahar.io import devices
from wekahar.io.reading import Codes, Reading
from wekahar.io.rivals import Rivals
from wekahar.io.text import android
from wekahar.io.text.columns import Triple, body_part, kind_in, words
from wekahar.io.text.layout import Layout
from wekahar.io.text.ticks import Ticks
from wekahar.io.text.watching import Stream, Watcher
from wekahar.signals import quality
from wekahar.signals.chunks import Chunk
from wekahar.signals.sensors import UNITS, Sensor
from wekahar.text import match_key

LARGEST_VALUE = 1e9


class Records:
    """A stream is one subject's records from one sensor, position or trial.

    It settles which of the layout's columns are to be read, so make it before reading any.
    Close it after the last block.
    """

    def __init__(self, layout: Layout, reading: Reading, first_line: int) -> None:
        self.layout, self.reading = layout, reading
        for role in reading.from_path.keys() & layout.roles.keys() & {"subject", "activity"}:
            column = layout.names[layout.roles.pop(role)]
            layout.choices.append(f"took the {role} from --pattern, not the column {column}")
        self._rivals = {
            j: Rivals(reading.name, role, layout.header[layout.roles[role]], layout.header[j])
            for j, role in layout.rivals.items()
            if role in layout.roles
        }
        for place in list(layout.spare):
            if layout.header[place] in reading.sensor_columns:
                layout.part_by(place)
        for place in layout.used:
            if layout.header[place] in reading.type_columns:
                layout.type_by(place)
        if not reading.repeatable:
            layout.spare = []
        self._header_line = first_line - 1
        self._describe()
        self._keep_wanted()
        self._ticks = Ticks(layout, reading)
        self._watcher = Watcher(layout, reading)
        self._names = {"sensor": Codes(), "position": Codes(), "trial": Codes(), "site": Codes()}
        self._kinds: set[str] = set()  # that the sensor column has named

    def _describe(self) -> None:
        reading, device = self.reading, self.layout.device
        for choice in self.layout.choices:
            reading.log.choose(choice, [self._header_line])
        if device.name != "plain":
            reading.device, reading.signs = device.name, device.signs
            reading.gravity = device.gravity or None
        reading.counts_per_g = device.counts_per_g
        usual = {"acc": device.unit, "linear": device.unit, "gravity": device.unit}
        usual["gyro"] = "rad/s" if self.layout.typed else device.gyro_unit
        reading.usual_units |= {kind: unit for kind, unit in usual.items() if unit}
        if "site" in self.layout.roles:
            reading.site_column = self.layout.header[self.layout.roles["site"]]
        reading.has_subjects = "subject" in self.layout.roles
        if self.layout.positions or reading.named_position or "sensor" in self.layout.roles:
            reading.loose = True

    def _keep_wanted(self) -> None:
        layout, reading = self.layout, self.reading
        first, kind = layout.sensors[0], reading.named_kind
        fits = kind and (first.unit is None or first.unit in devices.UNITS_OF[kind])
        if kind and fits and len(layout.sensors) == 1 and first.sensor.kind == "acc":
            layout.sensors = [first := replace(first, sensor=replace(first.sensor, kind=kind))]
        codes = reading.options.counts_per_g
        if first.counts and not codes:
            raise DataError(
                f"{reading.name} holds raw counts, not acceleration ({self._shown(first)}). Export "
                "calibrated data, or pass --counts-per-g."
            )
        others = [each for each in layout.sensors[1:] if codes or not each.counts]
        layout.sensors = [first, *(each for each in others if self._wanted(each.sensor))]

    def _wanted(self, sensor: Sensor) -> bool:
        unwanted = sensor.kind in UNITS.keys() - self.reading.options.kinds
        if unwanted:
            self.reading.unread.add(sensor.name)
        return not unwanted

    def _shown(self, triple: Triple) -> str:
        return listing(self.layout.names[column] for column in triple.columns)

    def chunks(self, found: dict[int, Any], lines: Ints) -> Iterator[Chunk]:
        """A block's chunks, from its columns by place."""
        if not len(lines):
            return
        if self._watcher.find_types(found):
            self._describe()
        roles, ticks = self.layout.roles, self._ticks.of(found, len(lines))
        for column, rivals in self._rivals.items():
            pairs = pa.table({"own": found[roles[rivals.role]], "other": found[column]})
            distinct = pairs.group_by(["own", "other"], use_threads=False).aggregate([]).to_pylist()
            rivals.check((pair["own"], pair["other"]) for pair in distinct)
        labels = None
        if "activity" in roles:
            labels = self.reading.activities.encode(found[roles["activity"]])
        sites = self._names["site"].encode(found[roles["site"]]) if "site" in roles else None
        streams = list(self._streams(found, len(lines)))
        self._watcher.find_turns(found, ticks, streams)
        self._ticks.settle(max((ticks[rows] for _, rows in streams), key=len))
        self._watcher.follow_blocks(found, ticks, labels, streams)
        kinds = (kind_in(self._sensor_words(key[1])) for key, _ in streams)
        self._kinds.update(filter(None, kinds))
        for key, rows in streams:
            subject, trial = self.reading.subjects[key[0]], self._names["trial"][key[3]]
            sensors = self._sensors(key[1], key[2], lines[rows])
            if not sensors:
                continue
            samples = {
                name: np.stack([found[column][rows] for column in triple.columns])
                for name, triple in sensors.items()
            }
            times = self._ticks.seconds(key, ticks[rows], lines[rows])
            own = None if labels is None else labels[rows]
            at = () if sites is None else np.unique(sites[rows])
            named = frozenset(self._names["site"][code] for code in at)
            chunk = Chunk(times, samples, lines[rows], own, subject, trial, named)
            yield from self._usable(chunk, ticks[rows])

    def close(self) -> None:
        self._watcher.close()

    def _streams(self, found: dict[int, Any], count: int) -> Iterator[Stream]:
        """Each stream's codes (subject, sensor, position, trial) and its rows in the block."""
        layout = self.layout
        sources = [
            (self.reading.subjects, [j for role, j in layout.roles.items() if role == "subject"]),
            (self._names["sensor"], [j for role, j in layout.roles.items() if role == "sensor"]),
            (self._names["position"], layout.positions),
            (self._names["trial"], layout.trials),
        ]
        keys = np.zeros((len(sources), count), np.int64)
        changed = np.zeros(count - 1, bool)
        for key, (names, places) in zip(keys, sources, strict=True):
            if cells := [found[column] for column in places]:
                text = pc.binary_join_element_wise(*cells, " ") if cells[1:] else cells[0]
                key[:] = names.encode(text)
                changed |= key[1:] != key[:-1]
        edges = [0, *(np.flatnonzero(changed) + 1).tolist(), count]
        if len(edges) - 1 == len(np.unique(keys[:, edges[:-1]], axis=1).T):
            groups: list[Any] = [slice(start, end) for start, end in pairwise(edges)]
        else:  # The streams take turns.
            order = np.lexsort(keys)
            groups = np.split(order, np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1)
            groups.sort(key=lambda rows: rows[0])
        for rows in groups:
            yield tuple(keys[:, rows][:, 0].tolist()), rows

    def _sensor_words(self, code: int) -> str:
        written = self._names["sensor"][code]
        return android.TYPES.get(match_key(written), "") if self.layout.typed else words(written)

    def _lists_kinds(self) -> bool:
        """Whether the sensor column surely lists kinds, so that its other values are of no use."""
        if self.layout.typed:
            return True
        if len(self._kinds) != 1:
            return bool(self._kinds)
        name = words(self.layout.header[self.layout.roles["sensor"]])
        return bool(re.search("sensor|type", name))

    def _sensors(self, code: int, place: int, lines: Ints) -> dict[str, Triple]:
        """What a stream's columns measure, by sensor name. None, if it is of no use."""
        written = self._names["sensor"][code]
        text, position = self._sensor_words(code), words(self._names["position"][place]).split()
        kind = kind_in(text) if len(self.layout.sensors) == 1 else None
        other = not kind and (self._lists_kinds() or re.search(devices.OTHER_SENSORS, text))
        if (other and len(self.layout.sensors) == 1) or "uncal" in text:
            self.reading.log.skip(f"from another sensor ({written})", lines)
            return {}
        position += re.findall(rf"\b(?:{devices.BODY}|\d+)\b", text) if kind else text.split()
        position = position or self.reading.named_position.split()
        found = {}
        for triple in self.layout.sensors:
            where = " ".join([*position, triple.sensor.position]).strip().replace(" ", "_")
            sensor = Sensor(kind or triple.sensor.kind, where)
            if self._wanted(sensor):
                found[sensor.name] = triple
                if sensor.name not in self.reading.columns:
                    axes = (self.layout.names[column] for column in triple.columns)
                    self.reading.positions[sensor.name] = body_part(where) or body_part(*axes)
                    self.reading.columns[sensor.name] = self._shown(triple)
                if triple.unit and triple.unit in devices.UNITS_OF[sensor.kind]:
                    self.reading.units[sensor.name] = triple.unit
        return found

    def _usable(self, chunk: Chunk, ticks: Any) -> Iterator[Chunk]:
        """The chunk less its bad records. A fault in one sensor costs the others nothing."""
        options, log = self.reading.options, self.reading.log
        codes = bool(options.counts_per_g or self.reading.counts_per_g)
        kept, untimed = {}, None
        for name, values in chunk.samples.items():
            usable = (np.abs(values) < LARGEST_VALUE).all(axis=0)
            faults = {"x, y or z is missing or not a number": ~usable}
            finite = values if usable.all() else np.where(usable, values, 0)
            faults[quality.SENTINEL_REASON] = quality.sentinels(finite, codes)
            first = untimed is None
            untimed = self._ticks.faults(ticks, chunk.lines, usable) if untimed is None else untimed
            keep = kept[name] = np.ones(len(chunk), bool)
            for reason, bad in (faults | untimed).items():
                if first:
                    log.skip(reason, chunk.lines[bad & keep])
                elif reason in faults:
                    log.remark(f"left out of {name}: {reason}", chunk.lines[bad & keep])
                keep &= ~bad
        if all(keep.all() for keep in kept.values()):
            yield chunk
            return
        for name, keep in kept.items():
            if keep.any():
                yield replace(chunk, samples={name: chunk.samples[name]})[keep]
