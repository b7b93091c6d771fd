"""Folders, names from paths, labels from intervals, and limits."""

import gzip
import io
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from support import G, signal, study_frame

import wekahar
from wekahar.errors import DataError


def recording(path, rate=50, scale=1, seconds=20, clock=lambda times: times):
    times = np.arange(seconds * rate) / rate
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = pd.DataFrame(signal(times) / scale, columns=list("xyz"))
    frame.assign(time=clock(times)).to_csv(path, index=False)
    return path


def test_rates_and_units_may_differ_in_one_folder(tmp_path):
    recording(tmp_path / "walk_fast_1" / "sub_10.csv")
    recording(tmp_path / "walk_fast_2" / "sub_2.csv", rate=128, scale=G)
    recording(tmp_path / "Sit_1" / "sub_2.csv")
    (tmp_path / "notes.pdf").write_bytes(b"\xff")
    table = wekahar.extract(wekahar.read(tmp_path, pattern="{activity}_{trial}/sub_{subject}.csv"))
    assert (table.labels, table.subject_names) == (("Sit", "walk_fast"), ["2", "10"])
    assert len(table) == 15
    assert np.allclose(table.X[:, :25], table.X[0, :25], rtol=2e-3, atol=0.01)


def test_interleaved_subjects_come_apart(tmp_path):
    frame = study_frame(subjects=3)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.sort_values("time", kind="stable").to_csv(tmp_path / "b.csv", index=False)
    a, b = (wekahar.extract(wekahar.read(tmp_path / name)) for name in ("a.csv", "b.csv"))
    assert np.array_equal(a.X, b.X)


def dates(times):
    return pd.Timestamp("2026-03-14 09:30") + pd.to_timedelta(times, "s")


@pytest.mark.parametrize(
    ("clock", "intervals"),
    [
        (lambda t: t, "start,end,activity\n2,10,walk\n12,17,sit\n"),
        (lambda t: t + 500, "Start;End;Label\n502,0;510,0;walk\n512;517;sit\n"),
        (lambda t: t * 1000 + 1.77e12, "start,end,activity\n2,10,walk\n12,17,sit\n"),
        (lambda t: t * 1000, "start,end,activity\n2000,10000,walk\n12000,17000,sit\n"),
        (dates, "from,to,activity\n09:30:02,09:30:10,walk\n09:30:12,09:30:17,sit\n"),
        (
            dates,
            "activity,start,end\nwalk,14.03.2026 09:30:02,14.03.2026 09:30:10\n"
            "sit,14.03.2026 09:30:12,14.03.2026 09:30:17\n",
        ),
    ],
)
def test_intervals_label_their_stretches_and_no_more(tmp_path, clock, intervals):
    recording(tmp_path / "a.csv", clock=clock)
    (labels := tmp_path / "labels.csv").write_text(intervals)
    found = wekahar.read(tmp_path, intervals=labels)
    assert [(s.activity, s.samples) for s in found.labelled] == [("walk", 400), ("sit", 250)]
    assert list(wekahar.extract(found).rows["start"]) == [2, 6, 12]


@pytest.mark.parametrize(
    ("intervals", "cause"),
    [
        ("start,end,activity,recording\n2,10,walk,a\n8,12,sit,a\n", "overlaps"),
        ("start,end,activity\n10,2,walk\n", "line 2"),
        ("start,end,activity\n2,10,walk\n", "which recording"),
        ("start,end,activity,recording\n2,10,walk,c\n", "no interval"),
        ("start,end,activity\n2026-03-14T09:30:02Z,2026-03-14T09:30:09Z,walk\n", "time zone"),
    ],
)
def test_bad_intervals(tmp_path, intervals, cause):
    for name in "ab":
        recording(tmp_path / "data" / f"{name}.csv", clock=dates)
    (labels := tmp_path / "labels.csv").write_text(intervals)
    with pytest.raises(DataError, match=cause):
        wekahar.read(tmp_path / "data", intervals=labels)


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def tarred(name):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo(name))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", lambda: b"1" * 3_000_000, "line of over"),
        ("a.csv", lambda: b"1," * 30_000, "columns"),
        ("a.zip", lambda: zipped("a.csv", b"\n" * 80_000_000), "unpacks to over"),
        ("a.csv.gz", lambda: gzip.compress(b"t,x,y,z\n" + b"1,1,1,9\n" * 10**7), "unpacks to over"),
        ("a.zip", lambda: zipped("../a.csv", b""), "outside"),
        ("a.tar.gz", lambda: tarred("/a.csv"), "outside"),
        ("a.zip", lambda: zipped("a.csv", b"t,x,y,z\n")[:-9], "damaged"),
        ("a.csv.gz", lambda: gzip.compress(b"t,x,y,z\n" * 99)[:-9], "damaged"),
    ],
)
def test_limits_and_damaged_archives(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content())
    with pytest.raises(DataError, match=cause):
        wekahar.read(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]
