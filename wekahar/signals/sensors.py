"""A sensor has a name: three channels, with a kind and a position."""

from collections.abc import Sequence
from dataclasses import dataclass

from wekahar.errors import OptionError, unknown
from wekahar.header import Floats
from wekahar.options import Names

GRAVITY = 9.80665  # m/s²
UNITS = {"acc": "m/s²", "gyro": "rad/s", "mag": "µT"}  # of each kind, inside wekahar
FIRST = "first"  # as a choice of sensors: the first accelerometer, with a notice of the rest

Samples = dict[str, Floats]  # by sensor name, each of shape (3, samples)
Windows = dict[str, Floats]  # by sensor name, each of shape (windows, 3, samples)


@dataclass(frozen=True)
class Sensor:
    """`gravity` says whether an accelerometer's signal has gravity in it.

    While files are read, the kind may also be `linear` or `gravity`: the two parts of `acc`.
    """

    kind: str = "acc"
    position: str = ""
    gravity: bool = True

    @classmethod
    def named(cls, name: str) -> Sensor:
        position, _, kind = name.rpartition(".")
        return cls(kind, position)

    @property
    def name(self) -> str:
        return f"{self.position}.{self.kind}" if self.position else self.kind

    @property
    def unit(self) -> str:
        return UNITS[self.kind]


def _words(wanted: Names) -> list[str]:
    items = [wanted] if isinstance(wanted, str) else map(str, wanted or ())
    words = [word.strip().casefold() for item in items for word in item.split(",")]
    return [word for word in words if word]


def kinds_for(wanted: Names) -> frozenset[str]:
    """The kinds that must be read to serve a choice of sensors."""
    kinds = {"acc" if word == FIRST else Sensor.named(word).kind for word in _words(wanted)}
    return frozenset(kinds | {"acc"} if kinds and kinds <= UNITS.keys() else UNITS)


def select(sensors: Sequence[Sensor], wanted: Names) -> tuple[Sensor, ...]:
    """The sensors that `all`, or a list of names, kinds and positions, asks for.

    A name comes before a kind: beside `watch.acc`, `acc` is the sensor of that name alone.
    """
    chosen: set[Sensor] = set()
    for word in _words(wanted):
        found = [each for each in sensors if each.name.casefold() == word] or [
            each for each in sensors if word in ("all", each.kind, each.position.casefold())
        ]
        if word == FIRST:
            found = [sensors[0]]
        if not found:
            raise unknown("sensor", word, [*(each.name for each in sensors), "all"])
        chosen.update(found)
    if not chosen:
        raise OptionError("--sensors names no sensor. Give all, or a list such as acc,gyro.")
    return tuple(each for each in sensors if each in chosen)
