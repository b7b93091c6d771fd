"""Where two readings fit, reading stops. Where one is only odd, it is said."""

import numpy as np
import pandas as pd
import pytest
from support import signal, study_frame

import wekahar
from wekahar.errors import DataError

TIMES = np.arange(500) / 50


def turning(path, movement, turn):
    acc = signal(TIMES, size=movement) + np.random.default_rng(0).normal(0, 0.02, (500, 3))
    gyro = signal(TIMES, size=turn) - [1, -3, 9]
    names = ["time", "ax", "ay", "az", "gx", "gy", "gz"]
    pd.DataFrame(np.column_stack([TIMES, acc, gyro]), columns=names).to_csv(path, index=False)


def test_degrees_are_lent_only_to_a_gyroscope_at_rest(tmp_path):
    turning(tmp_path / "run.csv", 4, 150)
    turning(tmp_path / "sit.csv", 0.05, 3)
    scales = [segment.scale for segment in wekahar.read(tmp_path).others["gyro"]]
    assert scales == pytest.approx([np.pi / 180] * 2)
    turning(tmp_path / "walk.csv", 2, 3)
    with pytest.raises(DataError, match="run.csv.*walk.csv.*--gyro-units"):
        wekahar.read(tmp_path)


@pytest.mark.parametrize("ready", [False, True])
@pytest.mark.parametrize(
    ("role", "names", "option"),
    [("activity", ["class", "label"], "label"), ("subject", ["user", "participant"], "subject")],
)
def test_two_columns_for_one_role_must_agree(tmp_path, ready, role, names, option):
    frame = study_frame(subjects=2, seconds=8).rename(columns={role: names[0]})
    if ready:
        frame = frame.drop(columns="time").rename(columns={"x": "f1", "y": "f2", "z": "f3"})
    frame[names[1]] = frame[names[0]] + " again"
    frame.to_csv(tmp_path / "a.csv", index=False)
    wekahar.read(tmp_path / "a.csv")
    frame.loc[1100:, names[1]] = "other"
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(DataError, match=f"{names[0]} and {names[1]}.*--{option}"):
        wekahar.read(tmp_path / "a.csv")
    wekahar.read(tmp_path / "a.csv", **{option: names[0]})


def test_two_columns_of_a_diary_must_agree(tmp_path):
    turning(tmp_path / "a.csv", 2, 1)
    (diary := tmp_path / "diary.csv").write_text("start,end,class,label\n0,2,a,x\n3,5,a,y\n")
    with pytest.raises(DataError, match="class and label"):
        wekahar.read(tmp_path / "a.csv", intervals=diary)


@pytest.mark.parametrize(
    ("name", "said"), [("siting", True), ("sitting 2", True), ("knitting", False), ("nap", False)]
)
def test_one_persons_near_spelling_is_said(caplog, name, said):
    frame = study_frame(subjects=4, activities=("sitting", "walking"), seconds=4)
    frame.loc[:99, "activity"] = name
    wekahar.read(frame, rename={name: "sitting"})
    assert not caplog.text
    wekahar.read(frame)
    assert (f"--rename '{name}=sitting'" in caplog.text) == said


def test_a_model_is_not_taken_for_text(tmp_path):
    (tmp_path / "model.wekahar").write_bytes(bytes(range(256)))
    with pytest.raises(DataError, match="is a model file"):
        wekahar.read(tmp_path / "model.wekahar")
