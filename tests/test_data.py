"""What `read` takes: names, frames and arrays; and what it does to labels."""

import numpy as np
import pandas as pd
import pytest
from support import study_csv, study_frame

import wekahar
from wekahar.errors import DataError, OptionError
from wekahar.io.text import cells


def test_a_folder_comes_before_the_simulated_data_of_its_name(tmp_path, monkeypatch):
    (tmp_path / "demo").mkdir()
    study_csv(tmp_path / "demo" / "a.csv", subjects=2)
    monkeypatch.chdir(tmp_path)
    found = wekahar.read("demo")
    assert found.subjects == ["p1", "p2"] and not found.origin.simulated


@pytest.mark.parametrize("option", [{"units": "g"}, {"pattern": "{subject}"}, {"label": "a"}])
def test_an_option_that_cannot_apply_is_refused(option):
    for data in ("demo", wekahar.read(study_frame(subjects=1))):
        with pytest.raises(OptionError, match=f"--{next(iter(option))} cannot apply"):
            wekahar.read(data, **option)


def test_renaming_merges_segments_and_drops_labels():
    found = wekahar.read(study_frame(subjects=1), rename="run=active,Sit=active,walk=")
    assert [(s.activity, s.samples) for s in found.segments] == [("active", 1200), ("", 600)]
    assert wekahar.read("demo", rename={"jogging": "run"}, only_activities="run").activities == [
        "run"
    ]


def test_renaming_a_table():
    table = wekahar.extract(wekahar.read(study_frame(subjects=1)))
    renamed = wekahar.read(table, rename="run=active,walk=active,sit=")
    assert (renamed.labels, len(renamed)) == (("active",), 12)


def dated(frame, zone=None):
    return pd.Timestamp("2026-03-14 09:30", tz=zone) + pd.to_timedelta(frame["time"], "s")


FRAMES = {
    "plain": lambda f: f,
    "categories": lambda f: f.astype({"subject": "category", "activity": "category"}),
    "nullable types": lambda f: f.convert_dtypes(),
    "numbers as text": lambda f: f.astype(str),
    "durations": lambda f: f.assign(time=pd.to_timedelta(f["time"], "s")),
    "dates in the index": lambda f: f.set_index(dated(f).rename(None)).drop(columns="time"),
    "dates with a zone": lambda f: f.assign(time=dated(f, "Europe/Oslo")),
    "an index of two levels": lambda f: f.set_index(["subject", "time"]),
    "a column of lists": lambda f: f.assign(notes=[[1, "a"]] * len(f)),
}


@pytest.mark.parametrize("form", FRAMES)
def test_a_frame_gives_what_its_file_does(tmp_path, monkeypatch, form):
    monkeypatch.setattr("wekahar.io.frames.BATCH_ROWS", 1000)
    expected = wekahar.extract(wekahar.read(study_csv(tmp_path / "a.csv", subjects=2)))
    frame = FRAMES[form](study_frame(subjects=2))
    before = frame.copy()
    found = wekahar.extract(wekahar.read(frame))
    assert np.allclose(found.X, expected.X)
    assert (list(found.y), list(found.subjects)) == (list(expected.y), list(expected.subjects))
    assert frame.equals(before)


def test_later_changes_to_an_array_do_not_reach_the_recordings():
    array = study_frame(subjects=1)[["x", "y", "z"]].to_numpy().copy()
    found, expected = wekahar.read(array, source_rate=25), array.T.copy()
    array[:] = 0
    assert np.array_equal(found.load(found.segments[0])[1]["acc"], expected)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (np.ones((3, 100)), r"shape \(3, 100\)"),
        (np.ones((100, 3)), "--source-rate"),
        (pd.DataFrame({"a": [1], "b": [2]}), "no accelerometer columns, only a, b"),
        (pd.DataFrame(), "no samples"),
    ],
)
def test_refusals(data, cause):
    with pytest.raises(DataError, match=cause):
        wekahar.read(data)


@pytest.mark.slow
@pytest.mark.parametrize("features", ["ulster27", "wisdm112", "motion"])
@pytest.mark.parametrize("sensors", ["acc", "all"])
def test_a_table_s_frame_goes_back_in(tmp_path, features, sensors):
    table = wekahar.extract(
        wekahar.read("demo", only_subjects="p001,p002"), features=features, sensors=sensors
    )
    table.to_frame().to_csv(tmp_path / "a.csv", index=False)
    for data in (table.to_frame(), tmp_path / "a.csv"):
        back = wekahar.read(data)
        assert back.features == table.features and list(back.subjects) == list(table.subjects)
        assert np.allclose(back.X, table.X, rtol=1e-5)


def test_arrow_is_never_lent_python_s_memory(tmp_path, monkeypatch):
    """Its threads may free their input while the interpreter shuts down, which aborts it."""
    reader, lent = cells.pa.BufferReader, []

    def watched(buffer):
        lent.append(not buffer.is_mutable)  # A view of bytes is read-only; Arrow's own is not.
        return reader(buffer)

    monkeypatch.setattr(cells.pa, "BufferReader", watched)
    wekahar.read(study_csv(tmp_path / "a.csv", subjects=1))
    assert lent == [False]


def test_a_folder_s_common_fault_is_told_once(tmp_path):
    for name in "abcde":
        (tmp_path / f"{name}.txt").write_text("0.5,0.25,1,2,3,4,5,6,7\n" * 30)
    with pytest.raises(DataError, match="a.txt and 4 more: it has 9 columns") as error:
        wekahar.read(tmp_path)
    assert str(error.value).count("no header") == 1


def test_short_holes_do_not_lower_the_rate(caplog):
    frame = study_frame(subjects=1, rate=50)
    found = wekahar.read(frame[frame.index % 100 < 55])
    assert found.rate == 50 and "43% of the data frame" in caplog.text


@pytest.mark.parametrize("option", ["ignore", "keep"])
def test_an_option_for_a_table_s_columns_is_refused_for_recordings(study, option):
    for data in (study, study_frame(subjects=1)):
        with pytest.raises(OptionError, match=f"--{option} cannot apply"):
            wekahar.read(data, **{option: "x"})
