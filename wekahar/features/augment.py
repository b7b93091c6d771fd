"""Altered copies of windows, to add to training rows and never to test rows."""

import hashlib

import numpy as np
from numpy.typing import NDArray
lazy from scipy import special
lazy from scipy.spatial.transform import Rotation

from wekahar.errors import OptionError
from wekahar.features.table import FeatureTable
from wekahar.header import Floats
from wekahar.signals.sensors import Sensor, Windows

# Each is a standard deviation: of a turn about each axis, or of the logarithm of a factor.
TURN_DEGREES, SLIP_DEGREES = 20, 6
TEMPO_SPREAD, SIZE_SPREAD = 0.12, 0.4
VIGOROUS = {"acc": 1.5, "gyro": 0.5, "mag": 5.0}  # a spread, in each kind's own unit
# Coarser than any rounding of a file's digits, and no round number, which samples would sit on.
KEY_STEP = np.pi / 1000


def augmented(table: FeatureTable, seed: int) -> NDArray[np.float32]:
    """The features of each row's altered copies, of shape (rows, 2, features).

    A window's copies depend on the seed and on its own samples, and on nothing else in the table.
    """
    recipe = table.recipe
    if recipe is None or table.raw is None:
        raise OptionError(f"--augment needs raw recordings, and {table.origin.name} is a table.")
    places = {name: place for place, name in enumerate(recipe.names())}
    columns = np.array([places[name] for name in table.features])

    def features(block: Windows) -> NDArray[np.float32]:
        # Turning mixes the axes, so one that is left out must be zero first.
        altered = copies(recipe.masked(block), seed)
        found = [recipe.compute(copy).astype(np.float32, copy=False) for copy in altered]
        return np.stack([each.take(columns, axis=1) for each in found], axis=1)

    return table.over_windows(features)


def copies(windows: Windows, seed: int) -> list[Windows]:
    """Two copies of each window: as from another device, and as from another person.

    The sensors of one position turn together. A position is turned and scaled only as far as it
    moves, since a still one has little but its tilt to go by.
    """
    sensors = {name: Sensor.named(name) for name in windows}
    positions = list(dict.fromkeys(sensor.position for sensor in sensors.values()))
    draws = _draws(next(iter(windows.values())), seed, 2 + 9 * len(positions))
    speeds = np.exp(TEMPO_SPREAD * draws[:, 0])
    device, person = {}, {}
    for index, position in enumerate(positions):
        own = {each.kind: name for name, each in sensors.items() if each.position == position}
        guide = next(kind for kind in VIGOROUS if kind in own)
        spread = np.sqrt(windows[own[guide]].var(axis=-1).sum(axis=1, keepdims=True))
        vigour = np.tanh(spread / VIGOROUS[guide])
        first, second, slip = np.split(draws[:, 2 + 9 * index : 11 + 9 * index], 3, axis=1)
        device_turn = TURN_DEGREES * vigour * first + SLIP_DEGREES * slip
        sizes = np.exp(SIZE_SPREAD * vigour * draws[:, 1:2])[..., None]
        for name in own.values():
            device[name] = turned(blurred(windows[name]), device_turn)
            moved = retimed(windows[name], speeds)
            mean = moved.mean(axis=-1, keepdims=True)
            person[name] = turned(mean + (moved - mean) * sizes, TURN_DEGREES * vigour * second)
    return [device, person]


def _draws(windows: Floats, seed: int, count: int) -> Floats:
    """`count` standard normal numbers for each window, from a hash of the seed and its samples."""
    some = windows[..., :: max(1, windows.shape[-1] // 8)]
    keys = np.floor(some / KEY_STEP + 0.5).astype("<f8").reshape(len(windows), -1)
    prefix = f"{seed}:".encode()
    digests = b"".join(hashlib.shake_128(prefix + key.tobytes()).digest(4 * count) for key in keys)
    uniform = (np.frombuffer(digests, "<u4").reshape(-1, count) + 0.5) / 2**32
    return np.asarray(special.ndtri(uniform))


def blurred(windows: Floats) -> Floats:
    """Smoothed with the weights ¼, ½, ¼, which stand for interpolation or a device's filter."""
    padded = np.concatenate([windows[..., :1], windows, windows[..., -1:]], axis=-1)
    pairs = padded[..., 1:] + padded[..., :-1]
    return np.asarray((pairs[..., 1:] + pairs[..., :-1]) / 4)


def retimed(windows: Floats, speeds: Floats) -> Floats:
    """Each window played at its own speed about its middle, mirrored past its ends."""
    count, axes, samples = windows.shape
    last = samples - 1
    places = (np.arange(samples) - last / 2) * speeds[:, None, None] + last / 2
    places = last - np.abs(last - np.abs(places))
    before = np.clip(places.astype(int), 0, last - 1)
    flat = before + samples * np.arange(count * axes).reshape(count, axes, 1)
    low, high = windows.take(flat), windows.ravel()[1:].take(flat)
    return np.asarray(low + (high - low) * (places - before))


def turned(windows: Floats, degrees: Floats) -> Floats:
    """Each window turned by its own rotation vector."""
    return np.asarray(Rotation.from_rotvec(degrees, degrees=True).as_matrix() @ windows)
