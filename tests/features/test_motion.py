from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from wekahar.features.augment import turned
from wekahar.features.motion.waves import NOISE
from wekahar.features.recipe import Recipe
from wekahar.signals.windows import Cut

pytestmark = pytest.mark.filterwarnings("error")


def noise(samples=128, axes=3):
    return np.random.default_rng(0).normal(1, 3, (5, axes, samples))


def described(windows, rate=50.0, axes="xyz"):
    samples = next(iter(windows.values())).shape[-1]
    recipe = Recipe("motion", axes, Cut(rate, samples, samples), tuple(windows))
    return dict(zip(recipe.names(), recipe.compute(windows).T, strict=True))


def motion(windows, rate, axes):
    return described({"acc": windows}, rate, axes)


def matrix(windows, rate=50.0, axes="xyz"):
    return np.column_stack(list(motion(windows, rate, axes).values()))


def bounce(rate):
    """Ten seconds of x bouncing at 1.75 Hz, along gravity."""
    time = (np.arange(10 * rate) + 0.5) / rate
    windows = np.zeros((1, 3, len(time)))
    windows[0, 0] = 9.8 + 2 * np.cos(2 * np.pi * 1.75 * time)
    return windows


@pytest.mark.parametrize("rate", [20, 50, 100])
def test_a_cosine_gives_the_values_worked_out_by_hand_at_any_rate(rate):
    columns = motion(bounce(rate), rate, "xyz")
    sizes = {
        "x_std": np.sqrt(2),
        "vert_std": np.sqrt(2),
        "y_std": 0,
        "x_band_1p5_2hz": np.sqrt(2),
        "x_jerk_std": np.sqrt(2) * 2 * np.pi * 1.75 * 0.05,
    }
    for name, size in sizes.items():
        assert columns[name] == pytest.approx(np.log(size + NOISE), abs=0.01), name
    assert columns["x_mean"] == pytest.approx(9.8)
    assert columns["x_vert_corr"] == pytest.approx(1, abs=0.01)


def test_a_mirror_image_differs_only_in_the_signed_mean():
    left, right = (motion(noise() * [[sign], [1], [1]], 50, "xyz") for sign in (-1, 1))
    assert [name for name in left if not np.allclose(left[name], right[name])] == ["x_signed_mean"]


@pytest.mark.parametrize("rate", [1, 20, 400])
@pytest.mark.parametrize("samples", [2, 3, 128])
def test_awkward_windows_give_the_same_names_and_finite_values(samples, rate):
    windows = noise(samples)
    windows[0], windows[1] = 0, 9.8
    windows[2] *= 1e300
    windows[3] *= 1e-300
    windows.flags.writeable = False
    assert list(motion(windows, rate, "xyz")) == list(motion(noise(), 50, "xyz"))
    assert np.isfinite(matrix(windows, rate)).all()


def test_an_absent_axis_is_zeros_without_columns():
    some = motion(noise(), 50, "yz")
    full = motion(noise() * [[0], [1], [1]], 50, "xyz")
    assert list(some) == [name for name in full if "x" not in name.split("_")]
    assert all(np.array_equal(some[name], full[name]) for name in some)


def test_the_gait_features_do_not_depend_on_the_heading():
    windows = noise() + [[[20], [0], [0]]]
    plain, spun = (
        motion(windows, 50, "xyz"),
        motion(turned(windows, np.tile([60, 0, 0], (5, 1))), 50, "xyz"),
    )
    names = [name for name in plain if name.startswith(("ahead", "aside", "sway", "impact"))]
    assert names and all(np.allclose(plain[name], spun[name], atol=1e-4) for name in names)


@pytest.mark.parametrize("rate", [20, 50])
@pytest.mark.parametrize("hertz", [1.3, 1.8])
def test_a_step_has_the_same_harmonics_at_any_cadence(hertz, rate):
    angle = 2 * np.pi * hertz * np.arange(20 * rate) / rate + 1
    windows = np.zeros((1, 3, len(angle)))
    windows[0, 0] = 9.8 + 2 * np.cos(angle) + np.sin(3 * angle)
    columns = motion(windows, rate, "xyz")
    # The spread is the root of 2.5, and a cosine times itself averages a half.
    expected = {"1_cos": 1 / 2.5**0.5, "1_sin": 0, "2_size": 0, "3_cos": 0, "3_sin": 0.5 / 2.5**0.5}
    for name, value in expected.items():
        assert columns[f"vert_cycle{name}"] == pytest.approx(value, abs=0.03), name
    assert columns["step_hz"] == pytest.approx(hertz, abs=0.01)


def test_the_levelled_features_undo_a_tilt():
    windows = noise() - noise().mean(axis=-1, keepdims=True) + [[[20], [0], [0]]]
    plain = motion(windows, 50, "xyz")
    steep = motion(turned(windows, np.tile([0, 50, -30], (5, 1))), 50, "xyz")
    names = [name for name in plain if name.startswith(("up_", "flat"))]
    assert len(names) == 54
    assert all(np.allclose(plain[name], steep[name], atol=0.01) for name in names)


def test_a_length_that_takes_matrices_gives_what_transforms_give(monkeypatch):
    quick = matrix(noise(131))
    monkeypatch.setattr("wekahar.features.motion.waves.MATRIX_SAMPLES", 0)
    np.testing.assert_allclose(quick, matrix(noise(131)), atol=1e-4)


def walk(rate, samples, size):
    """Four rising tones on each axis, in bursts."""
    time = np.arange(samples) / rate
    hertz = np.array([[0.3, 1.7, 3.4, 6.1], [0.9, 1.8, 4.3, 7.7], [0.2, 2.1, 5.2, 9.3]])
    waves = np.sin(2 * np.pi * hertz[..., None] * time * (1 + time / 50) + hertz[..., None])
    burst = 1 + 0.8 * np.sin(1.3 * time)
    return (size * burst * (np.array([1, 2, 0.7, 0.4]) @ waves) + [[-6], [3], [7]])[None]


@pytest.mark.parametrize("case", ["50 128 1", "20 200 0.02", "51.2 131 3", "100 400 0.3"])
def test_the_values_are_those_that_stored_models_were_trained_on(case):
    """motion-1.csv comes from the first version of `motion`, which worked in double precision."""
    expected = pd.read_csv(Path(__file__).with_name("motion-1.csv"), index_col="column")[case]
    rate, samples, size = map(float, case.split())
    found = motion(walk(rate, int(samples), size), rate, "xyz")
    assert list(found) == list(expected.index)
    np.testing.assert_allclose(np.ravel(list(found.values())), expected, atol=3e-4)


def test_a_gyroscope_tells_turning_about_gravity_from_turning_across_it():
    upright = np.tile([[0.0], [0], [9.8]], (2, 1, 500))
    turning = np.zeros_like(upright)
    turning[0, 2] = turning[1, 1] = 0.5 + np.cos(2 * np.pi * 2 * (np.arange(500) + 0.5) / 50)
    columns = described({"acc": upright, "gyro": turning})
    assert columns["gyro_vert_p50"] == pytest.approx([0.5, 0], abs=0.07)
    assert columns["gyro_vert_std"] == pytest.approx(np.log([0.5**0.5 + NOISE, NOISE]), abs=0.01)
    assert columns["gyro_horiz_p100"] == pytest.approx([0, 1.5], abs=0.01)


def test_a_mirror_reverses_a_gyroscopes_y_and_z():
    acc, gyro = noise(), noise()[::-1] - 1
    right = described({"acc": acc, "gyro": gyro})
    left = described({"acc": acc * [[-1], [1], [1]], "gyro": gyro * [[1], [-1], [-1]]})
    assert [name for name in left if (left[name] != right[name]).any()] == ["acc_x_signed_mean"]


def test_two_positions_in_step_and_a_quarter_cycle_apart():
    angle = 2 * np.pi * 2 * (np.arange(500) + 0.5) / 50
    back, thigh = np.zeros((2, 3, 3, 500))
    back[:, 0] = 9.8 + np.cos(angle)
    thigh[:, 2] = 9.8 + np.array([np.cos(angle), -np.cos(angle), np.sin(angle)])
    columns = described({"back.acc": back, "thigh.acc": thigh})
    pair = "back.acc_thigh.acc"
    assert columns[f"{pair}_vert_vert_all_corr"] == pytest.approx([1, -1, 0], abs=0.03)
    assert columns[f"{pair}_vert_vert_all_phase"] == pytest.approx([0, 0, 1], abs=0.03)
    assert columns[f"{pair}_x_z_tilt"] == pytest.approx([1, 1, 1], abs=0.01)
    assert columns[f"{pair}_x_x_tilt"] == pytest.approx([0, 0, 0], abs=0.01)


def test_an_accelerometers_columns_are_the_same_beside_other_sensors():
    alone, beside = motion(noise(), 50, "xyz"), described({"gyro": noise()[::-1], "acc": noise()})
    assert all(np.array_equal(values, beside[f"acc_{name}"]) for name, values in alone.items())


def test_a_steady_field_leaves_a_magnetometers_columns_alone():
    here, there = (described({"mag": noise() + field}) for field in (0, [[30], [-200], [5]]))
    assert all(np.allclose(here[name], there[name], atol=1e-4) for name in here)


def test_a_gyroscope_alone_has_no_columns_that_need_gravity():
    names = described({"gyro": noise()})
    assert "gyro_mag_std" in names
    assert not [name for name in names if "vert" in name or "horiz" in name]


def test_many_positions_keep_their_accelerometers_whole_and_the_rest_brief():
    worn = {f"{place}.{kind}": noise() for place in "abcde" for kind in ("acc", "gyro")}
    many, two = described(worn), described(dict(list(worn.items())[:4]))
    assert len(many) < 5100
    assert all(f"e.acc_{name}" in many for name in motion(noise(), 50, "xyz"))
    shared = many.keys() & two.keys()
    assert "a.gyro_vert_p90" in shared and "a.acc_b.acc_vert_vert_all_corr" in shared
    assert all(np.array_equal(many[name], two[name]) for name in shared)
