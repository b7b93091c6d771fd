"""Who did what, from files to the result of `read`."""

import numpy as np
import pandas as pd
import pytest
from support import study_frame

import wekahar
from wekahar.errors import DataError


def labelled(found):
    return [(s.subject, s.activity, s.samples) for s in found.labelled]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_diary_with_a_zone_an_encoding_and_new_names(tmp_path, suffix):
    frame = study_frame(subjects=2).drop(columns="activity")
    frame["time"] = pd.Timestamp("2026-07-01 07:00Z") + pd.to_timedelta(frame["time"], "s")
    frame.to_csv(tmp_path / "a.csv", index=False)
    times = pd.to_datetime([f"2026-07-01 09:00:{second}" for second in (10, 20, 30, 40)])
    diary = pd.DataFrame(
        {"who": ["p1", None, "p2"], "from": times[:3], "to": times[1:], "task": ["gå", "x", "gå"]}
    )
    path = tmp_path / f"diary.{suffix}"
    if suffix == "csv":
        diary.to_csv(path, index=False, encoding="cp1252")
    else:
        (diary.to_excel if suffix == "xlsx" else diary.to_parquet)(path, index=False)
    options = {"timezone": "Europe/Oslo", "encoding": "cp1252", "rename": "gå=walk"}
    found = wekahar.read(tmp_path / "a.csv", intervals=path, **options)
    assert labelled(found) == [("p1", "walk", 250), ("p1", "x", 250), ("p2", "walk", 250)]


def test_copies_in_one_file_are_refused_unless_left_out(tmp_path):
    frame = study_frame(subjects=2)
    frame = pd.concat([frame, frame[frame["subject"] == "p1"].assign(subject="p3")])
    frame.to_csv(tmp_path / "a.csv", index=False)
    for data in (frame, tmp_path / "a.csv"):
        with pytest.raises(DataError, match="'p1' and 'p3'"):
            wekahar.read(data)
        assert wekahar.read(data, only_subjects="p1,p2").subjects == ["p1", "p2"]


@pytest.mark.parametrize(
    ("features", "sensors"),
    [("ulster27", None), ("wisdm112", None), ("motion", None), ("motion", "all")],
)
def test_our_own_table_goes_back_in(tmp_path, features, sensors):
    few = wekahar.read("demo-phone", only_subjects="p001,p002")
    table = wekahar.extract(few, features=features, sensors=sensors)
    table.to_frame().to_csv(tmp_path / "a.csv", index=False)
    for data in (table.to_frame(), tmp_path / "a.csv"):
        back = wekahar.read(data)
        assert (back.features, list(back.subjects)) == (table.features, list(table.subjects))
        assert np.allclose(back.X, table.X)


@pytest.mark.slow
def test_free_living_diaries(real):
    folder = real / "lendt-thigh"
    found = wekahar.read(folder / "raw", intervals=folder / "free-living-5.csv")
    hours = sum(segment.samples / segment.rate for segment in found.labelled) / 3600
    assert (len(found.activities), round(hours, 1)) == (5, 34.6)
