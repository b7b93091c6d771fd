"""The unit of gyroscopes that name none."""

from dataclasses import replace

from wekahar.errors import DataError, listing
from wekahar.io.devices import TO_SI
from wekahar.io.streams import ACCELERATION, Series
from wekahar.signals.recordings import PAGE
from wekahar.signals.spool import Spool

STILL = 0.5  # m/s². In a second at rest, no axis has a larger standard deviation.
RESTING = 0.9  # the least share of still seconds in a recording at rest


def settle(streams: list[Series], spool: Spool) -> None:
    """Give them one unit. Small values fit either at rest, but in movement they suggest rad/s."""
    unnamed = [s for s in streams if s.sensor.kind == "gyro" and s.conversion.told_by == "size"]
    large = [stream for stream in unnamed if stream.conversion.unit == "deg/s"]
    small = [stream for stream in unnamed if stream.conversion.unit != "deg/s"]
    if large:
        worn = {(s.key, s.sensor.position): s for s in streams if s.sensor.kind in ACCELERATION}
        beside = [(s.reading.name, worn.get((s.key, s.sensor.position))) for s in small]
        if moving := [name for name, acc in beside if not (acc and _at_rest(acc, spool))]:
            raise DataError(
                f"rotation is as large as deg/s in {large[0].reading.name}, but as small as rad/s "
                f"in {listing(dict.fromkeys(moving), 3)}, with no sign of rest. If they share a "
                "unit, pass --gyro-units. If not, write each in its header, as in 'gx (rad/s)'."
            )
    unit = "deg/s" if large else "rad/s"
    for stream in unnamed:
        stream.conversion = replace(stream.conversion, unit=unit, scale=TO_SI[unit])
        stream.segments = [replace(segment, scale=TO_SI[unit]) for segment in stream.segments]
        reason = f"took rotation to be in {unit}, from its size (see --gyro-units)"
        stream.reading.log.choose(reason, [1])


def _at_rest(acceleration: Series, spool: Spool) -> bool:
    still: list[bool] = []
    for segment in acceleration.segments:
        second = round(segment.rate) if segment.rate > 2 else 2
        for start in range(0, segment.samples, PAGE):
            values = segment.rows(spool, start, start + PAGE)[1:]
            count = values.shape[1] // second
            spread = values[:, : count * second].reshape(3, count, second).std(axis=2)
            still += (spread.max(axis=0) < STILL).tolist()
    return sum(still) >= RESTING * len(still)
