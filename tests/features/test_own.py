import os
import pickle

import numpy as np
import pytest

import wekahar
from wekahar.errors import OptionError
from wekahar.features import sets
from wekahar.features.augment import augmented
from wekahar.features.recipe import Recipe

SOURCE = "def peak(windows, rate):\n    return {{'top': {} * windows['acc'][:, 0].max(axis=-1)}}\n"


@pytest.fixture(scope="module")
def recordings(study):
    return wekahar.read(study).only(subjects="p1")


def peak(windows, rate):
    return {"top": windows["acc"][:, 0].max(axis=-1), "rate": np.full(len(windows["acc"]), rate)}


def test_a_function_stands_beside_our_sets(recordings):
    table = wekahar.extract(recordings, features=["ulster27", peak])
    frame = table.to_frame()
    assert table.recipe.features == "ulster27,peak"
    assert (frame["top"] == frame["max_x"]).all() and (frame["rate"] == 25).all()
    assert table.recipe.groups()[-1] == (("acc",), "peak")


def test_two_of_our_sets_keep_their_values_and_differ_in_names(recordings):
    both, *each = (
        wekahar.extract(recordings, features=name)
        for name in ("ulster27, wisdm112,motion", "ulster27", "wisdm112", "motion")
    )
    assert np.array_equal(both.X, np.hstack([table.X for table in each]))
    assert [both.features[j] for j in (0, 27, 139)] == [
        "mean_x",
        "wisdm112_mean_x",
        "x_signed_mean",
    ]


def test_an_edit_takes_effect_even_with_the_same_size_and_date(recordings, tmp_path):
    path, tables = tmp_path / "my, own.py", []
    for factor in (1, 2):
        path.write_text(SOURCE.format(factor))
        os.utime(path, (0, 0))
        tables.append(wekahar.extract(recordings, features=f"{path}:peak"))
    assert np.array_equal(2 * tables[0].X, tables[1].X)
    assert tables[0].digest() != tables[1].digest()
    assert np.array_equal(wekahar.extract(tables[0], features=f"{path}:peak").X, tables[1].X)
    assert np.array_equal(
        augmented(pickle.loads(pickle.dumps(tables[1])), 1), augmented(tables[1], 1)
    )


def test_a_stored_name_needs_the_same_function_again(recordings, tmp_path):
    (path := tmp_path / "own.py").write_text(SOURCE.format(1))
    made = wekahar.extract(recordings, features=f"ulster27,{path}:peak").recipe
    stored = made.features, made.axes, made.cut, made.sensors
    assert made.features == "ulster27,peak"
    assert Recipe.restored(*stored, f"{path}:peak", made.fingerprint()).names() == made.names()
    with pytest.raises(OptionError, match="--features FILE.py:peak"):
        Recipe.restored(*stored)
    with pytest.raises(OptionError, match="not motion"):
        Recipe.restored(*stored, "motion")
    path.write_text(SOURCE.format(2))
    with pytest.raises(OptionError, match="no longer gives"):
        Recipe.restored(*stored, f"{path}:peak", made.fingerprint())


def test_naming_a_file_runs_nothing(recordings, tmp_path):
    (path := tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert sets.is_code(f"motion,{path}:f") and not sets.is_code("motion,ulster27")
    assert sets.set_names(f"motion,{path}:f") == ("motion", "f")
    with pytest.raises(OptionError, match="holds no code"):
        Recipe.restored(f"{path}:f", "xyz", wekahar.extract(recordings).recipe.cut)
    assert not (tmp_path / "ran").exists()


def test_a_function_may_change_its_input(recordings):
    def wiper(windows, rate):
        windows["acc"][:] = 0
        return {"nothing": np.full(len(windows["acc"]), np.nan)}

    table = wekahar.extract(recordings, features=[wiper, "ulster27"])
    assert np.array_equal(table.X[:, 1:], wekahar.extract(recordings).X)


def first(windows):
    return windows["acc"][:, 0, 0]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda w, rate: {"a": w["acc"].mean(axis=-1)}, r"shape \(4, 3\) for 4 windows"),
        (lambda w, rate: {"a": 1.0}, r"shape \(\) for"),
        (lambda w, rate: first(w), "returned ndarray"),
        (lambda w, rate: {}, "returned no columns"),
        (lambda w, rate: {"a": first(w) * np.inf}, "infinity in a"),
        (lambda w, rate: {"a": first(w) * 1j}, "not real numbers"),
        (lambda w, rate: {"a": first(w).astype(str)}, "not real numbers"),
        (lambda w, rate: {3: first(w)}, "named a column 3"),
        (lambda w, rate: {"sma": first(w)}, "more than one column called sma"),
        (lambda w, rate: {"a": w["gyro"]}, r"KeyError: 'gyro' \(line \d+\).*maps acc to"),
        (lambda w: {}, r"is called as lambda\(windows, rate\)"),
        (lambda w, rate: {"a": first(w) - first(w).mean()}, "differently beside other windows"),
        (lambda w, rate: {f"a{len(first(w)) > 4}": first(w)}, "different columns"),
    ],
)
def test_a_faulty_function_is_explained(recordings, function, message):
    with pytest.raises(OptionError, match=message):
        wekahar.extract(recordings, features=["ulster27", function])


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("own.py", "names no function"),
        ("own.py:", "names no function"),
        ("none.py:peak", "no such file"),
        ("own.py:paek", "Choose from: peak"),
        ("broken.py:peak", r"failed as it loaded: ZeroDivisionError.*line 2"),
        ("own.py:motion", "Rename your function"),
        ("motion,motion", "twice"),
        ("moton", "Did you mean motion"),
    ],
)
def test_a_faulty_name_is_explained(recordings, tmp_path, monkeypatch, features, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(SOURCE.format(1))
    (tmp_path / "broken.py").write_text("\n1 / 0")
    with pytest.raises(OptionError, match=message):
        wekahar.extract(recordings, features=features)
