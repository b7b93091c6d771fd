from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekahar.signals.quality import Screen, sentinels
from wekahar.signals.sensors import GRAVITY, Sensor

RATE = 50


def quiet(seconds=60):
    return np.random.default_rng(0).normal([[1], [-3], [9]], 0.05, (3, seconds * RATE))


def faults(values, sensor=None, cuts=(), **how):
    screen, times = Screen(), np.arange(values.shape[1]) / RATE
    for start, stop in pairwise([0, *sorted(cuts), len(times)]):
        screen.push(times[start:stop], values[:, start:stop])
    return screen.runs(sensor or Sensor(), **how)


def places(runs):
    return [(run.kind, run.first, run.samples) for run in runs]


def faulty():
    values = quiet()
    values[:, 100] = values[:, 400:900] = 0
    values[:, 1000:1400] = values[:, 999:1000]
    values[:, 2000:2150] = values[:, 1999:2000]
    return values


def test_filler_and_a_stuck_sensor_are_found_to_the_sample():
    runs = faults(faulty())
    assert places(runs) == [("filler", 100, 1), ("filler", 400, 500), ("stuck", 1000, 400)]
    assert (runs[2].start, runs[2].end) == (20, 27.98)


def test_a_device_that_sleeps_is_idle_sooner():
    assert places(faults(faulty(), sleeps=True))[2:] == [("idle", 1000, 400), ("idle", 2000, 150)]


@pytest.mark.parametrize("sensor", [Sensor(gravity=False), Sensor("gyro")])
def test_zeros_are_no_filler_without_gravity(sensor):
    assert places(faults(faulty(), sensor)) == [("flat", 401, 499), ("stuck", 1000, 400)]


def test_a_coarse_sensor_at_rest_is_only_flat():
    codes = np.round(quiet() / GRAVITY * 64)
    codes[:, 1000:2500] = 7
    assert places(faults(codes, scale=GRAVITY / 64)) == [("flat", 1001, 1499)]
    assert places(faults(codes, scale=GRAVITY / 256)) == [("stuck", 1001, 1499)]


def test_a_run_does_not_span_a_gap():
    screen, values = Screen(), quiet(2)
    values[:, 45:55] = 1
    screen.push(np.arange(50) / RATE, values[:, :50])
    screen.gap()
    screen.push(100 + np.arange(50) / RATE, values[:, 50:])
    assert screen.runs(Sensor()) == []


@given(st.lists(st.integers(0, 3000) | st.sampled_from([100, 101, 400, 900, 1000, 1400])))
def test_faults_do_not_depend_on_the_chunks(cuts):
    assert faults(faulty(), cuts=cuts) == faults(faulty())


def test_sentinels_are_told_from_integer_codes():
    rows = np.array([[1, 2, 3], [-9999] * 3, [0, -9999, 1], [-999] * 3, [0, -999, 12], [1, 1, 1]])
    assert sentinels(rows.T).tolist() == [False, True, True, True, False, False]
    assert sentinels(rows.T, True).tolist() == [False, True, False, True, False, False]
