import copy
import pickle

import numpy as np
import pytest
from scipy import ndimage

import wekahar
from wekahar.features.augment import augmented, blurred, copies, retimed
from wekahar.features.recipe import Recipe


@pytest.fixture(scope="module")
def table(study):
    return wekahar.extract(wekahar.read(study), window="2s")


def tilts(windows):
    mean = windows.mean(axis=-1)
    return np.degrees(np.arccos(mean[:, 2] / np.linalg.norm(mean, axis=1)))


def resting(spread, count=400, seed=0):
    return np.random.default_rng(seed).normal(0, spread, (count, 3, 64)) + [[0], [0], [9.8]]


def test_copies_of_a_still_window_keep_its_tilt_and_moving_ones_do_not():
    still, moving = (
        [tilts(each["acc"]).mean() for each in copies({"acc": resting(spread)}, 1)]
        for spread in (0.005, 3)
    )
    # The mean length of two normal components is their spread times the root of pi / 2.
    assert still == pytest.approx([7.5, 0], abs=0.6)
    assert moving == pytest.approx([25, 25], abs=3)


def test_retiming_stretches_a_ramp_about_its_middle():
    ramp = np.arange(5.0)[None, None]
    assert retimed(ramp, np.array([0.5])).ravel().tolist() == [1, 1.5, 2, 2.5, 3]
    assert retimed(ramp, np.array([1.5])).ravel().tolist() == [1, 0.5, 2, 3.5, 3]


def test_the_blur_is_scipys():
    expected = ndimage.convolve1d(resting(1), [0.25, 0.5, 0.25], mode="nearest")
    assert np.allclose(blurred(resting(1)), expected)


def test_draws_are_not_repeated_from_block_to_block():
    first, second = (tilts(copies({"acc": resting(0.02, seed=s)}, 1)[0]["acc"]) for s in (1, 2))
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.15


def test_rounding_in_a_file_leaves_the_copies_alone():
    plain, rounded = (copies({"acc": w}, 1)[1]["acc"] for w in (resting(2), resting(2).round(7)))
    assert np.isclose(plain, rounded, atol=1e-4).all(axis=(1, 2)).mean() > 0.99


def test_the_sensors_of_one_position_turn_together():
    signal = resting(3, 20)
    for each in copies({"back.acc": signal, "back.gyro": signal / 2, "thigh.acc": signal}, 1):
        assert np.allclose(each["back.acc"], 2 * each["back.gyro"])
        assert not np.allclose(each["back.acc"], each["thigh.acc"], atol=0.5)


def test_the_seed_decides_the_copies(table):
    first = augmented(table, 1)
    assert (first.shape, first.dtype) == ((len(table), 2, 27), np.float32)
    assert np.array_equal(first, augmented(table, 1))
    assert (first != augmented(table, 2)).any(axis=-1).all()


def test_a_window_has_the_same_copies_in_any_table(table, study):
    whole, own = augmented(table, 1), table.subjects == "p4"
    alone = wekahar.extract(wekahar.read(study).only(subjects="p4"), window="2s")
    assert np.array_equal(augmented(alone, 1), whole[own])
    rows = [90, 3, 3, 41]
    assert np.array_equal(augmented(table.take(rows).select([5, 2]), 1), whole[rows][..., [5, 2]])


def test_only_the_tables_own_rows_are_computed(table, monkeypatch):
    counts, compute = [], Recipe.compute
    monkeypatch.setattr(
        Recipe, "compute", lambda r, w: counts.append(len(w["acc"])) or compute(r, w)
    )
    augmented(table.take([7, 100, 101]), 1)
    assert sum(counts) == 6


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))]
)
def test_a_copied_table_keeps_its_windows(table, clone):
    for original in (table, table.take([90, 3, 3, 41])):
        twin = clone(clone(original))
        assert np.array_equal(twin.X, original.X)
        assert twin.recordings.digest() == original.recordings.digest()
        assert np.array_equal(augmented(twin, 1), augmented(original, 1))
