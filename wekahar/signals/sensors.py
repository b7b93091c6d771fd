"""A sensor has a name: three channels, with a kind and a position."""

from dataclasses import dataclass

from wekahar.header import Floats

GRAVITY = 9.80665  # m/s²
UNITS = {"acc": "m/s²", "gyro": "rad/s", "mag": "µT"}  # of each kind, inside wekahar

Samples = dict[str, Floats]  # by sensor name, each of shape (3, samples)
Windows = dict[str, Floats]  # by sensor name, each of shape (windows, 3, samples)


@dataclass(frozen=True)
class Sensor:
    """`gravity` says whether an accelerometer's signal has gravity in it."""

    kind: str = "acc"
    position: str = ""
    gravity: bool = True

    @classmethod
    def named(cls, name: str) -> "Sensor":
        position, _, kind = name.rpartition(".")
        return cls(kind, position)

    @property
    def name(self) -> str:
        return f"{self.position}.{self.kind}" if self.position else self.kind

    @property
    def unit(self) -> str:
        return UNITS[self.kind]
