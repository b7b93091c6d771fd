"""The JSON of Edge Impulse and of Movesense."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from wekahar.errors import DataError
from wekahar.header import Floats
from wekahar.io.binary.shared import opened
from wekahar.io.reading import NotARecording, Reading
from wekahar.io.tabular import from_batches
from wekahar.signals.chunks import Chunk
from wekahar.sources import Source
from wekahar.sources import reading as naming_failures

MOST_BYTES = 100 * 2**20
_MOVESENSE = {
    "ArrayAcc": ("acc", "m/s2"),
    "ArrayGyro": ("gyro", "deg/s"),
    "ArrayMagn": ("mag", "uT"),
}


def read(source: Source, reading: Reading) -> Iterator[Chunk]:
    with opened(source) as file:
        content = file.read(MOST_BYTES + 1)
    if b'"interval_ms"' in content and b'"values"' in content:
        device, chunks = "Edge Impulse", _edge_impulse
    elif any(key.encode() in content for key in _MOVESENSE):
        device, chunks = "Movesense", _movesense
    else:
        raise NotARecording(
            f"{source.name} is JSON, but not Edge Impulse's or Movesense's. Export it as CSV."
        )
    if len(content) > MOST_BYTES:
        raise DataError(
            f"{source.name} is over {MOST_BYTES >> 20} MB, the limit. Export it as CSV."
        )
    try:
        with naming_failures(source.name):
            document = json.loads(content)
        yield from chunks(document, reading)
    except DataError:
        raise
    except json.JSONDecodeError as error:
        raise DataError(f"{source.name} is damaged or cut short: {error}.") from None
    except (KeyError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise DataError(
            f"{source.name} is not laid out as {device} writes it ({repr(error)[:100]})."
        ) from error
    reading.device = device


def _edge_impulse(document: Any, reading: Reading) -> Iterator[Chunk]:
    payload = document["payload"] if "payload" in document else document
    names = ["{name} ({units})".format_map(sensor) for sensor in payload["sensors"]]
    values = np.array(payload["values"], float).reshape(len(payload["values"]), len(names))
    reading.rate = 1000 / float(payload["interval_ms"])
    if not 0 < reading.rate < 1e6:
        raise ValueError("interval_ms is no sampling interval")
    yield from from_batches([pa.record_batch(list(values.T), names)], reading)


def _packets(value: Any) -> Iterator[dict[str, Any]]:
    """The logbook, the app and the live feed each wrap the same packets in their own way."""
    if isinstance(value, dict) and value.keys() & _MOVESENSE.keys():
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _packets(inner)


def _movesense(document: Any, reading: Reading) -> Iterator[Chunk]:
    packets = list(enumerate(_packets(document), 1))
    reading.place = "packet"
    for key, (kind, unit) in _MOVESENSE.items():
        own = [(number, packet) for number, packet in packets if packet.get(key)]
        if own and kind not in reading.options.kinds:
            reading.unread.add(kind)
        elif own:
            sizes = [len(packet[key]) for _, packet in own]
            times = _spread(np.array([packet["Timestamp"] for _, packet in own], float), sizes)
            rows = [(row["x"], row["y"], row["z"]) for _, packet in own for row in packet[key]]
            numbers = np.repeat([number for number, _ in own], sizes)
            chunk = Chunk(times, {kind: np.array(rows, float).T}, numbers)
            usable = np.isfinite(times) & np.isfinite(chunk.samples[kind]).all(axis=0)
            reading.log.skip("a value is missing", numbers[~usable])
            reading.columns[kind], reading.units[kind] = key, unit
            yield chunk[usable]


def _spread(stamps: Floats, sizes: list[int]) -> Floats:
    """Seconds for each sample. A packet's stamp is its first sample's, in whole milliseconds."""
    periods = np.diff(stamps) / sizes[:-1]
    if not (periods > 0).any():
        raise ValueError("its packets' Timestamp never rises, so there is no sampling rate")
    usual = np.quantile(periods[periods > 0], 0.5, method="lower")
    unbroken = np.abs(periods / usual - 1) < 0.4
    mean = periods[unbroken].mean()
    periods = np.r_[np.where(unbroken, periods, mean), mean]
    places = np.arange(sum(sizes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    millis: Floats = np.repeat(stamps, sizes) + places * np.repeat(periods, sizes)
    return millis / 1000
