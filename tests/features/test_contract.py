"""What every feature set promises, on every kind of sensor."""

import pickle

import numpy as np
import pytest

from wekahar import arff
from wekahar.features.recipe import Recipe
from wekahar.features.sets import FEATURE_SETS
from wekahar.header import Header
from wekahar.signals.windows import Cut

WORN = ["acc", "gyro", "mag", "acc,gyro,mag", "back.acc,back.gyro,thigh.acc,thigh.gyro"]
pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.parametrize("name", FEATURE_SETS),
    pytest.mark.parametrize("sensors", [each.split(",") for each in WORN], ids=WORN),
]


def recipe(name, sensors, axes="xyz", samples=64, rate=50):
    return Recipe.of(name, axes, Cut(rate, samples, samples), sensors)


def noise(sensors, samples=64, count=14, seed=0):
    random = np.random.default_rng(seed)
    windows = {sensor: random.normal(1, 3, (count, 3, samples)) for sensor in sensors}
    for each in windows.values():
        each.flags.writeable = False
    return windows


def test_each_column_has_a_name_of_its_own_a_sensor_and_a_group(name, sensors):
    made = recipe(name, sensors)
    assert len(set(made.names())) == len(made.groups()) == made.compute(noise(sensors)).shape[1]
    assert {sensor for used, _ in made.groups() for sensor in used} == set(sensors)
    for column, (used, group) in zip(made.names(), made.groups(), strict=True):
        assert group
        assert sensors == ["acc"] or column.startswith("_".join(used) + "_")
    arff.check(Header(made.names(), ("a", "b")))


@pytest.mark.parametrize(("samples", "rate"), [(2, 1), (3, 400), (131, 51.2), (400, 100)])
def test_still_and_extreme_windows_give_finite_values(name, sensors, samples, rate):
    windows = {sensor: each.copy() for sensor, each in noise(sensors, samples, 7).items()}
    for each in windows.values():
        each[:4] = np.array([0, 0.1, 9.81, -1e8])[:, None, None]
        each[4:6] *= np.array([1e8, 1e-30])[:, None, None]
        each[6, :, 1:] = 0
    values = recipe(name, sensors, "xyz", samples, rate).compute(windows)
    assert values.shape == (7, len(recipe(name, sensors).names()))
    assert np.isfinite(values).all()


@pytest.mark.parametrize("samples", [64, 131])
def test_a_window_has_the_very_same_values_in_any_block(name, sensors, samples):
    made, windows = recipe(name, sensors, samples=samples), noise(sensors, samples)
    whole = made.compute(windows)
    for rows in ([0], [13], [5, 2], list(range(3, 14))):
        some = made.compute({sensor: each[rows] for sensor, each in windows.items()})
        assert np.array_equal(some, whole[rows])


def test_an_axis_left_out_has_no_column_and_no_influence(name, sensors):
    made, windows, other = recipe(name, sensors, "yz"), noise(sensors), noise(sensors, seed=1)
    mixed = {key: np.hstack([other[key][:, :1], windows[key][:, 1:]]) for key in sensors}
    assert np.array_equal(made.compute(windows), made.compute(mixed))
    assert not [column for column in made.names() if "x" in column.split("_")]


def test_a_recipe_survives_its_name_and_a_pickle(name, sensors):
    made, windows = recipe(name, sensors), noise(sensors)
    restored = Recipe.restored(made.features, made.axes, made.cut, made.sensors)
    for twin in (restored, pickle.loads(pickle.dumps(made))):
        assert twin == made and np.array_equal(twin.compute(windows), made.compute(windows))
