"""Copies are found by content, and nothing else is taken for one."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import G, signal

import wekahar
from wekahar.errors import DataError
from wekahar.signals import fingerprints, marks, overlaps


def moving(seed, count=1500):
    return signal(np.arange(count) / 50) + np.random.default_rng(seed).normal(0, 0.3, (count, 3))


def folder(path, files, rate=50, **options):
    for name, values in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        frame = pd.DataFrame(values, columns=list("xyz"))
        frame.assign(time=len(name) * 100 + frame.index / rate).to_csv(path / name, index=False)
    return wekahar.read(path, pattern="{subject}/{activity}.csv", **options)


@pytest.mark.parametrize(
    "change",
    [
        lambda values: values,
        lambda values: (values / G).round(3),
        lambda values: values.round(1),
        lambda values: -values[:, [2, 0, 1]],
        lambda values: np.vstack([moving(5, 333), values[700:1100], moving(6, 500)]),
    ],
    ids=["same", "in g", "rounded", "other axes", "a part"],
)
def test_a_copy_under_another_subject_is_refused(tmp_path, change):
    files = {"ann/walk.csv": moving(1), "bob/walk.csv": moving(2)}
    with pytest.raises(DataError, match="'ann' and 'carol': ann/walk.csv at .* carol/run.csv"):
        folder(tmp_path, files | {"carol/run.csv": change(moving(1))})


def test_a_copy_in_a_second_accelerometer(tmp_path):
    names = [f"{place}_{axis}" for place in ("back", "thigh") for axis in "xyz"]
    for subject in (1, 2):
        frame = pd.DataFrame(np.hstack([moving(subject), moving(9)]), columns=names)
        frame.to_csv(tmp_path / f"{subject}.csv", index=False)
    with pytest.raises(DataError, match="two subjects"):
        wekahar.read(tmp_path, pattern="{subject}.csv", source_rate=50)


def test_a_duplicate_takes_its_gyroscope_with_it(tmp_path):
    for name, values in {"acc": moving(1), "gyro": moving(2) / 9}.items():
        for copy in ("", " - Copy"):
            frame = pd.DataFrame(values, columns=list("xyz"))
            frame.to_csv(tmp_path / f"{name}{copy}.csv", index=False)
    found = wekahar.read(tmp_path, source_rate=50, gyro_units="rad/s")
    assert [file.name for file in found.files] == ["acc.csv", "gyro.csv"]
    assert found.choose("gyro").samples == found.choose("all").samples == 1500


def test_short_files_are_compared_too(tmp_path):
    with pytest.raises(DataError, match="two subjects"):
        folder(tmp_path, {"a/walk.csv": moving(1, 60), "b/walk.csv": moving(1, 60)})


def test_a_duplicate_within_a_subject_counts_once(tmp_path, caplog):
    files = {"a/walk - Copy.csv": moving(1) / G, "a/walk.csv": moving(1), "a/run.csv": moving(2)}
    with pytest.raises(DataError, match="as walk and as walk - Copy.*--rename"):
        folder(tmp_path, files)
    found = folder(tmp_path, files, rename="walk - Copy=walk")
    assert (found.samples, found.activities) == (3000, ["run", "walk"])
    assert "a/walk - Copy.csv is a/walk.csv again" in caplog.text


def test_a_partial_overlap_within_a_subject_is_only_reported(tmp_path, caplog):
    files = {"a/run.csv": moving(1), "a/walk.csv": np.vstack([moving(1)[:800], moving(2, 700)])}
    assert folder(tmp_path, files).samples == 3000
    assert "occur twice, and both are kept: a/run.csv at 0 s and a/walk.csv at 0 s" in caplog.text


@pytest.mark.parametrize("flicker", [0, 0.01, 0.3])
def test_still_devices_are_not_copies(tmp_path, caplog, flicker):
    random = np.random.default_rng(0)
    files = {
        f"{name}/lie.csv": [0, 0, 9.8]
        + 0.04 * (random.random((20_000, 3)) < flicker * np.r_[0, 0, 1])
        for name in "abc"
    }
    assert folder(tmp_path, files).subjects == ["a", "b", "c"]
    assert "twice" not in caplog.text


def test_a_night_of_flicker_gives_no_marks_to_collide():
    flicker = np.random.default_rng(0).random((3, 500_000)) < [[0.01], [0.003], [0]]
    assert not len(marks.marks(9.8 + 0.04 * flicker)[0])


def test_one_motion_with_a_little_noise_of_its_own_is_no_copy(tmp_path):
    shared = signal(np.arange(900) / 5)
    noise = np.random.default_rng(0).normal(0, 0.01, (2, 900, 3))
    files = {f"{n}/walk.csv": (shared + noise[n]).round(3) for n in range(2)}
    assert folder(tmp_path, files, rate=5).samples == 1800


@settings(max_examples=20)
@given(st.integers(1, 900), st.floats(0.01, 1000), st.permutations(range(3)))
def test_marks_move_with_the_samples(cut, scale, axes):
    values = moving(3).T
    whole = dict(zip(*marks.marks(values), strict=True))
    keys, places = marks.marks(values[list(axes), cut:] * scale + 7)
    assert [whole[key] for key in keys[1:]] == list(places[1:] + cut) != []


def test_long_recordings_keep_a_share_of_their_marks(tmp_path, monkeypatch):
    monkeypatch.setattr(overlaps, "MOST_MARKS", 40)
    monkeypatch.setattr(overlaps, "CHUNK", 1000)
    with pytest.raises(DataError, match="two subjects"):
        folder(tmp_path, {"a/walk.csv": moving(1, 9000), "b/walk.csv": moving(1, 9000)[4321:]})


def test_a_fingerprint_knows_content_and_not_names(tmp_path):
    trained = folder(tmp_path / "old", {"1/walk.csv": moving(1, 9000), "2/walk.csv": moving(2)})
    stored = json.loads(json.dumps(fingerprints.of_subjects(trained)))
    assert len(stored["1"]) == 64
    files = {"1/walk.csv": moving(3), "z/run.csv": (moving(1, 9000)[2000:4000] / G).round(3)}
    assert fingerprints.trained_on(stored, folder(tmp_path / "new", files)) == ["z/run.csv"]


@pytest.mark.slow
def test_real_data_has_one_overlap_and_no_false_alarm(real):
    for name, pattern, expected in [
        ("wisdm-dataset", None, {"data_1649_accel_watch.txt"}),
        ("hapt", None, set()),
        ("har70plus", None, set()),
        ("lendt-thigh/raw", "{subject}.csv", set()),
    ]:
        found = wekahar.read(real / name, pattern=pattern)
        assert {note.file for note in found.notes if "occur twice" in note.reason} == expected
