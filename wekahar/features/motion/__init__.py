"""The `motion` feature set: posture, intensity, rhythm and coordination of a window.

Every setting is in seconds, hertz, m/s² or rad/s. Sizes are taken as logarithms and heavy tails are
compressed, because the default model is linear. docs/motion.md lists the columns.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from wekahar.features.columns import Columns, prefix
from wekahar.features.motion.channels import bands, distribution, each_scale, jerk, rhythm
from wekahar.features.motion.gait import step_cycle, step_shape
from wekahar.features.motion.scales import CHANNELS, SCALE_EDGES_HZ, SCALES, Scales, limited
from wekahar.features.motion.tilt import levelled, posture
from wekahar.features.motion.together import coupling, joint_tilt
from wekahar.features.motion.waves import (
    AXES,
    Array,
    Statistic,
    along,
    from_cosines,
    gain,
    norm,
    unit,
)
from wekahar.header import Floats
from wekahar.signals.sensors import Sensor, Windows

LIMIT = 1e6  # far beyond any sensor, and low enough that no power overflows
EARTH_FIELD = 50  # µT. As a share of this, a magnetometer's noise is about that of the others.
# The default model's memory grows with the square of the columns, so with more positions than
# this, gyroscopes, magnetometers and pairs are described briefly.
FEW_POSITIONS = 2
BRIEF_GROUPS, BRIEF_SCALES = ("level and spread", "spectrum"), ("all",)

Groups = Mapping[str, Iterable[Statistic]]


@dataclass(frozen=True)
class Frame:
    """What a position's accelerometer tells its other sensors."""

    side: Array  # -1 where the window is mirrored in x, else 1
    up: Array  # (windows, 3, samples)


def describe(windows: Windows, rate: float, axes: str) -> Iterator[Columns]:
    """Each sensor's columns, then those of pairs of sensors."""
    _keep_freed_memory()
    sensors = {name: Sensor.named(name) for name in windows}
    left_out = set(AXES) - set(axes)
    brief = len({sensor.position for sensor in sensors.values()}) > FEW_POSITIONS
    frames: dict[str, Frame] = {}
    signals: dict[str, Scales] = {}
    for name in sorted(windows, key=lambda name: sensors[name].kind != "acc"):
        kind, position, absent = sensors[name].kind, sensors[name].position, left_out
        samples = np.clip(windows[name], -LIMIT, LIMIT)
        if kind == "acc":
            signals[name], frames[position], groups = _acceleration(samples, rate)
        else:
            if kind == "mag":
                # The mean is where the wearer faces and what iron is near, not what they do.
                samples = (samples - samples.mean(axis=-1, keepdims=True)) / EARTH_FIELD
                absent = absent | {"mean"}
            if position not in frames:
                absent = absent | {"vert", "horiz"}
            signals[name] = _rotation(samples, rate, frames.get(position))
            groups = _common(signals[name])
            if brief:
                groups = {group: groups[group] for group in BRIEF_GROUPS}
        yield from _columns((name,), prefix(name, windows), groups, absent)

    scales = BRIEF_SCALES if brief else SCALES
    for a, b in combinations(signals, 2):
        if groups := _pair(sensors[a], sensors[b], signals[a], signals[b], scales):
            yield from _columns((a, b), f"{a}_{b}_", groups, left_out)


@cache
def _keep_freed_memory() -> None:
    """Save a fifth of the time, which would go on asking the system for each block's memory.

    The GNU C library keeps twice as much free memory as the largest array, up to 32 MB, that it
    has seen freed: see M_MMAP_THRESHOLD in mallopt(3). Elsewhere this does nothing.
    """
    np.empty(31 * 2**20, np.uint8)


def _acceleration(samples: Floats, rate: float) -> tuple[Scales, Frame, Groups]:
    # Left and right wrists see mirror images in x, so both are brought to one side.
    x_mean = samples[:, :1].mean(axis=-1)
    side = np.where(x_mean < 0, -1, 1)
    samples[:, 0] *= side
    means, terms, offsets, rate = _prepared(samples, rate)

    slow = gain(terms.shape[-1], rate, SCALE_EDGES_HZ[0])
    drift = from_cosines(terms * slow)
    up, movement = unit(means[..., None] + drift), offsets - drift
    vertical = along(movement, up)
    across = movement - vertical * up
    more = np.concatenate([norm(means[..., None] + offsets), vertical, norm(across)], axis=1)
    signals = Scales.of(means, terms, offsets, more, rate)

    common = _common(signals)
    groups = {
        "level and spread": [Statistic("signed_mean", ["x"], x_mean), *common["level and spread"]],
        "jerk": common["jerk"],
        "spectrum": common["spectrum"],
        "rhythm": common["rhythm"],
        "step shape": step_shape(signals, across),
        "scales": common["scales"],
        "posture": posture(signals),
        "step cycle": step_cycle(signals, across),
        "levelled movement": levelled(signals),
    }
    return signals, Frame(side, up), groups


def _rotation(samples: Floats, rate: float, frame: Frame | None) -> Scales:
    """A gyroscope's or magnetometer's channels: `vert` is about gravity, and `horiz` across it."""
    if frame:
        samples[:, 1:] *= frame.side[..., None]  # A mirror in x reverses turns about y and z.
    means, terms, offsets, rate = _prepared(samples, rate)
    xyz = means[..., None] + offsets
    up = frame.up if frame else np.zeros_like(xyz)
    vertical = along(xyz, up)
    more = np.concatenate([norm(xyz), vertical, norm(xyz - vertical * up)], axis=1)
    return Scales.of(means, terms, offsets, more, rate)


def _prepared(samples: Floats, rate: float) -> tuple[Array, Array, Array, float]:
    """Means, then the cosine terms and the samples of what is left, and their rate.

    Gravity is taken off first, so that single precision is all spent on the movement.
    """
    means = samples.mean(axis=-1)
    terms, rate = limited((samples - means[..., None]).astype(np.float32), rate)
    return means.astype(np.float32), terms, from_cosines(terms.copy()), rate


def _common(signals: Scales) -> Groups:
    return {
        "level and spread": distribution(signals),
        "jerk": jerk(CHANNELS, signals.slopes[:, -1]),
        "spectrum": bands(CHANNELS, signals.offsets, signals.rate),
        "rhythm": rhythm(signals),
        "scales": each_scale(signals),
    }


def _pair(a: Sensor, b: Sensor, first: Scales, second: Scales, scales: Sequence[str]) -> Groups:
    """An accelerometer goes with the gyroscope beside it, and each with its like elsewhere."""
    if a.position == b.position and (a.kind, b.kind) == ("acc", "gyro"):
        return {"turning with acceleration": coupling(first, second, (*AXES, "vert"), scales)}
    if a.kind == b.kind == "acc":
        moving = coupling(first, second, ("mag", "vert"), scales)
        return {"across positions": [*moving, *joint_tilt(first, second)]}
    if a.kind == b.kind == "gyro":
        return {"across positions": coupling(first, second, ("mag",), scales)}
    return {}


def _columns(
    sensors: tuple[str, ...], start: str, groups: Groups, absent: set[str]
) -> Iterator[Columns]:
    """Name each column by its channel and statistic, less those that name something absent."""
    for group, found in groups.items():
        statistics = list(found)
        names = [f"{channel}_{each.name}" for each in statistics for channel in each.channels]
        values = np.concatenate([each.values for each in statistics], axis=1, dtype=np.float32)
        if absent:
            kept = [j for j, name in enumerate(names) if absent.isdisjoint(name.split("_"))]
            names, values = [names[j] for j in kept], values[:, kept]
        yield Columns(sensors, group, [start + name for name in names], values)
