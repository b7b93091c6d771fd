"""From a file's numbers to SI units: by its header, an option, or the size of gravity."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from wekahar.errors import DataError, unknown
from wekahar.header import Floats
from wekahar.io.devices import ACC_UNITS, TO_SI
from wekahar.io.reading import Reading
from wekahar.io.text.columns import unit_in
from wekahar.signals.sensors import GRAVITY, Sensor

FASTEST_TURN = 20  # rad/s. A gyroscope that often reads more is in deg/s.


@dataclass(frozen=True)
class Evidence:
    """What a sensor's values show: mean vectors (3, n) of short spans, and of longer ones."""

    short: Floats
    long: Floats
    peak: float
    whole_numbers: bool

    def sizes(self, zero: float = 0) -> Floats:
        sizes = np.linalg.norm(self.short - zero, axis=0)
        return sizes if len(sizes) else np.zeros(1)

    def steady(self, zero: float = 0, lasting: float = 0.7) -> float | None:
        """The size of a pull that keeps both its size and its direction, as gravity does."""
        low, middle, high = np.quantile(self.sizes(zero), [0.3, 0.5, 0.7])
        longer = np.median(np.linalg.norm(self.long - zero, axis=0)) if self.long.size else 0
        return float(middle) if high < 1.6 * low and longer > lasting * middle else None

    def guess(self) -> str | None:
        """The unit in which gravity shows. Movement in m/s² can pass for 1 g, so g needs more."""
        low, middle, high = np.quantile(self.sizes(), [0.3, 0.5, 0.7])
        if 0.6 < middle / GRAVITY < 1.7 and high < 1.6 * low:
            return "m/s2"
        lasting = 0.7 if high < 1.3 * low else 0.85
        return "g" if 0.6 < middle < 1.7 and self.steady(lasting=lasting) else None


def pooled(parts: list[Evidence]) -> Evidence:
    return Evidence(
        np.hstack([each.short for each in parts]),
        np.hstack([each.long for each in parts]),
        max(each.peak for each in parts),
        all(each.whole_numbers for each in parts),
    )


@dataclass(frozen=True)
class Conversion:
    """A value in SI units is (written - zero) * scale."""

    unit: str
    told_by: str  # header, option, device, gravity or size
    scale: float
    zero: float = 0.0
    gravity: bool = True


def parse(text: str | None, units: Mapping[str, str] = ACC_UNITS) -> str | None:
    if text is not None and not unit_in(text, units):
        raise unknown("unit", text, units)
    return text and unit_in(text, units)


def _of(unit: str, told_by: str) -> Conversion:
    return Conversion(unit, told_by, TO_SI[unit])


def settle_all(reading: Reading, evidence: Mapping[str, Evidence]) -> dict[str, Conversion]:
    """How to convert each of a file's sensors. If any but the first is unclear, it is left out."""
    settled: dict[str, Conversion] = {}
    order = ["gravity", "acc", "linear", "gyro", "mag"]  # Gravity shows its unit best.
    names = sorted(evidence, key=lambda name: order.index(Sensor.named(name).kind))
    needed = [name for name in names if Sensor.named(name).kind != "gravity"] or names
    for name in names:
        own = Sensor.named(name)
        like = settled.get(Sensor("gravity", own.position).name)
        if own.kind == "linear":
            like = like or settled.get(Sensor("acc", own.position).name)
        try:
            settled[name] = settle(name, reading, evidence[name], like)
        except DataError as error:
            if name == needed[0]:
                raise
            cause = str(error).replace(reading.name, "it").removesuffix(".")
            reading.log.choose(f"left out {name}: {cause}", [1])
    return settled


def settle(
    name: str, reading: Reading, evidence: Evidence, like: Conversion | None = None
) -> Conversion:
    """How to convert a sensor. Where nothing tells, it is `like` the rest of its file."""
    kind, stated = Sensor.named(name).kind, reading.units.get(name)
    if name in reading.scales:
        return Conversion(stated or "codes", "header", reading.scales[name])
    if kind == "gyro":
        return _rotation(stated, reading, evidence)
    if kind == "mag":
        return _of(stated, "header") if stated else Conversion("its own unit", "size", 1.0)
    found = _acceleration(kind, stated, reading, evidence, like)
    size = float(np.median(evidence.sizes(found.zero))) * found.scale / GRAVITY
    if kind != "linear":
        _refuse_absurd(reading.name, found, size, evidence)
    gravity = kind != "linear" and (reading.gravity or size > 0.3)
    if reading.signs == "Apple" or (reading.signs == "Apple in g" and found.unit == "g"):
        reading.log.choose("reversed Apple's signs, to match Android's", [1])
        found = replace(found, scale=-found.scale)
    elif reading.signs == "either":
        reason = "assumed Android's signs. An iPhone's are reversed: keep Metadata.csv beside it"
        reading.log.choose(reason, [1])
    return replace(found, gravity=gravity)


def shows_gravity(name: str, reading: Reading, evidence: Evidence) -> bool:
    try:
        return settle(name, reading, evidence).gravity
    except DataError:
        return False


def _acceleration(
    kind: str, stated: str | None, reading: Reading, evidence: Evidence, like: Conversion | None
) -> Conversion:
    options = reading.options
    counts = options.counts_per_g or reading.counts_per_g
    if stated:
        return _of(stated, "header")
    if counts:
        told_by = "option" if options.counts_per_g else "device"
        return Conversion(f"1/{counts:g} g", told_by, GRAVITY / counts, options.zero or 0)
    if options.units:
        return _of(options.units, "option")
    if kind != "linear" and (guess := evidence.guess()):
        return _of(guess, "gravity")
    if like:
        return replace(like, scale=abs(like.scale))
    if kind in reading.usual_units:
        return _of(reading.usual_units[kind], "device")
    size = float(np.median(evidence.sizes()))
    if evidence.whole_numbers and size > 15:
        other = "; or --units mg" if 800 < size < 1200 else ""
        raise DataError(
            f"the units of {reading.name} are unclear: it holds whole numbers, in which gravity "
            f"measures {size:,.0f}. Pass --counts-per-g N from the device's manual, with --zero N "
            f"if 0 g is not 0{other}."
        )
    shown = f"gravity measures {size:.3g} in it, where a steady 1 or 9.8 would tell"
    if kind == "linear" or evidence.steady() is None:
        shown = "it shows no steady gravity that would tell"
    raise DataError(
        f"the units of {reading.name} are unclear: it does not name them, and {shown}. "
        "Pass --units g, m/s2 or mg."
    )


def _refuse_absurd(name: str, found: Conversion, size: float, evidence: Evidence) -> None:
    """Refuse a unit in which gravity, of `size` g, is far too large or too small."""
    written = evidence.steady(found.zero)  # Without gravity, only a small bias is steady.
    if size > 4 or (written and written > 0.8 and not 0.3 < size < 2.5):
        remedy = {"header": "Mend its header", "device": "Pass --units or --counts-per-g"}
        other = "Check --units, or for integer codes, --counts-per-g and --zero"
        raise DataError(
            f"{name} is taken to be in {found.unit}, but gravity would then measure {size:.3g} g. "
            f"{remedy.get(found.told_by, other)}."
        )


def _rotation(stated: str | None, reading: Reading, evidence: Evidence) -> Conversion:
    options = reading.options
    if stated:
        return _of(stated, "header")
    if options.gyro_units:
        return _of(options.gyro_units, "option")
    if options.counts_per_g and evidence.whole_numbers:
        raise DataError(
            f"{reading.name} has rotation as integer codes of an unknown size. Convert them, and "
            "pass --gyro-units."
        )
    if "gyro" in reading.usual_units:
        return _of(reading.usual_units["gyro"], "device")
    return _of("deg/s" if evidence.peak > FASTEST_TURN else "rad/s", "size")


def mixed(without: str, including: str) -> DataError:
    return DataError(
        f"gravity is removed from {without}, but not from {including}. The two kinds cannot be "
        "mixed: export acceleration with gravity, or check the units."
    )
